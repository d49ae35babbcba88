"""A failed batch leaves nothing that makes a retry wrong."""

import contextlib
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from maybeset import BloomFilter, ClassicFilter, CountingFilter, FilterFullError, ForeignFilter

WORDS = [f"key {i}" for i in range(3000)]  # Several slices of a list.


def raising(failure):
    yield from WORDS
    raise failure


def chunks_with_a_bad_index():
    chunks = [pa.DictionaryArray.from_arrays([i], WORDS, safe=False) for i in (0, -1)]
    return pa.chunked_array(chunks)


BAD_BATCHES = {
    "a float": (lambda: [*WORDS, float("nan")], TypeError),
    "another kind": (lambda: [*WORDS, None, 7], TypeError),
    "a surrogate": (lambda: [*WORDS, "\udce9"], UnicodeError),
    "a surrogate in NumPy": (lambda: np.array([*WORDS, "\udce9"], "U100"), UnicodeError),
    "pandas objects": (lambda: pd.Series([*WORDS, None, 1.5]), TypeError),
    "a later chunk": (chunks_with_a_bad_index, ValueError),
    "a generator": (lambda: raising(LookupError), LookupError),
    "an interrupted generator": (lambda: raising(KeyboardInterrupt), KeyboardInterrupt),
}
every_bad_batch = pytest.mark.parametrize(
    ("make", "failure"), BAD_BATCHES.values(), ids=BAD_BATCHES
)

THOSE_THAT_FILL_UP = {
    "counting": lambda: CountingFilter(3000, key_type=str),
    **{
        format: lambda format=format: ForeignFilter(format, 3000, key_type=str)
        for format in ("parquet", "guava", "spark", "dcso")
    },
}
MANY_WORDS = [f"key {i}" for i in range(20_000)]
every_container = pytest.mark.parametrize(
    "box",
    [list, iter, np.array, lambda rows: pa.chunked_array([rows[:900], [None, *rows[900:]]])],
    ids=["list", "iterator", "numpy", "chunks"],
)


@every_bad_batch
def test_try_add_many_adds_nothing_if_a_row_fails(filter_type, make, failure):
    for f in filter_type(5000, 1e-9), ForeignFilter("guava", 5000, 1e-9, key_type=str):
        with pytest.raises(failure) as raised:
            f.try_add_many(make())
        assert len(raised.value.answers) == 0
        assert f.try_add_many(WORDS).all()


@every_bad_batch
@pytest.mark.parametrize("call", [CountingFilter.update, CountingFilter.remove_many])
def test_no_count_changes_if_a_row_fails(call, make, failure):
    f = CountingFilter(10_000)
    f.update(WORDS)
    before = f.to_bytes()
    with pytest.raises(failure):
        call(f, make())
    assert f.to_bytes() == before


@pytest.mark.parametrize(("key_type", "bad"), [("int32", 2**40), ("integer", 2**64), ("hex", "z")])
def test_nothing_is_added_if_the_format_has_no_encoding_for_a_key(key_type, bad):
    f = ForeignFilter("guava", 5000, 1e-9, key_type=key_type)
    keys = [f"{i:04x}" if key_type == "hex" else i for i in range(3000)]
    with pytest.raises((ValueError, OverflowError)):
        f.try_add_many([*keys, bad])
    assert f.try_add_many(keys).all()


def test_nothing_is_added_if_an_own_hash_function_fails():
    f = ClassicFilter.with_functions(12, [int])
    with pytest.raises(ValueError, match="literal"):
        f.try_add_many(["1", "2", "x"])
    assert f.try_add_many(["1", "2"]).all()


@every_container
@pytest.mark.parametrize("make", THOSE_THAT_FILL_UP.values(), ids=THOSE_THAT_FILL_UP)
def test_try_add_many_adds_nothing_if_the_filter_fills_up(make, box):
    f, untouched = make(), make()
    for each in f, untouched:
        each.add("first")
    with pytest.raises(FilterFullError, match="first 0 keys"):
        f.try_add_many(box(MANY_WORDS))
    assert f.to_bytes() == untouched.to_bytes()
    assert np.array_equal(f.try_add_many(WORDS[:2500]), untouched.try_add_many(WORDS[:2500]))


@every_container
@pytest.mark.parametrize("make", THOSE_THAT_FILL_UP.values(), ids=THOSE_THAT_FILL_UP)
def test_update_says_exactly_how_many_keys_stay_added(make, box):
    f, expected = make(), make()
    with pytest.raises(FilterFullError) as refusal:
        f.update(box(MANY_WORDS))
    added = int(re.search(r"the first (\d+) keys", str(refusal.value))[1])
    expected.update(MANY_WORDS[:added])
    assert f == expected
    if not isinstance(f, CountingFilter):
        with pytest.raises(FilterFullError):
            f.add(MANY_WORDS[added])


def test_rows_that_are_held_keep_their_values():
    rows = [None, -1, 2**64 - 1, *range(2000), None, 2**63, -(2**63), *range(1990, 3000)]
    for filter_type in BloomFilter, CountingFilter:
        singly, at_once = filter_type(5000, 1e-9), filter_type(5000, 1e-9)
        assert at_once.try_add_many(iter(rows)).tolist() == [singly.try_add(row) for row in rows]
        assert at_once == singly


def test_a_long_column_with_nulls_is_held_whole():
    values = np.arange(600_000)
    missing = values % 3 == 0
    f = BloomFilter(len(values), 1e-12)
    assert f.try_add_many(pa.array(values, mask=missing)).all()
    assert np.array_equal(f.contains_many(values), ~missing)


def test_an_interrupt_carries_the_answers_of_the_rows_that_were_done(run_python):
    code = """
        import signal, numpy as np, maybeset
        f = maybeset.BloomFilter(4e6, 1e-12)
        values = np.arange(4_000_000)
        keys = np.ma.array(values.astype(object), mask=values % 5 == 0)
        def interrupt_once_adding_has_begun(*_):
            if 1 in f:
                raise KeyboardInterrupt
            signal.setitimer(signal.ITIMER_REAL, 0.001)
        signal.signal(signal.SIGALRM, interrupt_once_adding_has_begun)
        interrupt_once_adding_has_begun()
        try:
            f.try_add_many(keys)
        except KeyboardInterrupt as stop:
            done = stop.answers
        print(len(done) > 0, done.all(), f.try_add_many(keys[len(done) :]).all())
    """
    assert run_python(code) == "True True True"


def test_a_lack_of_memory_carries_the_answers_too(run_python):
    code = """
        import resource, numpy as np, maybeset
        f = maybeset.BloomFilter(4e6, 1e-12)
        keys = np.arange(6_000_000)
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        limits = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (used + 20_000_000, limits[1]))
        try:
            f.try_add_many(keys)
        except MemoryError as stop:
            done = stop.answers
        resource.setrlimit(resource.RLIMIT_AS, limits)
        print(len(done) >= 4e6, done.all(), f.try_add_many(keys[len(done) :]).all())
    """
    assert run_python(code) == "True True True"


@pytest.mark.parametrize("call", ["update", "try_add_many"])
@pytest.mark.parametrize("held", [0, 90_000])
def test_a_failed_batch_leaves_no_counter_stuck(call, held):
    f = CountingFilter(100_000, key_type=str)
    f.update(map(str, range(held)))
    with contextlib.suppress(FilterFullError):
        for first in range(held, 2 * held, 100):
            f.update(map(str, range(first, first + 100)))
    before = f.to_bytes()
    for rest in [[1.5], [f"more {i}" for i in range(500 if held else 200_000)]]:
        with pytest.raises((TypeError, FilterFullError)):
            getattr(f, call)(["hot"] * 20 + rest)
        assert f.to_bytes() == before


def test_a_failure_before_the_first_key_has_no_answers():
    with pytest.raises(TypeError) as failure:
        BloomFilter().try_add_many(pd.DataFrame({"a": [1]}))
    assert len(failure.value.answers) == 0


def test_a_filter_with_functions_treats_nulls_and_digests_as_others_do():
    f = ClassicFilter.with_functions(1000, [hash])
    assert f.try_add_many([pd.NA, pd.NA]).tolist() == [True, True]
    with pytest.raises(ValueError, match="V2"):
        f.contains_many(np.array([b"\xff\xff", b"\xff"]))
