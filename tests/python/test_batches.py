import array
import ctypes

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from maybeset import BloomFilter

WORDS = ["", "a", "naïve", "x" * 12, "y" * 13, "日本語のテキスト", "a\0b", "😀", "z" * 300]
INTEGER_TYPES = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
ARROW_TEXT_TYPES = [
    "string",
    "large_string",
    "string_view",
    "binary",
    "large_binary",
    "binary_view",
]


def assert_reads_as(batch, rows):
    """The batch calls give the bits and answers that the rows give one by one."""
    singly, at_once, trying = (BloomFilter(len(rows), 1e-9) for _ in range(3))
    new = [singly.try_add(row) for row in rows]
    at_once.update(batch)
    assert at_once == singly
    assert trying.try_add_many(batch).tolist() == new

    some = BloomFilter.from_keys(rows[::2], 1e-9)
    answers = some.contains_many(batch)
    assert answers.dtype == np.bool_
    assert answers.tolist() == [row in some for row in rows]


def extremes(name):
    limits = np.iinfo(name)
    return [limits.min, limits.max, 0, 1, limits.max - 1, limits.min + 1, 100, 101, 102]


def with_nulls(rows):
    return [None, *rows[:2], None, None, *rows[2:], None]


@pytest.mark.parametrize("size", [*range(66), 255, 256, 70_000, 300_000])
def test_lists_of_any_length(size):
    assert_reads_as(list(range(size)), range(size))
    texts = [f"key {i}" for i in range(min(size, 70_000))]
    assert_reads_as(texts, texts)


@given(st.lists(st.none() | st.integers(-(2**63), 2**64 - 1), max_size=200))
def test_lists_with_nulls_and_both_ends_of_the_integers(rows):
    assert_reads_as(rows, rows)


def test_very_long_keys_and_long_runs_of_nulls():
    rows = ["a", "b" * 5_000_000, *[None] * 200_000, "c", "d" * 3_000_000, pd.NA, "e"]
    assert_reads_as(rows, rows)


def test_other_iterables():
    rows = [3, 1, 2]
    for batch in (dict.fromkeys(rows), array.array("h", rows), (ctypes.c_int * 3)(*rows)):
        assert_reads_as(batch, rows)


def test_keys_before_a_failure_stay_added():
    def failing():
        yield "a"
        raise LookupError

    f = BloomFilter()
    with pytest.raises(LookupError):
        f.update(failing())
    for bad in (1.5, 7):
        with pytest.raises(TypeError):
            f.update([f"before {bad}", bad, "after"])
    assert f.contains_many(["a", "before 1.5", "before 7", "after"]).tolist() == [1, 1, 1, 0]


def test_a_list_may_change_while_it_is_read():
    class Emptying:
        def __index__(self):
            keys.clear()
            return 2

    keys = [1, Emptying(), *range(3, 1000)]
    assert BloomFilter().try_add_many(keys).tolist() == [True, True]


def test_threads_change_nothing():
    keys = np.arange(1_000_000)
    filters = [BloomFilter(300_000) for _ in range(3)]
    for f, threads in zip(filters, [1, 3, None], strict=True):
        f.update(keys, threads=threads)
    assert filters[0] == filters[1] == filters[2]
    assert np.array_equal(f.contains_many(-keys, threads=1), f.contains_many(-keys, threads=3))
    with pytest.raises(ValueError, match="threads"):
        f.update(keys, threads=0)


def test_an_array_longer_than_one_slice():
    keys = np.zeros(2**24 + 3, np.int8)
    keys[-2] = 1
    f = BloomFilter.from_keys([1], 1e-9)
    assert np.flatnonzero(f.contains_many(keys)).tolist() == [2**24 + 1]


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("step", [1, 2, -1])
@pytest.mark.parametrize("name", INTEGER_TYPES)
def test_numpy_integers(name, order, step):
    rows = extremes(name)
    assert_reads_as(np.array(rows, np.dtype(name).newbyteorder(order))[::step], rows[::step])


def test_numpy_integers_that_are_not_aligned():
    records = np.array([(0, -5), (0, 6)], [("pad", "u1"), ("key", "i8")])
    assert_reads_as(records["key"], [-5, 6])
    assert_reads_as(np.frombuffer(b"." + np.array([-5, 6]).tobytes(), "i8", offset=1), [-5, 6])


@pytest.mark.parametrize("step", [1, -2])
@pytest.mark.parametrize("dtype", ["<U300", ">U301", "S300", "S303", object, "T"])
def test_numpy_text(dtype, step):
    items = [word.encode() for word in WORDS] if str(dtype)[0] == "S" else WORDS
    assert_reads_as(np.array(items, dtype)[::step], WORDS[::step])


def test_numpy_nulls():
    assert_reads_as(np.array(with_nulls(WORDS), object), with_nulls(WORDS))
    assert_reads_as(np.ma.array([1, 2, 3], mask=[0, 1, 0]), [1, None, 3])


def test_answers_have_the_shape_of_the_array():
    f = BloomFilter.from_keys([1, 5], 1e-9)
    grid = np.arange(6).reshape(2, 3).T
    assert np.array_equal(f.contains_many(grid), np.isin(grid, [1, 5]))


@pytest.mark.parametrize("name", INTEGER_TYPES + ARROW_TEXT_TYPES)
@pytest.mark.parametrize("nulls", [list, with_nulls])
def test_arrow_whole_sliced_and_chunked(name, nulls):
    rows = nulls(extremes(name) if "int" in name else WORDS)
    column = pa.array(rows, getattr(pa, name)())
    assert_reads_as(column, rows)
    assert_reads_as(column[3:-1], rows[3:-1])
    assert_reads_as(pa.chunked_array([column[:2], column[:0], column[2:]]), rows)


@pytest.mark.parametrize("index_type", INTEGER_TYPES)
@pytest.mark.parametrize("values", [WORDS, extremes("uint64")], ids=["text", "integers"])
def test_arrow_dictionaries_count_only_the_values_in_use(index_type, values):
    dictionary = pa.array([values[0], None, *values], None if values is WORDS else pa.uint64())[1:]
    column = pa.DictionaryArray.from_arrays(pa.array([1, 3, None, 0, 3, 5], index_type), dictionary)
    assert_reads_as(column[1:], [values[2], None, None, values[2], values[4]])


def test_arrow_of_fixed_width_and_of_nothing_but_nulls():
    rows = [b"ab\0\0", None, b"cdef"]
    assert_reads_as(pa.array([b"skip", *rows], pa.binary(4))[1:], rows)
    assert_reads_as(pa.nulls(3), [None] * 3)


def test_a_long_arrow_column_with_nulls():
    values = np.arange(600_000)
    missing = np.random.default_rng(1).random(len(values)) < 0.3
    f = BloomFilter.from_keys(values[::2], 1e-12)
    expected = ~missing & (values % 2 == 0)
    assert np.array_equal(f.contains_many(pa.array(values, mask=missing)), expected)


def test_an_index_outside_the_dictionary_is_refused():
    column = pa.DictionaryArray.from_arrays([-1], ["a"], safe=False)
    with pytest.raises(ValueError, match="outside its dictionary"):
        BloomFilter().update(column)


def test_from_keys_refuses_a_stream_that_can_be_read_only_once():
    class Once:
        def __init__(self):
            self.chunks = [pa.array([1, 2])]

        def __arrow_c_stream__(self, requested_schema=None):
            chunks, self.chunks = self.chunks, []
            return pa.chunked_array(chunks, pa.int64()).__arrow_c_stream__()

    with pytest.raises(ValueError, match="twice"):
        BloomFilter.from_keys(Once())


@pytest.mark.parametrize("box", [pd.Series, pd.Index, pd.array])
@pytest.mark.parametrize(
    ("rows", "dtype"),
    [
        (extremes("int64"), "int64"),
        (with_nulls(extremes("int64")), "Int64"),
        (with_nulls(extremes("uint64")), "UInt64"),
        (with_nulls(extremes("int64")), "int64[pyarrow]"),
        (with_nulls(extremes("int64")), "category"),
        *[
            (with_nulls(WORDS), t)
            for t in (object, "string[python]", "string[pyarrow]", "category")
        ],
    ],
)
def test_pandas(box, rows, dtype):
    assert_reads_as(box(np.array(rows, object), dtype=dtype), rows)


def test_pandas_marks_missing_text_with_nan():
    assert_reads_as(pd.Series(["a", np.nan, b"b"], dtype=object), ["a", None, "b"])


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical, pl.Enum(WORDS), pl.Object, pl.UInt64])
def test_polars(dtype):
    rows = with_nulls(extremes("uint64") if dtype == pl.UInt64 else WORDS)
    assert_reads_as(pl.Series(rows, dtype=dtype)[1:], rows[1:])


@pytest.mark.parametrize(
    ("batch", "way_out"),
    [
        (np.array([1.0]), "round them"),
        (np.array([True]), "str, bytes or int"),
        (np.array(["2024-02-29"], "M8[D]"), "str, bytes or int"),
        (np.array([1], "m8[ns]"), "str, bytes or int"),
        (np.array(1), "add"),
        (pa.array([1.0, None]), "Round them"),
        (pa.array([1], pa.date32()), "Cast"),
        (pa.array([[1]]), "Cast"),
        (pa.table({"a": [1]}), "one column"),
        (pd.DataFrame({"a": [1]}), "one column"),
        (pl.DataFrame({"a": [1]}), "one column"),
        (pd.Series([1, None]), "Int64"),
        (None, "not iterable"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_columns_of_other_types_are_refused(batch, way_out):
    with pytest.raises(TypeError, match=way_out):
        BloomFilter().update(batch)


def test_only_numpy_is_needed(run_python):
    code = """
        import sys
        sys.modules.update(pyarrow=None, polars=None, typing_extensions=None)
        import maybeset
        assert "pandas" not in sys.modules
        import pandas
        column = pandas.Series(["a", None, "b"])
        print(maybeset.BloomFilter.from_keys(column).contains_many(column))
    """
    assert run_python(code) == "[ True False  True]"
