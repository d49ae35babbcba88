"""Opens files of every type and format."""

import contextlib
import io
import os
import stat
from collections.abc import Iterator
from typing import IO

from maybeset import _core
from maybeset._arguments import KeyType, Path
from maybeset._classic import ClassicFilter
from maybeset._filter import Filter
from maybeset._opening import Opening
from maybeset._types import BloomFilter, CountingFilter, ForeignFilter, WindowFilter

_CLASSES: dict[str | None, type[Filter]] = {
    "filter": BloomFilter,
    "classic": ClassicFilter,
    "counting": CountingFilter,
    "window": WindowFilter,
    None: ForeignFilter,
}


def _wrap(contents: _core.Contents, opening: Opening) -> Filter:
    return _CLASSES.get(contents.type, Filter)._of(contents, opening)


def load(
    file: Path | IO[bytes],
    *,
    mmap: bool = False,
    key_type: KeyType = None,
    parquet_column: str | None = None,
    error_rate: float | None = None,
) -> Filter:
    """Open a filter of any type, in our format or Parquet's, Guava's, Spark's or DCSO's.

    Args:
        file: A path, or a binary file object, which is read to its end.
        mmap: Use the file in place, read-only, so that processes share one copy. It opens at once
            and is verified as it is read, so a lookup may raise DamagedFilterError.
        key_type: Needed for formats that do not record it. If given, it must agree with the file.
        parquet_column: The column whose filters are asked, if this is a Parquet data file.
        error_rate: For another system's format, the rate past which an add raises
            FilterFullError. The default is the rate that the file records or implies.
    """
    opening = Opening.of(key_type, parquet_column, error_rate)
    if isinstance(file, str | bytes | os.PathLike):
        if isinstance(file, bytes) and b"\0" in file:
            raise TypeError(
                "load takes a path or a file object. For bytes, use maybeset.from_bytes"
            )
        return _wrap(_core.open_path(os.fsdecode(file), *opening, bool(mmap)), opening)
    if isinstance(file, io.TextIOBase) or not hasattr(file, "read"):
        raise TypeError(f"expected a path or a file opened with 'rb', not {type(file).__name__}")
    if mmap:
        raise ValueError("mmap=True needs a path, not a file object")
    return _wrap(opening.open_bytes(file.read()), opening)


def from_bytes(
    data: bytes | bytearray | memoryview,
    *,
    key_type: KeyType = None,
    parquet_column: str | None = None,
    error_rate: float | None = None,
) -> Filter:
    """`load` for a file that is in memory."""
    opening = Opening.of(key_type, parquet_column, error_rate)
    return _wrap(opening.open_bytes(data), opening)


@contextlib.contextmanager
def updating(
    path: Path,
    *,
    default: Filter | None = None,
    key_type: KeyType = None,
    error_rate: float | None = None,
) -> Iterator[Filter]:
    """Load a filter, and save it when the block ends, while other writers of the file wait.

    If the block raises, the file stays as it was. If the file is missing or empty, the block gets
    a copy of `default`. `key_type` and `error_rate` are as for `load`; where another system's
    format records neither, they are those of `default` unless given.
    """
    if isinstance(default, ForeignFilter) and default.format != "dcso":
        key_type = key_type or default._opening.key_type
        error_rate = error_rate or default._opening.error_rate or None
    with contextlib.closing(_core.FileLock(os.fsdecode(path))) as lock:
        if default is not None and _is_missing_or_empty(path):
            filter_ = default.copy()
        else:
            filter_ = load(path, key_type=key_type, error_rate=error_rate)
        yield filter_
        filter_._save(lock)


def _is_missing_or_empty(path: Path) -> bool:
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return True
    return stat.S_ISREG(status.st_mode) and status.st_size == 0
