"""Hands our files to Guava, Spark and DCSO's tool, and asks others' files in turn.

MAYBESET_BIN names the tool under test.
"""

import datetime
import decimal
import functools
import os
import random
import struct
import subprocess
import uuid
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pyspark
import pytest
from pyspark.sql import SparkSession

MEMBERS = 5000
GUAVA_JAR = "/usr/share/java/guava.jar"
SPARK_JARS = Path(pyspark.__file__).parent / "jars"


def run(*command, keys=()):
    text = "".join(f"{key}\n" for key in keys)
    return subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=False)


def lines_from(*command, keys=()):
    done = run(*command, keys=keys)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def maybeset(*arguments, keys=()):
    return lines_from(os.environ["MAYBESET_BIN"], *arguments, keys=keys)


@functools.cache
def keys_of(key_type):
    """Members first, then four times as many absent keys."""
    source = random.Random(1)
    make = {
        "integer": lambda: source.randrange(-(2**63), 2**63),
        "int32": lambda: source.randrange(-(2**31), 2**31),
        "hex": lambda: source.randbytes(source.randrange(4, 40)).hex(),
    }.get(key_type, lambda: "".join(source.choices("abcxyz019é€😀", k=source.randrange(6, 40))))
    return [str(make()) for _ in range(5 * MEMBERS)]


def build(path, file_format, key_type):
    """Builds from half the members and adds the rest, so that both commands are tested."""
    members = keys_of(key_type)[:MEMBERS]
    typed = ("--key-type", key_type)
    maybeset(
        "build", "-o", path, "--format", file_format, f"-n{MEMBERS}", *typed, keys=members[::2]
    )
    maybeset("add", path, *typed, keys=members[1::2])


def assert_agrees(found, path, key_type):
    keys = keys_of(key_type)
    assert found[:MEMBERS] == keys[:MEMBERS]
    assert len(found) - MEMBERS < 0.0125 * 4 * MEMBERS
    assert found == maybeset("check", path, "--key-type", key_type, keys=keys)


def test_guava_and_spark_find_every_key(tmp_path):
    cases = {}
    for file_format, key_types in [
        ("guava", ["text", "integer", "int32", "utf16", "hex"]),
        ("spark", ["text", "integer", "hex"]),
    ]:
        for key_type in key_types:
            path = tmp_path / f"{file_format}-{key_type}"
            build(path, file_format, key_type)
            cases[path] = file_format, key_type
    # Small files are never built with Guava's strategy 0 or Spark's version 2, only added to.
    words = 800
    for file_format, header in [
        ("guava", struct.pack(">BBi", 0, 7, words)),
        ("spark", struct.pack(">iiii", 2, 7, -42, words)),
    ]:
        path = tmp_path / f"{file_format}-other"
        path.write_bytes(header + bytes(8 * words))
        maybeset("add", path, "--key-type", "text", keys=keys_of("text")[:MEMBERS])
        cases[path] = file_format, "text"

    jobs = []
    for path, (file_format, key_type) in cases.items():
        path.with_suffix(".keys").write_text("\n".join(keys_of(key_type)), encoding="utf-8")
        jobs += [file_format, key_type, path, path.with_suffix(".keys"), path.with_suffix(".found")]
    jars = ":".join(map(str, [GUAVA_JAR, *SPARK_JARS.glob("spark-sketch*.jar")]))
    lines_from("java", "-cp", jars, Path(__file__).with_name("RealTool.java"), *jobs)
    for path, (_, key_type) in cases.items():
        found = path.with_suffix(".found").read_text(encoding="utf-8").splitlines()
        assert_agrees(found, path, key_type)


def test_dcso_finds_every_key(tmp_path):
    path = tmp_path / "ours.bloom"
    build(path, "dcso", "text")
    assert_agrees(lines_from("bloom", "check", path, keys=keys_of("text")), path, "text")


def test_dcso_reads_its_gzip_file_after_we_add_to_it(tmp_path):
    path = tmp_path / "theirs.bloom.gz"
    members = keys_of("text")[:MEMBERS]
    lines_from("bloom", "--gzip", "create", "-n", str(MEMBERS), path, keys=members[::2])
    lines_from("bloom", "--gzip", "set-data", path, keys=["a note"])
    maybeset("add", path, keys=members[1::2])
    assert_agrees(lines_from("bloom", "--gzip", "check", path, keys=keys_of("text")), path, "text")
    assert lines_from("bloom", "--gzip", "get-data", path) == ["a note"]


@pytest.mark.parametrize("key_type", ["text", "integer", "int32"])
def test_our_parquet_filter_is_the_one_that_arrow_writes(tmp_path, key_type):
    bare, data = tmp_path / "bare.bin", tmp_path / "data.parquet"
    build(bare, "parquet", key_type)
    arrow_type = {"text": pa.string(), "integer": pa.int64(), "int32": pa.int32()}[key_type]
    column = pa.array(keys_of(key_type)[:MEMBERS]).cast(arrow_type)
    options = {"c": {"ndv": MEMBERS, "fpp": 0.01}}
    pq.write_table(pa.table({"c": column}), data, bloom_filter_options=options)
    assert bare.read_bytes() in data.read_bytes()


def decimals(digits):
    return [decimal.Decimal(f"{(i - 100) * (10**digits // 101)}e-2") for i in range(200)]


COLUMNS = {
    "string": (pa.string(), [f"clé {i}" for i in range(200)]),
    "int8": (pa.int8(), range(-128, 72)),
    "int16": (pa.int16(), range(-32768, -32568)),
    "uint8": (pa.uint8(), range(56, 256)),
    "uint16": (pa.uint16(), range(65336, 65536)),
    "uint32": (pa.uint32(), range(2**32 - 200, 2**32)),
    "uint64": (pa.uint64(), range(2**64 - 200, 2**64)),
    "float": (pa.float32(), [i / 10 for i in range(200)]),
    "double": (pa.float64(), [-i / 7 for i in range(200)]),
    "date": (pa.date32(), [datetime.date.fromordinal(1 + 18000 * i) for i in range(200)]),
    "decimal(9,2)": (pa.decimal128(9, 2), decimals(9)),
    "decimal(18,2)": (pa.decimal128(18, 2), decimals(18)),
    "decimal(38,2)": (pa.decimal128(38, 2), decimals(38)),
    "uuid": (pa.uuid(), [uuid.uuid5(uuid.NAMESPACE_OID, str(i)) for i in range(200)]),
}


@pytest.mark.parametrize("writer", ["arrow", "arrow with integer decimals", "duckdb"])
def test_each_column_type_finds_its_values_and_few_others(tmp_path, writer):
    path = tmp_path / "data.parquet"
    # Repeated, because DuckDB writes filters only for columns that have a dictionary.
    table = pa.table(
        {name: pa.array([*values[::2]] * 50, kind) for name, (kind, values) in COLUMNS.items()}
    )
    if writer == "duckdb":
        duckdb.from_arrow(table).write_parquet(str(path))
    else:
        options = {name: {"ndv": 100, "fpp": 0.01} for name in COLUMNS}
        as_integers = writer != "arrow"
        pq.write_table(
            table, path, bloom_filter_options=options, store_decimal_as_integer=as_integers
        )
    before = path.read_bytes()
    for name, (_, values) in COLUMNS.items():
        found = set(maybeset("check", path, "--parquet-column", name, keys=values))
        assert found >= set(map(str, values[::2])), name
        has_filter = (writer, name) != ("duckdb", "decimal(38,2)")
        assert len(found) < 110 or not has_filter, name
    assert run(os.environ["MAYBESET_BIN"], "add", path, keys=["a"]).returncode == 2
    assert run(os.environ["MAYBESET_BIN"], "build", "-o", path, keys=["a"]).returncode == 2
    assert path.read_bytes() == before


def test_nested_columns_are_named_by_their_path(tmp_path):
    path = tmp_path / "data.parquet"
    table = pa.table({"user": [{"id": 7, "tags": ["9", "x"]}], "id": [8]})
    values = {"user.id": "7", "user.tags.list.element": "9", "id": "8"}
    pq.write_table(table, path, bloom_filter_options={name: {"ndv": 100} for name in values})
    for name, value in values.items():
        assert maybeset("check", path, "--parquet-column", name, keys=[7, 8, 9]) == [value]


@pytest.fixture(scope="module")
def spark():
    os.environ["SPARK_LOCAL_IP"] = os.environ["SPARK_LOCAL_HOSTNAME"] = "127.0.0.1"
    settings = {"spark.master": "local[1]", "spark.ui.enabled": False}
    with SparkSession.builder.config(map=settings).getOrCreate() as session:
        yield session


@pytest.mark.parametrize("calendar", ["LEGACY", "CORRECTED"])
def test_old_dates_are_found_in_either_of_sparks_calendars(spark, tmp_path, calendar):
    # The calendars part at the end of February in some centuries, and meet in October 1582.
    days = ["01-01", "02-28", "03-01", "10-04", "10-09", "12-31"]
    years = [1, 1582, *range(100, 1800, 100)]
    dates = [f"{year:04}-{day}" for year in years for day in days]
    spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", calendar)
    texts = spark.sql(f"select explode(split('{' '.join(dates)}', ' ')) as text")
    rows = texts.selectExpr("date(text) as day")
    options = {"parquet.bloom.filter.enabled": True, "parquet.enable.dictionary": False}
    rows.coalesce(1).write.options(**options).parquet(str(tmp_path / "dates"))
    (path,) = (tmp_path / "dates").glob("*.parquet")
    absent = [f"{year:04}-06-15" for year in years]
    assert maybeset("check", path, "--parquet-column", "day", keys=dates + absent) == dates
