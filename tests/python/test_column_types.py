"""A value of a type that we do not understand is an error, never a "no"."""

import ctypes
import datetime
import decimal
import hashlib
import uuid

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from hypothesis import given
from hypothesis import strategies as st
from maybeset import BloomFilter, ClassicFilter, CountingFilter
from maybeset._keys import readable

IDS = [uuid.UUID(int=i << 100) for i in range(3)]
UUIDS = pa.array([key.bytes for key in IDS], pa.uuid())
DIGESTS = [hashlib.md5(b"%d" % i).digest() for i in range(5000)]

every_batch_call = pytest.mark.parametrize(
    "call",
    [
        CountingFilter.update,
        CountingFilter.contains_many,
        CountingFilter.try_add_many,
        CountingFilter.remove_many,
        lambda f, keys: BloomFilter.from_keys(keys),
    ],
)


@every_batch_call
@pytest.mark.parametrize(
    ("column", "name"),
    [
        (UUIDS, "arrow.uuid"),
        (pa.chunked_array([UUIDS, UUIDS]), "arrow.uuid"),
        (pa.chunked_array([], pa.uuid()), "arrow.uuid"),
        (pa.DictionaryArray.from_arrays([0, 1], UUIDS), "arrow.uuid"),
        (pd.Series(UUIDS, dtype=pd.ArrowDtype(pa.uuid())), "arrow.uuid"),
        (pl.Series([1]).ext.to(pl.Extension("vendor.id", pl.Int64)), "vendor.id"),
        (pa.array(["{}"], pa.json_()), "arrow.json"),
        (pa.array([2], pa.int8()).cast(pa.bool8()), "arrow.bool8"),
        (pa.array(pd.period_range("2024", periods=2, freq="D")), "pandas.period"),
        (
            pa.ExtensionArray.from_storage(
                pa.opaque(pa.dictionary(pa.int32(), pa.string()), "label", "vendor"),
                pa.array(["a"]).dictionary_encode(),
            ),
            "arrow.opaque",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_extension_types_are_refused(call, column, name):
    with pytest.raises(TypeError, match=f"extension type {name}.*cast"):
        call(CountingFilter(100), column)


def test_the_advised_cast_gives_the_stored_bytes():
    f = BloomFilter.from_keys([key.bytes for key in IDS])
    assert f.contains_many(UUIDS.cast(UUIDS.type.storage_type)).all()


def test_other_metadata_does_not_make_an_extension_type():
    class Annotated:
        def __arrow_c_array__(self, requested_schema=None):
            field = pa.field("id", pa.int64(), metadata={"a": "ARROW:extension:name", "b": ""})
            return field.__arrow_c_schema__(), pa.array([1]).__arrow_c_array__()[1]

    assert BloomFilter.from_keys([1]).contains_many(Annotated()).tolist() == [True]


def test_another_librarys_pandas_dtype_is_read_by_its_values():
    class AddressDtype(pd.api.extensions.ExtensionDtype):
        name, type = "address", str

    class Addresses(pd.api.extensions.ExtensionArray):
        dtype = AddressDtype()

        def __len__(self):
            return 2

        def __getitem__(self, i):
            return f"10.0.0.{i}"

        def __array__(self, dtype=None, copy=None):
            return np.array([b"\n\0\0\0", b"\n\0\0\1"], object)

        def isna(self):
            return np.zeros(2, bool)

    f = BloomFilter.from_keys(["10.0.0.1"], 1e-9)
    assert f.contains_many(Addresses()).tolist() == [False, True]


@pytest.mark.parametrize(
    ("column", "name"),
    [
        (pa.array([1], pa.timestamp("us")), "timestamp"),
        (pa.array([1], pa.timestamp("ns", "UTC")).dictionary_encode(), "timestamp"),
        (pa.array([None], pa.date32()), "date32"),
        (pa.array([1], pa.time64("us")), "time"),
        (pa.array([1], pa.duration("s")), "duration"),
        (pa.array([True]), "bool"),
        (pa.array([1.5]), "float64"),
        (pa.array([decimal.Decimal("1.5")]), "decimal"),
        (pa.array([[1]]), "list"),
        (pa.array([{"a": 1}]), "struct"),
        (pc.run_end_encode(pa.array([1, 1])), "run_end_encoded"),
        (pl.Series([datetime.date(2024, 2, 29)]), "date32"),
        (pl.Series([1], dtype=pl.Int128), "Int128"),
        (pl.Series(IDS, dtype=pl.Object), "UUID"),
        (pd.Series(pd.period_range("2024", periods=2, freq="D")), ".*Period"),
        (pd.Series(pd.to_datetime([1])).astype("category"), "numpy.datetime64"),
        (np.zeros(2, [("id", "i8")]), "numpy.void"),
        ((ctypes.POINTER(ctypes.c_int) * 2)(), "LP_c_int"),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_a_refusal_names_the_type(column, name):
    with pytest.raises(TypeError, match=rf"not {name}\. "):
        BloomFilter().contains_many(column)


@every_batch_call
@pytest.mark.parametrize("step", [1, -1])
def test_digests_in_an_s_array_are_refused(call, step):
    f = CountingFilter(10_000)
    with pytest.raises(ValueError, match=r"view\('V16'\)"):
        call(f, np.array(DIGESTS)[::step])
    assert f.estimated_count == 0


@given(st.binary(max_size=5) | st.text(max_size=3).map(str.encode))
def test_a_padded_s_item_is_taken_exactly_if_it_is_utf8(item):
    item = item.rstrip(b"\0")
    f = BloomFilter.from_keys([item])
    if item.decode(errors="ignore").encode() == item:
        assert f.contains_many(np.array([item], "S13")).all()
    else:
        with pytest.raises(ValueError, match="V13"):
            f.contains_many(np.array([item], "S13"))
    assert f.contains_many(np.array([item])).all()


def test_a_v_array_keeps_every_byte():
    digests = np.array(DIGESTS).view("V16")
    assert BloomFilter.from_keys(digests) == BloomFilter.from_keys(DIGESTS)
    f = BloomFilter.from_keys(DIGESTS[::2], 1e-9)
    assert f.contains_many(digests[::-2]).tolist() == [False] * 2500
    assert f.contains_many(digests.reshape(-1, 2)).tolist() == [[True, False]] * 2500
    assert [key in f for key in digests] == [True, False] * 2500


@pytest.mark.parametrize(
    "box",
    [
        list,
        iter,
        pa.array,
        pl.Series,
        lambda rows: pd.array(rows, "Int64"),
        lambda rows: np.ma.masked_equal([row or 0 for row in rows], 0),
    ],
)
def test_a_null_is_never_seen(filter_type, box):
    rows = [None, 1, None, 1, 2, None]
    for f in filter_type(100), ClassicFilter.with_functions(12, [int]):
        assert f.try_add_many(box(rows)).tolist() == [True, True, True, False, True, True]
        assert f.try_add(None)
        assert f.contains_many(box(rows)).tolist() == [row is not None for row in rows]


@pytest.mark.parametrize("dtype", ["Int64", "Sparse[int64]", "string[python]"])
def test_pandas_own_types_are_read_as_arrays(dtype):
    values, _ = readable(pd.Series([1, 2]).astype(dtype))
    assert isinstance(values, np.ndarray)
