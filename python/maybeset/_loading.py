"""Opens files of every type and format."""

import contextlib
import io
import os
from collections.abc import Iterator
from typing import IO

import numpy as np

from maybeset import _core
from maybeset._arguments import KeyType, Path, key_type_name
from maybeset._classic import ClassicFilter
from maybeset._filter import Filter
from maybeset._types import BloomFilter, CountingFilter, ForeignFilter, WindowFilter

_CLASSES: dict[str | None, type[Filter]] = {
    "filter": BloomFilter,
    "classic": ClassicFilter,
    "counting": CountingFilter,
    "window": WindowFilter,
    None: ForeignFilter,
}


def _wrap(contents: _core.Contents) -> Filter:
    return _CLASSES.get(contents.type, Filter)._of(contents)


def load(
    file: Path | IO[bytes],
    *,
    mmap: bool = False,
    key_type: KeyType = None,
    parquet_column: str | None = None,
) -> Filter:
    """Open a filter of any type, in our format or Parquet's, Guava's, Spark's or DCSO's.

    Args:
        file: A path, or a binary file object, which is read to its end.
        mmap: Use the file in place, read-only, so that processes share one copy. It opens at once
            and is verified as it is read, so a lookup may raise DamagedFilterError.
        key_type: Needed for formats that do not record it. If given, it must agree with the file.
        parquet_column: The column whose filters are asked, if this is a Parquet data file.
    """
    if isinstance(file, str | bytes | os.PathLike):
        if isinstance(file, bytes) and b"\0" in file:
            raise TypeError(
                "load takes a path or a file object. For bytes, use maybeset.from_bytes"
            )
        options = key_type_name(key_type), parquet_column or "", bool(mmap)
        return _wrap(_core.open_path(os.fsdecode(file), *options))
    if isinstance(file, io.TextIOBase) or not hasattr(file, "read"):
        raise TypeError(f"expected a path or a file opened with 'rb', not {type(file).__name__}")
    if mmap:
        raise ValueError("mmap=True needs a path, not a file object")
    return from_bytes(file.read(), key_type=key_type, parquet_column=parquet_column)


def from_bytes(
    data: bytes | bytearray | memoryview,
    *,
    key_type: KeyType = None,
    parquet_column: str | None = None,
) -> Filter:
    """`load` for a file that is in memory."""
    view = np.frombuffer(data, np.uint8)
    return _wrap(_core.open_bytes(view, key_type_name(key_type), parquet_column or ""))


@contextlib.contextmanager
def updating(
    path: Path, *, default: Filter | None = None, key_type: KeyType = None
) -> Iterator[Filter]:
    """Load a filter, and save it when the block ends, while other writers of the file wait.

    If the block raises, the file stays as it was. If there is no file yet, the block gets a copy
    of `default`. `key_type` is as for `load`.
    """
    with contextlib.closing(_core.FileLock(os.fsdecode(path))) as lock:
        try:
            filter_ = load(path, key_type=key_type)
        except FileNotFoundError:
            if default is None:
                raise
            filter_ = default.copy()
        yield filter_
        filter_._save(lock)
