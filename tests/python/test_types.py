import copy
import pickle

import numpy as np
import pyarrow as pa
import pytest
from maybeset import BloomFilter, ClassicFilter, CountingFilter, WindowFilter

POSITIONS = {"A": (2, 5, 9), "B": (1, 5, 10), "C": (0, 4, 8), "X": (3, 6, 11), "D": (2, 5, 9)}
FUNCTIONS = [lambda key, i=i: POSITIONS[key][i] - 12 * i for i in range(3)]


def test_every_type_keeps_its_rate(filter_type):
    f = filter_type(50_000, 0.01)
    f.update(np.arange(50_000) << 32)
    assert f.contains_many(np.arange(50_000) << 32).all()
    assert f.contains_many(np.arange(50_000, 1_000_000) << 32).mean() <= 0.0105


def test_the_textbook_example():
    f = ClassicFilter.with_functions(12, FUNCTIONS)
    f.add("A")
    f.update(["B", "C"])
    assert "".join(str(int(f.bit(i))) for i in range(f.bit_count)) == "111011001110"
    assert (f.hash_count, f.positions("X")) == (3, [3, 6, 11])
    assert ("X" in f, "D" in f) == (False, True)
    assert f.contains_many(pa.array(["X", None, "D"])).tolist() == [False, False, True]
    assert f.try_add_many(["X", "X"]).tolist() == [True, False]


def test_own_functions_go_with_copies_but_not_into_files():
    f = ClassicFilter.with_functions(12, FUNCTIONS)
    twin = copy.deepcopy(f)
    twin.add("A")
    assert ("A" in f, "A" in f | twin, "A" in f & twin) == (False, True, False)
    assert "0 custom keys" in repr(f)
    stranger = ClassicFilter.with_functions(12, [ord] * 3)
    assert f != stranger
    with pytest.raises(ValueError, match="different hash functions"):
        f |= stranger
    with pytest.raises(ValueError, match="functions"):
        pickle.dumps(f)


def test_a_function_that_fails_sets_no_bit():
    f = ClassicFilter.with_functions(12, [len, float])
    with pytest.raises(TypeError):
        f.add("1")
    assert f.info()["fill"] == 0


def test_a_classic_filter_of_a_given_shape_sets_its_positions():
    f = ClassicFilter.of_shape(1000, 4)
    f.add("a")
    assert {i for i in range(1000) if f.bit(i)} == set(f.positions("a"))
    assert (f.capacity, f.error_rate, len(f.positions("a"))) == (None, None, 4)


def test_remove_undoes_one_add():
    f = CountingFilter(100)
    f.update(["a", "a", "b"])
    f.remove("a")
    assert "a" in f
    assert f.remove_many(["a", None, "a"]).tolist() == [True, False, False]
    assert f.to_filter().contains_many(["a", "b"]).tolist() == [False, True]
    assert type(f.to_filter()) is BloomFilter


def test_removing_an_absent_key_says_so_and_changes_nothing():
    f = CountingFilter(100)
    f.add("a")
    before = f.copy()
    assert f.discard("b") is False
    with pytest.raises(KeyError):
        f.remove("b")
    with pytest.raises(TypeError):
        f.remove(1)
    assert f == before


def test_counters_do_not_overflow():
    f = CountingFilter(1)
    f.update([1] + [2] * 70_000)
    f.remove_many([2] * 70_000)
    assert 1 in f


def test_a_window_finds_recent_keys_and_forgets_old_ones():
    f = WindowFilter(1000, 1e-9)
    size = f.size_in_bytes
    f.update(range(10_500))
    assert f.contains_many(range(9500, 10_500)).all()
    assert not f.contains_many(range(8500)).any()
    assert f.size_in_bytes == size
    with pytest.raises(ValueError, match="clock"):
        f.advance()


def test_a_window_by_clock_forgets_at_the_second_advance():
    f = WindowFilter.by_clock(10)
    f.update(range(1000))
    f.advance()
    assert f.contains_many(range(1000)).all()
    f.advance()
    assert not f.contains_many(range(1000)).any()
