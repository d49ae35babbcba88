"""Gets collections into a form that the extension reads: a flat array, Arrow, or an iterable."""

import functools
import importlib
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
Ask: TypeAlias = Callable[[Any, bytearray], None]  # Appends one byte for each row.


def readable(keys: Any) -> tuple[Any, Answers | None]:
    """The keys to read and, if nulls had to be left out, which rows they came from."""
    kind: type = type(keys)
    if kind is list or (kind is np.ndarray and keys.ndim == 1):
        return keys, None
    if isinstance(keys, np.ndarray | np.generic):
        return _from_numpy(keys)
    # The keys' class says which library to import. sys.modules would also show one that another
    # thread is still importing.
    libraries = _libraries_of(kind)
    if "pandas" in libraries:
        return _from_pandas(keys)
    if "polars" in libraries:
        return _from_polars(keys), None
    return keys, None


@functools.lru_cache
def _libraries_of(kind: type) -> set[str]:
    return {str(base.__module__).partition(".")[0] for base in kind.__mro__}


def _from_numpy(array: NDArray[Any] | np.generic) -> tuple[Any, Answers | None]:
    if array.ndim == 0:
        raise TypeError(
            f"expected many keys, not one {array.dtype}. Use add(key) or `key in f`, or put it in "
            "a list"
        )
    values = np.asarray(array).reshape(-1)
    if type(array) is np.ndarray or not np.ma.is_masked(array):
        return values, None
    present = ~np.ma.getmaskarray(array).reshape(-1)
    return values[present], present


def _from_pandas(keys: Any) -> tuple[Any, Answers | None]:
    pandas = importlib.import_module("pandas")
    if isinstance(keys, pandas.DataFrame):
        raise TypeError("expected one column, not a DataFrame. Pass df['name']")
    if not isinstance(keys, pandas.Series | pandas.Index | pandas.api.extensions.ExtensionArray):
        return keys, None
    column = pandas.Series(keys, dtype=keys.dtype, copy=False)
    # pandas exports Arrow by way of pyarrow, which may be absent and copies what NumPy holds.
    values = column.dtype.categories if column.dtype == "category" else column
    if isinstance(values.array, pandas.arrays.ArrowExtensionArray):
        return column, None
    present = column.notna().to_numpy()
    if present.all():
        present = None
    else:
        column = column[present]
    # Another library's dtype may give NumPy its storage, and not the values that a user sees.
    is_known = type(values.dtype).__module__.partition(".")[0] in ("numpy", "pandas")
    return column.to_numpy() if is_known else list(column), present


def _from_polars(keys: Any) -> Any:
    polars = importlib.import_module("polars")
    holds_objects = isinstance(keys, polars.Series) and keys.dtype == polars.Object
    return keys.to_list() if holds_objects else keys  # As Arrow, they would be addresses.


def answers_for(keys: Keys, ask: Ask) -> Answers:
    """Has `ask` answer for the keys, and gives the result their shape."""
    values, present = readable(keys)
    answers = bytearray()
    ask(values, answers)
    if values is keys:
        return np.frombuffer(answers, np.bool_)
    return _shaped(_for_rows(answers, present, False), keys)


def answers_for_change(keys: Keys, change: Ask, *, for_null: bool) -> Answers:
    """The same for a call that changes the filter, whose answers cannot be asked for again."""
    answers, present = bytearray(), None
    try:
        values, present = readable(keys)
        change(values, answers)
        if values is keys:
            return np.frombuffer(answers, np.bool_)
        return _shaped(_for_rows(answers, present, for_null), keys)
    except BaseException as failure:
        vars(failure)["answers"] = _for_rows(answers, present, for_null)
        raise


def _for_rows(given: bytearray, present: Answers | None, for_null: bool) -> Answers:
    """Puts back the nulls that `readable` left out, up to the first key without an answer."""
    answers = np.frombuffer(given, np.bool_)
    if present is None:
        return answers
    if len(answers) < np.count_nonzero(present):
        present = present[: np.flatnonzero(present)[len(answers)]]
    rows = np.full(len(present), for_null)
    rows[present] = answers
    return rows


def _shaped(answers: Answers, keys: Keys) -> Answers:
    if isinstance(keys, np.ndarray) and keys.ndim > 1:
        return answers.reshape(keys.shape)
    return answers
