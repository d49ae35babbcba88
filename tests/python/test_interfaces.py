"""One file, the same answers: in Python, C++ and the tool, and in other systems' formats."""

import pickle
from functools import partial

import maybeset
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from maybeset import BloomFilter, ForeignFilter

KEYS = {
    "text": [f"naïve {i}" for i in range(4000)],
    "integer": [-(2**63), 2**64 - 1, *range(-1999, 1999)],
}
FORMATS = [
    (format, key_type)
    for format in ("parquet", "guava", "spark", "dcso")
    for key_type in KEYS
    if (format, key_type) != ("dcso", "integer")
]

# As tests/core/golden_test.cpp makes the files in tests/golden.
GOLDEN_TEXTS = [b"Key%d" % i + b"\xe9" * (i % 20 or i % 400) for i in range(2300)]
GOLDEN_KEYS = {
    "text": GOLDEN_TEXTS,
    "text-ignoring-case": [key.swapcase() for key in GOLDEN_TEXTS],
    "integer": [(i - 150) * 4_000_000_007 for i in range(2300)],
}
GOLDEN_FILTERS = {
    "filter": partial(BloomFilter, 300, 0.01),
    "filter-grown": partial(BloomFilter, 10, 0.1, seed=42),
    "filter-wide": partial(BloomFilter, 300, 1e-12, seed=42),
    "fixed": None,
    "classic": partial(maybeset.ClassicFilter, 300, 0.01),
    "counting": partial(maybeset.CountingFilter, 300, 0.01),
    "window": partial(maybeset.WindowFilter, 310, 0.01),
    "window-by-clock": partial(maybeset.WindowFilter.by_clock, 100, 0.01),
}


@pytest.mark.parametrize("key_type", GOLDEN_KEYS)
@pytest.mark.parametrize("name", GOLDEN_FILTERS)
def test_python_reads_and_writes_the_files_of_cpp(repository, name, key_type):
    path = repository / "tests" / "golden" / "v1" / f"{name}.{key_type}.maybe"
    lines = map(str.split, path.with_name("positives.txt").read_text().splitlines())
    positives = next(list(map(int, line[1:])) for line in lines if line[0] == path.name)
    keys = GOLDEN_KEYS[key_type]
    answers = maybeset.load(path).contains_many(keys)
    assert np.flatnonzero(answers).tolist() == [*range(300), *positives]

    if make := GOLDEN_FILTERS[name]:
        f = make(key_type=key_type)
        f.update(2 * keys[:300])
        assert f.to_bytes() == path.read_bytes()


def test_a_cpp_filter_with_a_custom_hash_takes_no_key(repository):
    f = maybeset.load(repository / "tests" / "golden" / "v1" / "filter.custom.maybe")
    for key in (1, "1"):
        with pytest.raises(TypeError, match="golden-v1"):
            f.contains_many([key])
        with pytest.raises(TypeError, match="golden-v1"):
            f.add(key)


def found(f, keys):
    return [str(key) for key in keys if key in f]


@pytest.mark.parametrize("key_type", KEYS)
def test_python_and_the_tool_write_the_same_file(tool, tmp_path, key_type):
    members = KEYS[key_type][:2000]
    tool("build", "-o", "f.maybe", "-n", 2000, "-p", 0.05, "--key-type", key_type, lines=members)
    f = BloomFilter(2000, 0.05)
    f.update(members)
    assert (tmp_path / "f.maybe").read_bytes() == f.to_bytes()


@pytest.mark.parametrize("key_type", KEYS)
def test_the_tool_answers_for_every_type_as_python_does(tool, tmp_path, filter_type, key_type):
    keys = KEYS[key_type]
    f = filter_type(2000, 0.05)
    f.update(keys[:2000])
    f.save(tmp_path / "f.maybe")
    assert tool("check", "f.maybe", lines=keys) == found(f, keys)


@pytest.mark.parametrize(("format", "key_type"), FORMATS)
def test_foreign_filters_go_both_ways(tool, tmp_path, format, key_type):
    keys = KEYS[key_type][2:]
    members = keys[:2000]
    typed = ("--key-type", key_type)
    tool("build", "-o", "f", "--format", format, "-n", 2000, "-p", 0.05, *typed, lines=members)
    loaded = maybeset.load(tmp_path / "f", key_type=key_type)
    assert (type(loaded), loaded.format, loaded.key_type) == (ForeignFilter, format, key_type)
    assert tool("check", "f", *typed, lines=keys) == found(loaded, keys)
    assert loaded.contains_many(pa.array(keys)).tolist() == [key in loaded for key in keys]

    made = ForeignFilter(format, 2000, 0.05, key_type=key_type)
    assert made.try_add(members[0])
    made.add(members[1])
    made.update(members[2:])
    assert made.to_bytes() == (tmp_path / "f").read_bytes()
    assert pickle.loads(pickle.dumps(made)).contains_many(members).all()


@pytest.mark.parametrize(
    ("case", "key_type"),
    [
        ("guava/mitz64_long", "integer"),
        ("guava/mitz32_string", "text"),
        ("guava/mitz64_utf16", "utf16"),
        ("spark/v1_string", "text"),
        ("spark/v2_long", "integer"),
        ("parquet/bare_long", "integer"),
        ("dcso/string", None),
    ],
)
def test_a_file_from_the_real_tool_gives_that_tools_answers(repository, case, key_type):
    def keys_in(name):
        lines = (golden / name).read_bytes().decode().split("\n")[:-1]
        return list(map(int, lines)) if key_type == "integer" else lines

    golden = repository / "tests" / "formats" / "golden"
    kind = "integer" if key_type == "integer" else "text"
    f = maybeset.load(golden / f"{case}.filter", key_type=key_type)
    assert f.contains_many(keys_in(f"keys/{kind}.members")).all()
    assert [key for key in keys_in(f"keys/{kind}.probes") if key in f] == keys_in(
        f"{case}.positives"
    )


@pytest.mark.parametrize("format", ["parquet", "guava", "spark"])
def test_a_key_type_that_the_file_does_not_record_is_asked_for(format):
    data = ForeignFilter(format, 10, key_type=int).to_bytes()
    with pytest.raises(ValueError, match="key_type"):
        maybeset.from_bytes(data)
    with pytest.raises(TypeError):
        maybeset.from_bytes(data, key_type=int).add("7")


def test_a_foreign_filter_refuses_to_break_its_rate():
    with pytest.raises(maybeset.FilterFullError):
        ForeignFilter("guava", 100, key_type=int).update(range(10_000))


@pytest.mark.parametrize("format", ["guava", "spark"])
def test_a_loaded_filter_keeps_the_rate_that_its_hashes_imply(tmp_path, format):
    path = tmp_path / "f"
    ForeignFilter(format, 10_000, 1e-6, key_type=int).save(path)
    keys = np.arange(40_000)
    f = maybeset.load(path, key_type=int)
    with pytest.raises(maybeset.FilterFullError, match="error_rate="):
        f.update(keys)
    assert f.estimated_error_rate < 2e-6
    with pytest.raises(maybeset.FilterFullError, match="error_rate="):
        f.add(-1)

    allowing = {"key_type": int, "error_rate": 0.5}
    loaded = ForeignFilter.load(path, **allowing)
    from_bytes = maybeset.from_bytes(path.read_bytes(), **allowing)
    for f in loaded, from_bytes, pickle.loads(pickle.dumps(loaded.copy())):
        f.update(keys)
    with maybeset.updating(path, **allowing) as f:
        f.update(keys)
    assert maybeset.load(path, key_type=int).contains_many(keys).all()


@pytest.mark.parametrize("rate", [0, -1, 0.9, float("nan")])
def test_a_bad_rate_is_refused_when_loading(rate):
    with pytest.raises(ValueError, match="rate"):
        maybeset.from_bytes(ForeignFilter("dcso", 10, key_type=str).to_bytes(), error_rate=rate)


def test_a_pickle_keeps_a_rate_that_the_format_does_not_record():
    f = pickle.loads(pickle.dumps(ForeignFilter("parquet", 1000, 1e-5, key_type=int)))
    with pytest.raises(maybeset.FilterFullError):
        f.update(range(100_000))
    assert f.estimated_error_rate <= 1e-5


def test_a_parquet_data_file_is_asked_by_column_and_never_written(tmp_path):
    path = tmp_path / "data.parquet"
    ids = np.arange(0, 2000, 2)
    table = pa.table({"id": ids, "name": ids.astype(str)})
    options = {name: {"ndv": 1000, "fpp": 1e-6} for name in table.column_names}
    pq.write_table(table, path, row_group_size=300, bloom_filter_options=options)
    before = path.read_bytes()

    probes = np.arange(2000)
    for column, keys in [("id", probes), ("name", probes.astype(str))]:
        f = maybeset.load(path, parquet_column=column)
        assert np.array_equal(f.contains_many(keys), probes % 2 == 0)
    for change in (lambda: f.add("1"), lambda: f.save(path)):
        with pytest.raises(ValueError, match="Parquet"):
            change()
    with pytest.raises(ValueError, match="column"):
        maybeset.load(path)
    assert path.read_bytes() == before

    path.unlink()
    for each in f, f.copy(), maybeset.from_bytes(before, parquet_column="name"):
        for _ in range(2):
            each = pickle.loads(pickle.dumps(each))
        assert np.array_equal(each.contains_many(keys), probes % 2 == 0)


def test_a_pickled_parquet_column_holds_none_of_the_data(tmp_path):
    names = [f"name {i}" for i in range(1000)]
    table = pa.table({"user": [{"name": name} for name in names], "secret": ["hunter2"] * 1000})
    options = {"bloom_filter_options": {"user.name": {"ndv": 300, "fpp": 1e-6}}}
    pq.write_table(table, tmp_path / "t", row_group_size=300, compression="none", **options)
    for column, absent in [("USER.name", False), ("secret", True)]:
        stored = pickle.dumps(maybeset.load(tmp_path / "t", parquet_column=column))
        assert b"hunter2" not in stored
        assert b"name 0" not in stored
        assert pickle.loads(stored).contains_many([*names, "x"]).tolist() == [True] * 1000 + [
            absent
        ]


def test_the_tool_asks_for_the_empty_key(tool, tmp_path):
    maybeset.BloomFilter.from_keys([""]).save(tmp_path / "f")
    assert tool("check", "f", "-c", "-k", "") == ["1"]


def test_updating_holds_a_file_to_the_rate_of_its_default(tmp_path):
    default = ForeignFilter("parquet", 10_000, 1e-6, key_type=int)
    with maybeset.updating(tmp_path / "f", default=default) as f:
        f.update(range(10_000))
    with maybeset.updating(tmp_path / "f", default=default) as f:
        with pytest.raises(maybeset.FilterFullError):
            f.update(range(90_000))
        assert f.estimated_error_rate < 1.1e-6
