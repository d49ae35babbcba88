"""What it takes to open a filter's file, here or in another process."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from maybeset import _core
from maybeset._arguments import KeyType, key_type_name, number


class Opening(NamedTuple):
    """What the file itself does not say. Empty and 0 leave the choice to the file.

    Pickles store the fields in this order.
    """

    key_type: str = ""
    parquet_column: str = ""
    error_rate: float = 0

    @classmethod
    def of(cls, key_type: KeyType, parquet_column: str | None, error_rate: float | None) -> Opening:
        if error_rate == 0:
            raise ValueError("error_rate is from 1e-15 to 0.5, or None for the file's own")
        rate = 0 if error_rate is None else number("error_rate", error_rate)
        return cls(key_type_name(key_type), parquet_column or "", rate)

    def open_bytes(self, data: bytes | bytearray | memoryview) -> _core.Contents:
        return _core.open_bytes(np.frombuffer(data, np.uint8), *self)
