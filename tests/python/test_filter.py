import copy
import pickle
import weakref

import maybeset
import numpy as np
import pytest
from maybeset import BloomFilter


def filled(keys, *arguments, **options):
    f = BloomFilter(*arguments, **options)
    f.update(keys)
    return f


class Labelled(BloomFilter):
    def __init__(self, label):
        super().__init__(100)
        self.label = label


def test_without_a_capacity_it_grows_and_keeps_the_rate():
    f = filled(np.arange(2_000_000) * 2)
    assert f.capacity >= 2_000_000
    assert f.contains_many(np.arange(2_000_000) * 2).all()
    assert f.contains_many(np.arange(1_000_000) * 2 + 1).mean() <= 0.01


def test_duplicates_do_not_make_it_grow():
    f = filled(np.tile(np.arange(100), 10_000), 100)
    assert f.size_in_bytes == BloomFilter(100).size_in_bytes


@pytest.mark.parametrize("container", [list, iter, np.array])
def test_from_keys_fits_the_distinct_keys(container):
    f = BloomFilter.from_keys(container(list(range(50_000)) * 3), 0.001)
    assert 50_000 <= f.capacity <= 53_000
    assert f.contains_many(range(50_000)).all()
    assert f.contains_many(np.arange(50_000, 1_050_000)).mean() <= 0.001


def test_from_no_keys_gives_a_filter_that_works():
    f = BloomFilter.from_keys([])
    assert f.try_add("a")
    assert "a" in f


def test_it_describes_itself():
    f = filled(range(5000), capacity=1e4, error_rate=0.001)
    assert (f.capacity, f.error_rate, f.key_type) == (10_000, 0.001, "integer")
    assert f.estimated_count == pytest.approx(5000, rel=0.03)
    assert 0 < f.estimated_error_rate < 0.001
    assert f.info()["size_in_bytes"] == f.size_in_bytes
    assert repr(f) == (
        f"<BloomFilter: about {f.estimated_count:,.0f} integer keys, capacity=10000, "
        f"error_rate=0.001, {f.size_in_bytes:,} bytes>"
    )


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"capacity": -1}, ValueError, "number of keys"),
        ({"capacity": 1e18}, ValueError, "number of keys"),
        ({"capacity": 0.01}, ValueError, "whole"),
        ({"capacity": ["a", "b"]}, TypeError, "is a number"),
        ({"error_rate": 0}, ValueError, "rate"),
        ({"error_rate": 1e-320}, ValueError, "rate"),
        ({"error_rate": 1}, ValueError, "rate"),
        ({"error_rate": float("nan")}, ValueError, "rate"),
        ({"error_rate": "1%"}, TypeError, "is a number"),
        ({"seed": -1}, ValueError, "seed"),
        ({"key_type": "float"}, ValueError, "'integer'"),
    ],
)
def test_bad_arguments_are_named(options, error, message):
    with pytest.raises(error, match=message):
        BloomFilter(**options)


def test_union_and_intersection_leave_their_operands_alone():
    a, b = filled(["a", "c"]), filled(["c", "d"])
    assert a | b == filled(["a", "c", "d"])
    assert (a & b).contains_many(["a", "c", "d"]).tolist() == [False, True, False]
    assert (a, b) == (filled(["a", "c"]), filled(["c", "d"]))
    a |= a
    a.update(b)
    assert a == filled(["a", "c", "d"])


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (lambda: filled([1], 2000), "capacity"),
        (lambda: filled([1], 1000, 0.001), "rate"),
        (lambda: filled([1], 1000, seed=1), "seed"),
        (lambda: filled(["a"], 1000), "key"),
        (lambda: filled(range(1000, 2000), 1000), "capacity"),
        (lambda: filled(range(10_000), 1000), "grown"),
    ],
)
def test_an_unlike_or_overfull_union_is_refused_and_changes_nothing(other, cause):
    f = filled(range(1000), 1000)
    with pytest.raises(ValueError, match=cause):
        f |= other()
    assert f == filled(range(1000), 1000)


def test_it_is_no_set():
    f = BloomFilter()
    assert f != set()
    for misuse in (lambda: f | {1}, lambda: f & {1}, lambda: hash(f), lambda: list(f)):
        with pytest.raises(TypeError):
            misuse()


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda f: pickle.loads(pickle.dumps(f))]
)
def test_copies_are_equal_and_apart(filter_type, duplicate):
    f = filter_type(100)
    f.add("a")
    twin = duplicate(f)
    assert type(twin) is filter_type
    assert twin == f
    twin.clear()
    assert ("a" in f, "a" in twin, twin == f) == (True, False, False)
    assert duplicate(Labelled("x")).label == "x"


def test_subclasses_keep_their_overrides():
    class Folding(BloomFilter):
        def add(self, key):
            super().add(key.lower())

    class Child(Folding):
        pass

    f = Child()
    f.add("A")
    assert "a" in f
    assert weakref.ref(f)() is f


def test_a_filter_that_was_never_initialised_raises():
    with pytest.raises(ValueError, match="__init__"):
        BloomFilter.__new__(BloomFilter).add(1)


def test_every_public_name_has_a_docstring():
    classes = [value for value in vars(maybeset).values() if isinstance(value, type)]
    members = [getattr(c, name) for c in classes for name in vars(c) if name[0] != "_"]
    functions = [maybeset.load, maybeset.from_bytes, maybeset.updating, maybeset.kernel_name]
    assert [item for item in classes + members + functions if not item.__doc__] == []
