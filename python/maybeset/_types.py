"""The filters that hash keys themselves."""

from __future__ import annotations

from collections.abc import Iterable, Sized
from typing import TYPE_CHECKING

from maybeset import _core
from maybeset._arguments import (
    DEFAULT_ERROR_RATE,
    KeyType,
    hashing,
    key_kind,
    key_type_name,
    sizing,
    thread_limit,
)
from maybeset._constructor import constructor
from maybeset._filter import Filter
from maybeset._keys import Answers, Key, Keys, answers_for_change, readable
from maybeset._opening import Opening

if TYPE_CHECKING:
    from typing_extensions import Self

DEFAULT_CAPACITY = 100_000


class BloomFilter(Filter):
    """The default filter. Past its capacity it grows, so that the rate still holds.

    Args:
        capacity: The distinct keys expected; 100,000 if not given. A filter that has grown is
            larger and slower than one made to size, and cannot be merged.
        error_rate: The most that it may be wrong about absent keys, from 1e-15 to 0.5.
        key_type: "text", "text-ignoring-case" or "integer". If not given, the first key decides.
        seed: Changes every hash.
    """

    __slots__ = ()

    def __init__(
        self,
        capacity: float | None = None,
        error_rate: float = DEFAULT_ERROR_RATE,
        *,
        key_type: KeyType = None,
        seed: int = 0,
    ) -> None:
        keys = DEFAULT_CAPACITY if capacity is None else capacity
        super().__init__(_core.growing(*hashing(key_type, seed), *sizing(keys, error_rate)))

    @constructor
    def from_keys(
        cls,
        keys: Keys,
        error_rate: float = DEFAULT_ERROR_RATE,
        *,
        key_type: KeyType = None,
        seed: int = 0,
        threads: int | None = None,
    ) -> Self:
        """A filter of these keys, sized for as many as are distinct.

        It reads them twice, so an iterator is first copied to a list.
        """
        values = readable(keys)[0]
        is_arrow = hasattr(values, "__arrow_c_array__") or hasattr(values, "__arrow_c_stream__")
        if isinstance(values, Iterable) and not isinstance(values, Sized) and not is_arrow:
            values = list(values)
        counter = _core.DistinctCounter(key_kind(key_type))
        rows = counter.update(values, thread_limit(threads))
        self = cls(counter.capacity(), error_rate, key_type=key_type, seed=seed)
        if self._update(values, thread_limit(threads)) != rows:
            raise ValueError(
                "from_keys reads the keys twice, and they were not the same the second time. "
                "Collect them first, or call BloomFilter(capacity).update(keys)"
            )
        return self


class CountingFilter(Filter):
    """A filter that can remove keys, in five times the memory. Arguments as for BloomFilter.

    Every add counts: a key added twice is gone after two removes. Remove only keys that were
    added: removing a false positive can make other keys vanish. It cannot grow: past its capacity,
    an add that would break the rate raises FilterFullError.
    """

    __slots__ = ()

    def __init__(
        self,
        capacity: float,
        error_rate: float = DEFAULT_ERROR_RATE,
        *,
        key_type: KeyType = None,
        seed: int = 0,
    ) -> None:
        super().__init__(_core.counting(*hashing(key_type, seed), *sizing(capacity, error_rate)))

    def remove(self, key: Key) -> None:
        """Remove a key that was added. If it is certainly absent, raise KeyError."""
        if not self._erase(key):
            raise KeyError(key)

    def discard(self, key: Key) -> bool:
        """Remove a key that was added. False: it is certainly absent, and nothing changed."""
        return self._erase(key)

    def remove_many(self, keys: Keys) -> Answers:
        """`discard` for each key in order, as a NumPy bool array. If a row is no key, none goes."""
        return answers_for_change(keys, self._erase_many, for_null=False)

    def to_filter(self) -> BloomFilter:
        """A plain filter that gives the same answers, for shipping."""
        return BloomFilter._of(self._to_filter())


class WindowFilter(Filter):
    """Remembers the most recent keys only, and so keeps its rate on an endless stream.

    It always finds the keys of the last `window` adds, and forgets a key within twice as many.
    Every add counts and renews its key. The other arguments are as for BloomFilter.
    """

    __slots__ = ()

    def __init__(
        self,
        window: float,
        error_rate: float = DEFAULT_ERROR_RATE,
        *,
        key_type: KeyType = None,
        seed: int = 0,
    ) -> None:
        super().__init__(_core.window(*hashing(key_type, seed), *sizing(window, error_rate)))

    @constructor
    def by_clock(
        cls,
        keys_per_period: float,
        error_rate: float = DEFAULT_ERROR_RATE,
        *,
        key_type: KeyType = None,
        seed: int = 0,
    ) -> Self:
        """A window in time: only `advance` makes it forget. A burst of keys makes it grow."""
        size = sizing(keys_per_period, error_rate)
        return cls._of(_core.window_by_clock(*hashing(key_type, seed), *size))

    def advance(self) -> None:
        """Forget the keys last added before the previous call.

        Call it hourly, and a key is found for at least one hour and at most two.
        """
        self._advance()


class ForeignFilter(Filter):
    """A filter in another system's format, bit for bit. It cannot grow.

    Args:
        format: "parquet", "guava", "spark" or "dcso".
        capacity: The distinct keys that it must hold. An add past them that would break the rate
            raises FilterFullError.
        error_rate: The most that it may be wrong about absent keys.
        key_type: How the other system encodes the keys: "text", "integer", "int32", "utf16" or
            "hex".
    """

    __slots__ = ()

    def __init__(
        self,
        format: str,
        capacity: float,
        error_rate: float = DEFAULT_ERROR_RATE,
        *,
        key_type: KeyType,
    ) -> None:
        size = sizing(capacity, error_rate)
        opening = Opening(key_type_name(key_type), error_rate=size[1])
        super().__init__(_core.foreign(format, *size, opening.key_type), opening)

    @property
    def format(self) -> str:
        """The system whose format it has."""
        return str(self._info()["format"])
