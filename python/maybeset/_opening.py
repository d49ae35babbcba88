"""What it takes to open a filter's file, here or in another process."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from maybeset import _core
from maybeset._arguments import KeyType, key_type_name, number


@dataclass(frozen=True)
class Opening:
    """What the file itself does not say. Empty and 0 leave the choice to the file."""

    key_type: str = ""
    parquet_column: str = ""
    error_rate: float = 0
    data_file: _core.File | None = None  # A Parquet column's filter has no file of its own.

    @classmethod
    def of(cls, key_type: KeyType, parquet_column: str | None, error_rate: float | None) -> Opening:
        if error_rate == 0:
            raise ValueError("error_rate is from 1e-15 to 0.5, or None for the file's own")
        rate = 0 if error_rate is None else number("error_rate", error_rate)
        return cls(key_type_name(key_type), parquet_column or "", rate)

    def options(self) -> tuple[str, str, float]:
        return self.key_type, self.parquet_column, self.error_rate

    def open_file(self, file: _core.File, mmap: bool = False) -> tuple[_core.Contents, Opening]:
        """The filter, and how to open it again."""
        contents = _core.open_file(file, *self.options(), mmap)
        return contents, replace(self, data_file=file) if self.parquet_column else self

    def open_bytes(self, data: bytes | bytearray | memoryview) -> tuple[_core.Contents, Opening]:
        view = np.frombuffer(data, np.uint8)
        if self.parquet_column:
            return self.open_file(_core.File(view))
        return _core.open_bytes(view, self.key_type, self.error_rate), self
