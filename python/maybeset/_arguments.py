"""Checks arguments, so that a mistake is named in the user's own terms."""

import numbers
import operator
import os
from typing import TypeAlias

from maybeset._core import KeyKind

KeyType: TypeAlias = str | type[str] | type[bytes] | type[int] | None
Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]

DEFAULT_ERROR_RATE = 0.01

_NAMES: dict[KeyType, str] = {None: "", str: "text", bytes: "text", int: "integer"}
_KINDS = {
    "": KeyKind.UNSET,
    "text": KeyKind.TEXT,
    "text-ignoring-case": KeyKind.TEXT_IGNORING_CASE,
    "integer": KeyKind.INTEGER,
}


def key_type_name(key_type: KeyType) -> str:
    """The core's name for a key type, or "" for none."""
    return _NAMES.get(key_type, str(key_type))


def key_kind(key_type: KeyType) -> KeyKind:
    kind = _KINDS.get(key_type_name(key_type))
    if kind is None:
        raise ValueError(f"key_type is 'text', 'text-ignoring-case' or 'integer', not {key_type!r}")
    return kind


def number(name: str, value: float) -> float:
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} is a number, not {type(value).__name__}")
    return float(value)


def unsigned(name: str, value: int) -> int:
    if not 0 <= operator.index(value) < 2**64:
        raise ValueError(f"{name} is from 0 to 2**64 - 1, not {value}")
    return int(value)


def hashing(key_type: KeyType, seed: int) -> tuple[KeyKind, int]:
    return key_kind(key_type), unsigned("seed", seed)


def sizing(capacity: float, error_rate: float) -> tuple[float, float]:
    keys = number("the number of keys", capacity)
    if 0 < keys < 1:
        raise ValueError(
            f"the number of keys is a whole number, not {keys}. Write error_rate={keys}"
        )
    return keys, number("error_rate", error_rate)


def thread_limit(threads: int | None) -> int:
    """For the extension, where 0 means all cores."""
    if threads is None:
        return 0
    if operator.index(threads) < 1:
        raise ValueError(f"threads is at least 1, or None for all cores, not {threads}")
    return min(int(threads), 1 << 16)
