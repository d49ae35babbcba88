import decimal
import sys
import uuid

import numpy as np
import pytest
from maybeset import BloomFilter

CALLS = {
    "add": lambda f, key: f.add(key),
    "in": lambda f, key: key in f,
    "try_add": lambda f, key: f.try_add(key),
    "update": lambda f, key: f.update([key]),
    "contains_many": lambda f, key: f.contains_many(iter([key])),
    "try_add_many": lambda f, key: f.try_add_many((key,)),
}
every_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


def test_text_is_its_utf8_bytes():
    f = BloomFilter(100, 1e-9)
    f.add("café")
    data = "café".encode()
    same = [data, bytearray(data), memoryview(data), np.str_("café"), np.bytes_(data)]
    assert all(key in f for key in same)
    assert f.contains_many(same).all()
    assert "café".encode("latin-1") not in f


def test_an_integer_is_its_value():
    f = BloomFilter(100, 1e-9)
    f.update(np.array([-7, -1, 1], np.int8))
    assert all(key in f for key in [-7, np.int64(-7), np.int16(-1), True, np.uint8(1)])
    assert f.contains_many([249, 255, 2**64 - 1, -1]).tolist() == [False, False, False, True]


def test_an_int_is_read_as_numpy_reads_it_at_every_length():
    near_powers = {sign * 2**n + d for sign in (1, -1) for n in range(65) for d in (-1, 0, 1)}
    for dtype in (np.int64, np.uint64):
        limits = np.iinfo(dtype)
        for key in (key for key in near_powers if limits.min <= key <= limits.max):
            assert BloomFilter.from_keys([key]) == BloomFilter.from_keys(np.array([key], dtype))


def test_a_batch_keeps_no_reference_to_its_keys():
    key = f"key {id(object)}"
    before = sys.getrefcount(key)
    BloomFilter().update([key] * 3000)
    for f, batch in [(BloomFilter(), [key, 1.5]), (BloomFilter(key_type=int), [key])]:
        with pytest.raises(TypeError):
            f.update(batch)
    del batch
    assert sys.getrefcount(key) == before


def test_case_can_be_ignored():
    f = BloomFilter.from_keys(["DEADbeef"], key_type="text-ignoring-case")
    assert "deadBEEF" in f


@every_call
@pytest.mark.parametrize("key", [1.0, float("nan"), np.float32(1)])
def test_floats_are_refused_with_the_way_out(call, key):
    with pytest.raises(TypeError, match="round them to integers"):
        call(BloomFilter(), key)


@every_call
@pytest.mark.parametrize(
    "key", [object(), (1, 2), [1], np.arange(2), uuid.UUID(int=1), decimal.Decimal(1), np.True_]
)
def test_other_objects_are_refused(call, key):
    f = BloomFilter()
    with pytest.raises(TypeError, match="a key is str, bytes or int"):
        call(f, key)
    assert f.key_type is None


@every_call
@pytest.mark.parametrize(("first", "wrong"), [(1, "1"), ("1", 1)])
def test_the_first_key_sets_the_kind(filter_type, call, first, wrong):
    f = filter_type(100)
    assert wrong not in f
    f.add(first)
    with pytest.raises(TypeError, match=r"integer.*text|text.*integer"):
        call(f, wrong)
    with pytest.raises(TypeError):
        call(filter_type(100, key_type=type(first)), wrong)


@every_call
@pytest.mark.parametrize("key", [2**64, -(2**63) - 1, -(2**64), 2**90, 10**100])
def test_integers_past_64_bits_are_refused_with_the_way_out(call, key):
    with pytest.raises(OverflowError, match="to_bytes"):
        call(BloomFilter(), key)


@every_call
def test_text_that_has_no_utf8_form_is_refused(call):
    with pytest.raises(UnicodeEncodeError):
        call(BloomFilter(), "\udce9")


@every_call
def test_none_is_no_key_and_is_never_seen(call):
    f = BloomFilter()
    assert bool(np.any(call(f, None))) == (call in (CALLS["try_add"], CALLS["try_add_many"]))
    assert f == BloomFilter()
    assert f.key_type is None


@pytest.mark.parametrize("name", ["update", "contains_many", "try_add_many", "from_keys"])
@pytest.mark.parametrize(
    "key", ["abc", b"abc", bytearray(b"abc"), memoryview(b"abc"), 7, np.datetime64(1, "s")]
)
def test_one_key_is_not_a_batch(name, key):
    with pytest.raises(TypeError, match="put it in a list"):
        getattr(BloomFilter if name == "from_keys" else BloomFilter(), name)(key)
