"""Builds a filter across a Spark cluster, and asks one from a DataFrame.

A filter travels between tasks as its file, cut into small rows, so no limit on the size of a row or
a message applies to it.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import itertools
import math
import os
import re
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import ArrayLike

try:
    import pyarrow as pa
    from pyspark import SparkFiles, TaskContext
    from pyspark.sql import Column, DataFrame, SparkSession, functions, types
    from pyspark.sql.pandas.functions import arrow_udf
except ImportError as missing:
    raise ImportError(
        "maybeset.spark needs PySpark 4.1 or later and pyarrow: pip install 'maybeset[spark]'"
    ) from missing

from maybeset import BloomFilter, Filter, FilterFullError, _core, load
from maybeset._arguments import DEFAULT_ERROR_RATE, KeyType, key_kind, key_type_name

__all__ = ["build", "may_contain"]

_BATCH_ROWS = 1 << 16
_PIECE_BYTES = 1 << 12  # So an Arrow batch of pieces has at most 256 MB.
_BATCH_BYTES = 1 << 22  # Of the batches that we make ourselves.
_RESULT_BYTES = 1 << 28  # The most that one job sends the driver; Spark's default limit is 1 GB.
_FAN_IN = 4  # Filters that one task, or the driver, merges.

_PIECES = "part int, start long, bytes binary"
_OVERFULL = -1  # As `start`: the keys did not fit, and no filter follows.

_INTEGER_BATCHES = {
    "spark.sql.execution.arrow.maxRecordsPerBatch": str(_BATCH_ROWS),
    "spark.sql.execution.arrow.maxBytesPerBatch": str(2**31 - 1),  # Spark's value for "no limit".
}

# Spark finds values of these types equal that differ in their bytes: char pads them with spaces.
_LOOSE_TEXT = r"^char\(| collate (?!UTF8_BINARY$)"
_DECLARED_TYPE = "__CHAR_VARCHAR_TYPE_STRING"
_LOOSE_TEXT_WAY_OUT = (
    ", whose values can be equal in Spark and differ in their bytes, so a filter would lose rows. "
    "On both the build and the ask side, bring them to one form, as with rtrim(column) for char or "
    "collate(lower(column), 'UTF8_BINARY') for UTF8_LCASE"
)

_shipping = threading.Lock()


@dataclass(frozen=True)
class _Shape:
    """What all the partial filters of one build have in common."""

    capacity: float
    error_rate: float
    key_type: str
    seed: int

    def empty(self) -> BloomFilter:
        return BloomFilter(self.capacity, self.error_rate, key_type=self.key_type, seed=self.seed)


def build(
    df: DataFrame,
    column: str | Column,
    error_rate: float = DEFAULT_ERROR_RATE,
    *,
    capacity: float | None = None,
    key_type: KeyType = None,
    seed: int = 0,
    partials: int | None = None,
) -> BloomFilter:
    """A filter of the values in an integer, string or binary column. Nulls are skipped.

    Args:
        error_rate: Holds for the result, whatever the capacity.
        capacity: The distinct keys expected. If it is missing or proves too small, a pass over the
            column counts them, and the result has that capacity instead.
        key_type: "text-ignoring-case" to fold ASCII letters; otherwise the column's type decides.
        seed: Changes every hash.
        partials: The most tasks that read the column, each into a whole filter of its own. The
            default is one for each core that the cluster has, or may get by dynamic allocation.
    """
    keys = df.select(column)
    shape = _Shape(capacity or 0, error_rate, _key_type_of(keys, key_type), seed)
    shape.empty()  # Bad arguments fail here, before any job.
    if partials is None:
        partials = _cores_to_expect(df.sparkSession)
    if partials < 1:
        raise ValueError(f"partials is at least 1, not {partials}")
    keys = keys.toDF("key").coalesce(partials)

    with _quick_batches(keys):
        if capacity is not None:
            with contextlib.suppress(FilterFullError):
                return _build(keys, shape, partials)
        shape = replace(shape, capacity=_count_distinct(keys, shape.key_type))
        # More can arrive between the passes, or the column is not deterministic.
        with contextlib.suppress(FilterFullError):
            return _build(keys, shape, partials)
        return _build(keys, replace(shape, capacity=2 * shape.capacity + 100), partials)


def may_contain(f: Filter, column: str | Column) -> Column:
    """A boolean column: False where the value is null or certainly not in the filter.

    The filter, as it is now, goes to each executor once. Its Python workers map that one copy.
    """
    name = _ship(f)
    key_type, parquet_column, _ = f._opening

    def maybeset_may_contain(keys: pa.Array) -> pa.Array:
        shipped = _open_shipped(SparkFiles.get(name), key_type, parquet_column)
        return pa.array(shipped.contains_many(keys, threads=1))

    # PySpark's stubs demand a third argument, which it warns about.
    udf = arrow_udf(maybeset_may_contain, "boolean")  # type: ignore[call-overload]
    keys = functions.col(column) if isinstance(column, str) else column
    # Only Spark knows the column's type. Its optimizer keeps either the error or the question.
    type_name = functions.typeof(keys)
    refusal = functions.concat(
        functions.lit("maybeset: the column is "), type_name, functions.lit(_LOOSE_TEXT_WAY_OUT)
    )
    checked = functions.when(type_name.rlike(_LOOSE_TEXT), functions.raise_error(refusal))
    return checked.otherwise(udf(keys)).alias("may_contain")


def _cores_to_expect(session: SparkSession) -> int:
    """Under dynamic allocation, the default parallelism counts only the executors that run now."""
    now = session.sparkContext.defaultParallelism
    setting = session.sparkContext.getConf().get
    if str(setting("spark.dynamicAllocation.enabled")).lower() != "true":
        return now
    most = int(session.conf.get("spark.sql.shuffle.partitions") or now)
    if executors := setting("spark.dynamicAllocation.maxExecutors"):
        most = min(most, int(executors) * int(setting("spark.executor.cores") or 1))
    return max(now, most)


def _key_type_of(keys: DataFrame, wanted: KeyType) -> str:
    if len(keys.schema) != 1:
        raise ValueError(f"expected one column, not {keys.columns}")
    field = keys.schema[0]
    # A table's char column has the type string, and a note of what it was.
    for type_name in field.dataType.simpleString(), field.metadata.get(_DECLARED_TYPE, ""):
        if re.search(_LOOSE_TEXT, type_name):
            raise TypeError(f"column {field.name!r} is {type_name}{_LOOSE_TEXT_WAY_OUT}")
    if isinstance(field.dataType, types.IntegralType):
        allowed = ["integer"]
    elif isinstance(field.dataType, types.StringType | types.VarcharType | types.BinaryType):
        allowed = ["text", "text-ignoring-case"]
    else:
        allowed = []
    name = key_type_name(wanted)
    if not allowed or name not in ["", *allowed]:
        raise TypeError(
            f"column {field.name!r} is {field.dataType.simpleString()}, and keys are "
            f"{name or 'integers, strings or binary'}. Cast it: col({field.name!r}).cast(...)"
        )
    return name or allowed[0]


@contextlib.contextmanager
def _quick_batches(keys: DataFrame) -> Iterator[None]:
    """Halves the time that Spark takes to hand integers to Python.

    By default it measures an Arrow batch after every row, which rows of one size do not need. The
    settings hold for this thread's jobs only. They are left alone if the user has chosen them, or
    if the plan has Python steps of the user's, whose rows may be large.
    """
    session = keys.sparkSession
    applies = (
        isinstance(keys.schema[0].dataType, types.IntegralType)
        and all(session.conf.get(name, None) is None for name in _INTEGER_BATCHES)
        and not re.search("Python|Pandas|Arrow", keys._jdf.queryExecution().sparkPlan().toString())
    )
    context = session.sparkContext
    with contextlib.ExitStack() as undo:
        for name, value in _INTEGER_BATCHES.items() if applies else ():
            before: Any = context.getLocalProperty(name)  # None removes it.
            undo.callback(context.setLocalProperty, name, before)
            context.setLocalProperty(name, value)
        yield


def _count_distinct(keys: DataFrame, key_type: str) -> int:
    def count(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        counter = _core.DistinctCounter(key_kind(key_type))
        for batch in batches:
            counter.update(batch.column(0), 1)
        yield pa.record_batch({"counter": [counter.to_bytes()]})

    total = _core.DistinctCounter(key_kind(key_type))
    for row in keys.mapInArrow(count, "counter binary").collect():
        total.merge(bytes(row.counter))
    return total.capacity()


def _build(keys: DataFrame, shape: _Shape, parts: int) -> BloomFilter:
    """Raises FilterFullError if the keys do not fit the shape."""
    size = shape.empty().size_in_bytes
    pieces = keys.mapInArrow(functools.partial(_task, _insert, shape), _PIECES)
    while parts > _FAN_IN or (parts > 1 and parts * size > _RESULT_BYTES):
        parts = math.ceil(parts / _FAN_IN)
        groups = pieces.repartitionById(parts, "part")
        pieces = groups.mapInArrow(functools.partial(_task, _merge_batches, shape), _PIECES)

    if size <= _RESULT_BYTES:
        return _merge_batches(shape, pieces.toArrow().to_batches())
    return _merge(shape, _fetch_in_shares(pieces, size))


def _fetch_in_shares(pieces: DataFrame, size: int) -> Iterator[tuple[int, int, bytes]]:
    """One job for each share. toLocalIterator would keep them all in the driver's heap."""
    share = _RESULT_BYTES // 4
    count = size // share + 1
    shares = pieces.repartitionById(count, (pieces["start"] / share).cast("int")).rdd
    for index in range(count):
        yield from shares.context.runJob(
            shares, lambda rows: ((row.part, row.start, row.bytes) for row in rows), [index]
        )


def _task(
    make: Callable[[_Shape, Iterable[pa.RecordBatch]], BloomFilter],
    shape: _Shape,
    batches: Iterator[pa.RecordBatch],
) -> Iterator[pa.RecordBatch]:
    """Makes one filter of a task's input, and sends it on in pieces."""
    first = next(batches, None)
    context = TaskContext.get()
    if first is None or context is None:
        return
    try:
        file = make(shape, itertools.chain([first], batches))._file_bytes()
    except FilterFullError:
        # If it were raised, Spark would try the task again and then fail the job.
        yield _piece_batch(context.partitionId(), [_OVERFULL], pa.array([b""]))
        return
    for first_byte in range(0, len(file), _BATCH_BYTES):
        data = file[first_byte : first_byte + _BATCH_BYTES]
        starts = np.arange(0, len(data), _PIECE_BYTES)
        offsets = np.append(starts, len(data)).astype(np.int32)
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
        pieces = pa.Array.from_buffers(pa.binary(), len(starts), buffers)
        yield _piece_batch(context.partitionId(), first_byte + starts, pieces)


def _piece_batch(part: int, starts: ArrayLike, pieces: pa.Array) -> pa.RecordBatch:
    parts = np.full(len(pieces), part, np.int32)
    return pa.record_batch({"part": parts, "start": starts, "bytes": pieces})


def _insert(shape: _Shape, batches: Iterable[pa.RecordBatch]) -> BloomFilter:
    partial = shape.empty()
    size = partial.size_in_bytes
    for batch in batches:
        partial.update(batch.column(0), threads=1)
        if partial.size_in_bytes != size:
            raise FilterFullError("a partial filter has grown, and so cannot be merged")
    return partial


def _merge_batches(shape: _Shape, batches: Iterable[pa.RecordBatch]) -> BloomFilter:
    return _merge(shape, (run for batch in batches if len(batch) for run in _runs(batch)))


def _runs(batch: pa.RecordBatch) -> Iterator[tuple[int, int, bytes]]:
    """The batch's pieces, with neighbours joined: one write for each would be slow."""
    parts, starts = batch["part"].to_numpy(), batch["start"].to_numpy()
    pieces = batch["bytes"].cast(pa.large_binary())
    _, offset_buffer, data = pieces.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64)[pieces.offset :][: len(batch) + 1]
    breaks = np.flatnonzero((np.diff(parts) != 0) | (np.diff(starts - offsets[:-1]) != 0)) + 1
    for first, end in itertools.pairwise([0, *breaks, len(batch)]):
        yield int(parts[first]), int(starts[first]), data[int(offsets[first]) : int(offsets[end])]


def _merge(shape: _Shape, pieces: Iterable[tuple[int, int, bytes]]) -> BloomFilter:
    """Pieces come in any order, so each filter is put together on disk. Its checksums then show
    that it is whole."""
    union = shape.empty()
    with tempfile.TemporaryDirectory(dir=SparkFiles.getRootDirectory()) as folder:
        with contextlib.ExitStack() as opened:
            files: dict[int, BinaryIO] = {}
            for part, start, data in pieces:
                if start == _OVERFULL:
                    raise FilterFullError("the column has more distinct keys than were counted")
                if part not in files:
                    files[part] = opened.enter_context(Path(folder, str(part)).open("wb"))
                files[part].seek(start)
                files[part].write(data)
        for file in files.values():
            union |= load(file.name, mmap=True)
    return union


def _ship(f: Filter) -> str:
    """Adds the filter's file to the Spark application, unless it is there, and returns its name."""
    session = SparkSession.active()
    file = f._file_to_reopen()
    name = f"maybeset-{hashlib.sha256(file).hexdigest()}"
    with _shipping:
        if not os.path.exists(SparkFiles.get(name)):
            # Spark serves the file from here, and removes the folder when the application ends.
            source = Path(tempfile.mkdtemp(dir=SparkFiles.getRootDirectory()), name)
            source.write_bytes(file)
            session.sparkContext.addFile(str(source))
    return name


@functools.lru_cache(maxsize=8)
def _open_shipped(path: str, key_type: str, parquet_column: str) -> Filter:
    """Workers outlive tasks, and so verify the file once."""
    return load(path, mmap=True, key_type=key_type, parquet_column=parquet_column)
