"""Gets collections into a form that the extension reads: a flat array, Arrow, or an iterable."""

import sys
from collections.abc import Callable, Iterable
from typing import Any, Protocol, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray


class ArrowArray(Protocol):
    def __arrow_c_array__(self, requested_schema: Any = None) -> Any: ...


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Key: TypeAlias = str | bytes | bytearray | memoryview | SupportsIndex | None
Keys: TypeAlias = Iterable[Key] | ArrowArray | ArrowStream
Answers: TypeAlias = NDArray[np.bool_]


def readable(keys: Any) -> tuple[Any, Answers | None]:
    """The keys to read and, if nulls had to be left out, which rows they came from."""
    kind = type(keys)
    if kind is list or (kind is np.ndarray and keys.ndim == 1):
        return keys, None
    if isinstance(keys, np.ndarray):
        return _from_numpy(keys)
    # Whoever passes a column has imported its library already.
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if pandas and isinstance(keys, pandas.DataFrame):
        raise TypeError("expected one column, not a DataFrame. Pass df['name']")
    if pandas and isinstance(
        keys, (pandas.Series, pandas.Index, pandas.api.extensions.ExtensionArray)
    ):
        return _from_pandas(pandas, pandas.Series(keys, dtype=keys.dtype, copy=False))
    if polars and isinstance(keys, polars.Series) and keys.dtype == polars.Object:
        return keys.to_list(), None  # As Arrow, it would be the objects' addresses.
    return keys, None


def _from_numpy(array: NDArray[Any]) -> tuple[Any, Answers | None]:
    if array.ndim == 0:
        raise TypeError("expected many keys, not a 0-dimensional array. Use add(key) or `key in f`")
    values = np.asarray(array).reshape(-1)
    if not np.ma.is_masked(array):
        return values, None
    present = ~np.ma.getmaskarray(array).reshape(-1)
    return values[present], present


def _from_pandas(pandas: Any, column: Any) -> tuple[Any, Answers | None]:
    # pandas exports Arrow by way of pyarrow, which may be absent and copies what NumPy holds.
    values = column.dtype.categories if column.dtype == "category" else column
    if isinstance(values.array, pandas.arrays.ArrowExtensionArray):
        return column, None
    present = column.notna().to_numpy()
    if present.all():
        return column.to_numpy(), None
    return column[present].to_numpy(), present


def answers_for(keys: Keys, ask: Callable[[Any], bytearray]) -> Answers:
    """Has `ask` answer for the keys, and gives the result their shape."""
    values, present = readable(keys)
    answers = np.frombuffer(ask(values), np.bool_)
    if present is not None:
        rows = np.zeros(len(present), np.bool_)
        rows[present] = answers
        answers = rows
    if values is not keys and isinstance(keys, np.ndarray):
        return answers.reshape(keys.shape)
    return answers
