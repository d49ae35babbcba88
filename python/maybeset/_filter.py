"""What every type of filter can do."""

from __future__ import annotations

import io
import os
from contextlib import closing
from typing import IO, TYPE_CHECKING, Any

from maybeset import _core
from maybeset._arguments import KeyType, Path, thread_limit
from maybeset._constructor import constructor
from maybeset._keys import Answers, Keys, answers_for, answers_for_change, readable
from maybeset._opening import Opening

if TYPE_CHECKING:
    from typing_extensions import Self

_WRITE_SIZE = 1 << 26  # Some file objects take less than 2 GB at a time.
_AS_RECORDED = Opening()


class Filter(_core.Filter):
    """The base of every type of filter.

    `key in f` is False only if the key was never added. Keys are str, bytes or int, and one
    filter holds one kind: text (str and bytes alike) or integers. None is no key: adding it does
    nothing, and it is never found or seen. Threads may share a filter.
    """

    __slots__ = ("__weakref__", "_opening")
    _opening: Opening

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        _core.adopt_single_key_methods(cls)

    def __init__(self, contents: _core.Contents, opening: Opening = _AS_RECORDED) -> None:
        _core.Filter.__init__(self, contents)
        self._opening = opening

    @classmethod
    def _of(cls, contents: _core.Contents, opening: Opening = _AS_RECORDED) -> Self:
        self = cls.__new__(cls)
        Filter.__init__(self, contents, opening)
        return self

    def update(self, keys: Keys | Filter, *, threads: int | None = None) -> None:
        """Add many keys: any iterable, a NumPy array, or an Arrow, pandas or Polars column.

        Large arrays use all cores, or at most `threads`. After a failure some keys may stay
        added, as in a set; in a CountingFilter none do. Given a filter, this is `|=`.
        """
        if isinstance(keys, Filter):
            self._merge(keys)
        else:
            self._update(readable(keys)[0], thread_limit(threads))

    def contains_many(self, keys: Keys, *, threads: int | None = None) -> Answers:
        """`key in self` for each key, as a NumPy bool array."""
        limit = thread_limit(threads)
        return answers_for(keys, lambda values, found: self._contains_many(values, limit, found))

    def try_add_many(self, keys: Keys) -> Answers:
        """`try_add` for each key in order, as a NumPy bool array. True: certainly new, or null.

        If a row is no key, an iterator raises or the filter fills up, nothing is added. After
        Ctrl-C, the exception's `answers` has those of the rows that were done.
        """
        return answers_for_change(keys, self._try_add_many, for_null=True)

    def clear(self) -> None:
        """Remove all keys."""
        self._clear()

    def copy(self) -> Self:
        """A writable copy in memory of its own."""
        twin = self._of(self._clone(), self._opening)
        if hasattr(self, "__dict__"):
            vars(twin).update(vars(self))
        return twin

    def __copy__(self) -> Self:
        return self.copy()

    def __ior__(self, other: Filter) -> Self:
        if not isinstance(other, Filter):
            return NotImplemented
        self._merge(other)
        return self

    def __iand__(self, other: Filter) -> Self:
        if not isinstance(other, Filter):
            return NotImplemented
        self._intersect(other)
        return self

    def __or__(self, other: Filter) -> Self:
        """The union. Both need the same capacity, rate and seed, and it must hold the rate."""
        return self.copy().__ior__(other)

    def __and__(self, other: Filter) -> Self:
        """A filter that finds every key that is in both."""
        return self.copy().__iand__(other)

    def __eq__(self, other: object) -> bool:
        """Compare shape and bits."""
        return self._equals(other) if isinstance(other, Filter) else NotImplemented

    @property
    def key_type(self) -> str | None:
        """Such as "text" or "integer", or None until the first key decides."""
        name: str = self._header()["key_type"]
        return None if name == "unset" else name

    @property
    def capacity(self) -> int | None:
        """The keys that fit, at the promised rate, in the memory that it has now."""
        return int(self._header()["capacity"]) if self.error_rate else None

    @property
    def error_rate(self) -> float | None:
        """The promised false-positive rate, or None if the filter records none."""
        return float(self._header()["error_rate"]) or None

    @property
    def size_in_bytes(self) -> int:
        """The memory that its bits take."""
        return int(self._header()["size_in_bytes"])

    @property
    def estimated_count(self) -> float:
        """About how many distinct keys it holds. This reads every bit."""
        return float(self._info()["estimated_count"])

    @property
    def estimated_error_rate(self) -> float:
        """The false-positive rate that it has now. This reads every bit."""
        return float(self._info()["estimated_error_rate"])

    def info(self) -> dict[str, Any]:
        """The format, type, fill, estimates and more. This reads every bit."""
        return self._info()

    def __repr__(self) -> str:
        keys = " ".join(filter(None, [f"{self.estimated_count:,.0f}", self.key_type, "keys"]))
        promise = (
            f"capacity={self.capacity}, error_rate={self.error_rate}, " if self.error_rate else ""
        )
        return f"<{type(self).__name__}: about {keys}, {promise}{self.size_in_bytes:,} bytes>"

    def save(self, file: Path | IO[bytes]) -> None:
        """Write the filter to a binary file object, or atomically to a path.

        A file at the path is replaced only if it is a filter or empty: FileExistsError otherwise.
        """
        if isinstance(file, str | bytes | os.PathLike):
            with closing(_core.FileLock(os.fsdecode(file))) as lock:
                self._save(lock)
            return
        if isinstance(file, io.TextIOBase) or not hasattr(file, "write"):
            raise TypeError(
                f"expected a path or a file opened with 'wb', not {type(file).__name__}"
            )
        left = self._file_bytes().data
        while left:
            piece = left[:_WRITE_SIZE]
            written = file.write(piece)
            # Only an unbuffered file may take a part, and home-made ones often return nothing.
            left = left[written or 0 if isinstance(file, io.RawIOBase) else len(piece) :]

    @constructor
    def load(
        cls,
        file: Path | IO[bytes],
        *,
        mmap: bool = False,
        key_type: KeyType = None,
        parquet_column: str | None = None,
        error_rate: float | None = None,
    ) -> Self:
        """`maybeset.load`, for a file that must hold this type of filter."""
        from maybeset._loading import load  # That module needs this one.

        loaded = load(
            file, mmap=mmap, key_type=key_type, parquet_column=parquet_column, error_rate=error_rate
        )
        if not isinstance(loaded, cls):
            raise TypeError(
                f"the file holds a {type(loaded).__name__}, not a {cls.__name__}. "
                "maybeset.load opens any type"
            )
        return loaded

    def to_bytes(self) -> bytes:
        """The bytes that `save` writes. `maybeset.from_bytes` reads them."""
        return self._file_bytes().tobytes()

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = (type(self), bytes(self._file_to_reopen()), *self._opening)
        return _unpickle, arguments, getattr(self, "__dict__", None)

    def _file_to_reopen(self) -> bytes | memoryview:
        return self._without_data() if self._opening.parquet_column else self._file_bytes().data


def _unpickle(cls: type[Filter], data: bytes, *options: Any) -> Filter:
    """Stored pickles name this function. Those of release 1.0 have the key type alone."""
    opening = Opening(*options)
    return cls._of(opening.open_bytes(data), opening)
