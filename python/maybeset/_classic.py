"""The textbook filter."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np

from maybeset import _core
from maybeset._arguments import DEFAULT_ERROR_RATE, KeyType, hashing, sizing, unsigned
from maybeset._constructor import constructor
from maybeset._filter import Filter

if TYPE_CHECKING:
    from typing_extensions import Self

HashFunction = Callable[[Any], SupportsIndex]


class ClassicFilter(Filter):
    """Each key sets k bits anywhere in one array of m bits. Arguments as for BloomFilter.

    It is the smallest type and the slowest. It cannot grow: past its capacity the rate rises, as
    `estimated_error_rate` reports.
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
        super().__init__(_core.classic(*hashing(key_type, seed), *sizing(capacity, error_rate)))

    @constructor
    def of_shape(
        cls, bit_count: int, hash_count: int, *, key_type: KeyType = None, seed: int = 0
    ) -> Self:
        """Exactly this many bits, and this many positions derived from one hash of each key."""
        shape = unsigned("bit_count", bit_count), unsigned("hash_count", hash_count)
        return cls._of(_core.classic_of_shape(*hashing(key_type, seed), *shape))

    @staticmethod
    def with_functions(bit_count: int, functions: Iterable[HashFunction]) -> FunctionFilter:
        """Exactly this many bits, and your own hash functions, for keys of any type.

        Each returns an integer, which is taken modulo `bit_count`. A file cannot hold functions,
        so this filter cannot be saved or pickled.
        """
        return FunctionFilter(bit_count, functions)

    @property
    def bit_count(self) -> int:
        """m, the length of the array."""
        return self._bit_count()

    @property
    def hash_count(self) -> int:
        """k, the bits that each key sets."""
        return self._hash_count()

    def bit(self, position: int) -> bool:
        """Whether the bit at this position is set."""
        return self._bit(unsigned("position", position))

    def positions(self, key: Any) -> list[int]:
        """The k bits of a key, in the order in which they are probed."""
        return self._positions(key)


class FunctionFilter(ClassicFilter):
    """What ClassicFilter.with_functions makes. Its keys are whatever the functions take."""

    def __init__(self, bit_count: int, functions: Iterable[HashFunction]) -> None:
        self._functions = tuple(functions)
        shape = unsigned("bit_count", bit_count), len(self._functions)
        Filter.__init__(self, _core.classic_for_own_hashes(*shape))

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def _probes(self, key: Any) -> Iterator[int]:
        bits = self.bit_count
        return (operator.index(function(key)) % bits for function in self._functions)

    def positions(self, key: Any) -> list[int]:
        return [] if _is_null(key) else list(self._probes(key))

    def __contains__(self, key: Any, /) -> bool:
        return not _is_null(key) and all(map(self._bit, self._probes(key)))

    def add(self, key: Any, /) -> None:
        self.try_add(key)

    def try_add(self, key: Any, /) -> bool:
        return _is_null(key) or self._set_bits(self.positions(key))

    def _update(self, keys: Any, threads: int) -> int:
        return len(bytearray(map(self.try_add, _objects(keys))))

    def _contains_many(self, keys: Any, threads: int, answers: bytearray) -> None:
        answers.extend(key in self for key in _objects(keys))

    def _try_add_many(self, keys: Any, answers: bytearray) -> None:
        # The functions may raise, so they all run before any bit is set.
        for bits in [self.positions(key) for key in _objects(keys)]:
            answers.append(not bits or self._set_bits(bits))

    def _has_same_functions(self, other: object) -> bool:
        return isinstance(other, FunctionFilter) and self._functions == other._functions

    def _require_same_functions(self, other: object) -> None:
        if not self._has_same_functions(other):
            raise ValueError("the filters have different hash functions. Give both the same ones")

    def _merge(self, other: _core.Filter, /) -> None:
        self._require_same_functions(other)
        super()._merge(other)

    def _intersect(self, other: _core.Filter, /) -> None:
        self._require_same_functions(other)
        super()._intersect(other)

    def _equals(self, other: _core.Filter, /) -> bool:
        return self._has_same_functions(other) and super()._equals(other)


def _is_null(key: object) -> bool:
    return key is None or type(key).__name__ in ("NAType", "NaTType")


def _objects(keys: Any) -> Iterable[Any]:
    """The rows as Python objects, so that the functions see what `add` would give them."""
    if isinstance(keys, str | bytes):
        raise TypeError("expected many keys, not one. Use add(key) or `key in f`")
    rows: Iterable[Any] = keys
    if isinstance(keys, np.ndarray):
        if keys.dtype.kind == "S":  # Reading them refuses items that have lost their last bytes.
            ClassicFilter.of_shape(1, 1).contains_many(keys)
        rows = keys.tolist()
    elif hasattr(keys, "to_pylist"):
        rows = keys.to_pylist()
    elif hasattr(keys, "to_numpy") and hasattr(keys, "isna"):
        rows = keys.to_numpy(dtype=object, na_value=None)
    return rows
