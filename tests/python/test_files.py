import gzip
import io
import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import maybeset
import numpy as np
import pytest
from maybeset import BloomFilter


@pytest.fixture
def path(tmp_path):
    """A saved filter that holds "a"."""
    f = BloomFilter(1000)
    f.add("a")
    f.save(tmp_path / "f.maybe")
    return tmp_path / "f.maybe"


@pytest.mark.parametrize("mmap", [False, True])
@pytest.mark.parametrize("spelling", [str, os.fsencode, lambda path: path])
def test_each_type_comes_back_as_itself(filter_type, tmp_path, spelling, mmap):
    f = filter_type(1000, seed=7)
    f.update(range(500))
    name = spelling(tmp_path / "caf\udce9.maybe")
    f.save(name)
    loaded = maybeset.load(name, mmap=mmap)
    assert type(loaded) is filter_type
    assert loaded == f
    assert loaded.contains_many(range(500)).all()


def test_a_class_loads_only_its_own_type(path):
    assert "a" in BloomFilter.load(path, mmap=True)
    with pytest.raises(TypeError, match="holds a BloomFilter, not a CountingFilter"):
        maybeset.CountingFilter.load(path)


def test_an_instance_refuses_the_calls_that_make_a_filter(filter_type, path):
    f = filter_type(10)
    with pytest.raises(TypeError, match=f"f = {filter_type.__name__}.load"):
        f.load(path)
    with pytest.raises(TypeError, match=r"f = BloomFilter\.from_keys"):
        BloomFilter().from_keys(["a"])


def test_a_file_that_is_no_filter_is_never_replaced(path):
    data = path.with_name("keys.txt")
    data.write_text("apple\n")
    with pytest.raises(FileExistsError, match="not a filter"):
        BloomFilter().save(data)
    with pytest.raises(maybeset.DamagedFilterError), maybeset.updating(data, default=BloomFilter()):
        pass
    assert data.read_text() == "apple\n"

    for replaceable in b"", path.read_bytes()[:100]:
        data.write_bytes(replaceable)
        BloomFilter().save(data)
        assert maybeset.load(data) == BloomFilter()


def test_a_pipe_is_refused_at_its_first_bytes():
    reader, writer = os.pipe()
    with open(reader, "rb"), open(writer, "wb", buffering=0) as still_open:
        still_open.write(b"y\n" * 100)
        with pytest.raises(maybeset.DamagedFilterError):
            maybeset.load(f"/dev/fd/{reader}")


def test_a_pickle_of_release_1_opens(path):
    class Stored:
        def __reduce__(self):
            return maybeset._filter._unpickle, (BloomFilter, path.read_bytes(), ""), None

    assert "a" in pickle.loads(pickle.dumps(Stored()))


def test_file_objects_get_the_same_bytes(path):
    f = maybeset.load(path)
    packed = io.BytesIO()
    with gzip.open(packed, "wb") as file:
        f.save(file)
    assert gzip.decompress(packed.getvalue()) == f.to_bytes() == path.read_bytes()
    with gzip.open(io.BytesIO(packed.getvalue())) as file:
        assert maybeset.load(file) == f


def test_an_unbuffered_file_may_take_a_little_at_a_time(path):
    class Slow(io.RawIOBase):
        taken = b""

        def write(self, data):
            self.taken += data[:100]
            return len(data[:100])

    file = Slow()
    maybeset.load(path).save(file)
    assert file.taken == path.read_bytes()


def test_mistaken_files_are_named(path):
    with pytest.raises(FileNotFoundError, match="nowhere"):
        maybeset.load(path.parent / "nowhere")
    with pytest.raises(FileNotFoundError, match="nowhere"):
        BloomFilter().save(path.parent / "nowhere" / "f.maybe")
    with pytest.raises(TypeError, match="'wb'"):
        BloomFilter().save(io.StringIO())
    with pytest.raises(TypeError, match="'rb'"):
        maybeset.load(io.StringIO())
    with pytest.raises(TypeError, match="from_bytes"):
        maybeset.load(path.read_bytes())
    with pytest.raises(ValueError, match="needs a path"):
        maybeset.load(io.BytesIO(), mmap=True)
    with pytest.raises((TypeError, ValueError), match="integer"):
        maybeset.load(path, key_type=int)


def test_a_damaged_or_cut_file_is_refused():
    data = BloomFilter.from_keys(range(20)).to_bytes()
    for at in range(0, len(data), 7):
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]):
            with pytest.raises(maybeset.DamagedFilterError):
                maybeset.from_bytes(damaged)


def test_a_mapped_filter_never_answers_from_damaged_bytes(path):
    keys = np.arange(200_000)
    data = bytearray(BloomFilter.from_keys(keys).to_bytes())
    data[100_000:104_096] = bytes(4096)
    path.write_bytes(data)
    with pytest.raises(maybeset.DamagedFilterError):
        maybeset.load(path, mmap=True).contains_many(keys)


def test_a_mapped_filter_is_read_only_and_outlives_its_file(path):
    f = maybeset.load(path, mmap=True)
    assert str(path) in Path("/proc/self/maps").read_text()
    for change in (lambda: f.add("b"), lambda: f.update(["b"]), lambda: f.update(f), f.clear):
        with pytest.raises(ValueError, match="read-only"):
            change()
    BloomFilter().save(path)
    assert "a" in f
    assert f.copy().try_add("b")


def test_answers_do_not_depend_on_the_process(path, run_python):
    BloomFilter.from_keys([b"caf\xe9", "naïve"]).save(path)
    code = r"import maybeset; print(*maybeset.load('f.maybe').contains_many([b'caf\xe9', 'naïve']))"
    assert run_python(code, PYTHONHASHSEED="123", MAYBESET_KERNEL="scalar") == "True True"


def test_writers_take_turns(path, run_python):
    code = """
        import os, maybeset
        for i in range(10):
            with maybeset.updating("f.maybe") as f:
                f.add(f"{os.environ['WRITER']} {i}")
    """

    def in_this_process(writer):
        for i in range(10):
            with maybeset.updating(path) as f:
                f.add(f"{writer} {i}")

    with ThreadPoolExecutor(4) as pool:
        jobs = [pool.submit(run_python, code, WRITER=writer) for writer in "pq"]
        jobs += [pool.submit(in_this_process, writer) for writer in "rs"]
    for job in jobs:
        job.result()
    assert maybeset.load(path).contains_many(f"{w} {i}" for w in "pqrs" for i in range(10)).all()


def test_ctrl_c_ends_the_wait_for_another_writer(path, run_python):
    code = """
        import os, signal, threading, maybeset
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
            maybeset.BloomFilter().save("f.maybe")
        except KeyboardInterrupt:
            print("interrupted")
    """
    with maybeset.updating(path):
        assert run_python(code) == "interrupted"


def test_an_update_that_raises_leaves_the_file(path):
    def add_and_save():
        with maybeset.updating(path) as f:
            f.add("b")
            f.save(path)

    before = path.read_bytes()
    with pytest.raises(OSError, match="already locked"):
        add_and_save()
    assert path.read_bytes() == before


@pytest.mark.parametrize("exists", [False, True])
def test_an_update_can_make_the_file_or_fill_an_empty_one(tmp_path, exists):
    path = tmp_path / "new.maybe"
    if exists:
        path.touch()
    refusal = maybeset.DamagedFilterError if exists else FileNotFoundError
    with pytest.raises(refusal), maybeset.updating(path):
        pass
    for key in "ab":
        with maybeset.updating(path, default=BloomFilter(10)) as f:
            f.add(key)
    assert maybeset.load(path).contains_many(["a", "b"]).all()
