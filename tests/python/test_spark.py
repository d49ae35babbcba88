import os

import maybeset
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from maybeset import BloomFilter

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:PySpark does not yet")]

MEGABYTE = 1 << 20


@pytest.fixture(scope="module")
def spark():
    import local_cluster
    import maybeset.spark  # noqa: F401

    limits = {"spark.driver.maxResultSize": "8m", "spark.rpc.message.maxSize": 2}
    with local_cluster.start(1024, limits) as session:
        yield session


def local(keys, like):
    f = BloomFilter(like.capacity, like.error_rate)
    f.update(keys)
    return f


def on_each_task(df, observe):
    return set(df.rdd.mapPartitions(lambda _: [observe()]).collect())


def test_the_cluster_has_two_executor_processes(spark):
    def executor():
        import os
        import time

        time.sleep(0.5)
        return os.getcwd()

    assert len(on_each_task(spark.range(4, numPartitions=4), executor)) == 2


def test_the_cluster_listens_on_loopback_only(spark):
    import psutil

    spark.range(2).rdd.count()
    hosts = {
        connection.laddr.ip
        for process in [psutil.Process(), *psutil.Process().children(recursive=True)]
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    }
    assert hosts
    assert hosts <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}


@pytest.mark.parametrize("partials", [None, 6])
def test_it_gives_the_bits_of_a_local_build(spark, partials):
    df = spark.range(200_000, numPartitions=6)
    f = maybeset.spark.build(df, "id", capacity=200_000, partials=partials)
    assert f.capacity == 200_000
    assert f == local(np.arange(200_000), f)


@pytest.mark.parametrize(
    ("capacity", "partials"),
    [(None, 2), (1000, 2), (60_000, 2), (30_000, 5)],
    ids=["none", "a partial grows", "the driver overfills", "a merge task overfills"],
)
def test_it_sizes_itself_when_the_capacity_is_missing_or_too_small(spark, capacity, partials):
    df = spark.range(200_000, numPartitions=partials).selectExpr("id div 2 as key")
    f = maybeset.spark.build(df, "key", 0.001, capacity=capacity, partials=partials)
    assert 100_000 <= f.capacity <= 105_000
    assert f.contains_many(np.arange(100_000)).all()
    assert f.contains_many(np.arange(100_000, 2_000_000)).mean() <= 0.001


def test_the_rate_holds_under_skew(spark):
    df = spark.range(300_000).selectExpr("id", "cast(if(id < 9, id % 3, 3) as int) as part")
    df = df.repartitionById(5, "part")
    f = maybeset.spark.build(df, "id", partials=5)
    assert f == local(np.arange(300_000), f)
    assert f.contains_many(-np.arange(1, 1_000_000)).mean() <= 0.01


def test_a_retried_task_changes_nothing(spark, tmp_path):
    def fail_once(batches):
        from pyspark import TaskContext

        for number, batch in enumerate(batches):
            yield batch
            task = TaskContext.get()
            if (task.partitionId(), task.attemptNumber(), number) == (0, 0, 3):
                (tmp_path / "failed").touch()
                raise OSError("the first attempt fails on purpose")

    df = spark.range(200_000, numPartitions=2).mapInArrow(fail_once, "id long")
    f = maybeset.spark.build(df, "id", capacity=200_000)
    assert (tmp_path / "failed").exists()
    assert f == local(np.arange(200_000), f)


def test_batch_settings_reach_neither_the_users_steps_nor_later_jobs(spark):
    def batch_sizes(batches):
        for batch in batches:
            assert len(batch) <= 10_000
            yield batch

    df = spark.range(50_000, numPartitions=1)
    assert 7 in maybeset.spark.build(df.mapInArrow(batch_sizes, "id long"), "id", capacity=50_000)
    maybeset.spark.build(df, "id", capacity=50_000)
    assert df.mapInArrow(batch_sizes, "id long").count() == 50_000


def test_a_filter_past_the_limits_on_results_and_messages_makes_the_round_trip(spark, monkeypatch):
    monkeypatch.setattr(maybeset.spark, "_RESULT_BYTES", 6 * MEGABYTE)
    df = spark.range(10_000, numPartitions=2)
    f = maybeset.spark.build(df, "id", capacity=10_000_000)
    assert f.size_in_bytes > 12e6
    assert f == local(np.arange(10_000), f)
    assert spark.range(20_000).where(maybeset.spark.may_contain(f, "id")).count() == 10_000


@pytest.mark.parametrize(
    ("kind", "members", "absent"),
    [
        ("long", [2**63 - 1, -(2**63)], 2**63 - 2),
        ("tinyint", [-7, 0], 7),
        ("string", ["", "naïve"], "naive"),
        ("binary", [b"\xff\0", b""], b"\xff"),
    ],
)
def test_each_column_type_with_nulls(spark, kind, members, absent):
    def frame(keys):
        return spark.createDataFrame([(key,) for key in keys], f"`the key` {kind}")

    f = maybeset.spark.build(frame([*members, None]), "the key", 1e-9, capacity=10)
    assert f == local(members, f)
    answers = frame([*members, None, absent]).select(maybeset.spark.may_contain(f, "the key"))
    assert [row[0] for row in answers.collect()] == [True, True, False, False]


def test_no_rows_give_an_empty_filter_of_the_columns_kind(spark):
    f = maybeset.spark.build(spark.range(0), "id")
    assert (f.key_type, f.estimated_count) == ("integer", 0)


def test_mistakes_are_refused_before_any_job(spark):
    df = spark.range(1).selectExpr("id", "id / 2 as half")
    with pytest.raises(TypeError, match=r"'half' is double.*cast"):
        maybeset.spark.build(df, "half")
    with pytest.raises(TypeError, match="bigint"):
        maybeset.spark.build(df, "id", key_type="text")
    with pytest.raises(ValueError, match="rate"):
        maybeset.spark.build(df, "id", 2)


@pytest.mark.parametrize("collation", ["UTF8_LCASE", "UNICODE", "UTF8_BINARY_RTRIM", "de_CI_AI"])
def test_a_collation_that_ignores_differences_is_refused(spark, collation):
    df = spark.sql(f"select 'Ann' collate {collation} as name")
    with pytest.raises(TypeError, match=collation):
        maybeset.spark.build(df, "name")
    with pytest.raises(Exception, match=f"{collation}, whose values"):
        df.where(maybeset.spark.may_contain(BloomFilter.from_keys(["ann"]), "name")).count()


def test_the_advised_form_of_a_collated_column_works(spark):
    from pyspark.sql.functions import collate, lower

    df = spark.sql("select col1 collate UTF8_LCASE as name from values 'Ann', 'ANN', 'Bob'")
    key = collate(lower("name"), "UTF8_BINARY")
    f = maybeset.spark.build(df.limit(1), key, 1e-9, capacity=10)
    assert df.where(maybeset.spark.may_contain(f, key)).count() == 2


@pytest.mark.parametrize("types_are_kept", [False, True])
def test_char_is_refused_and_varchar_is_text(spark, tmp_path, request, types_are_kept):
    setting = "spark.sql.preserveCharVarcharTypeInfo"
    spark.sql(f"create table t (c char(5), v varchar(5)) using parquet location '{tmp_path}'")
    request.addfinalizer(lambda: (spark.conf.unset(setting), spark.sql("drop table t")))
    spark.sql("insert into t values ('ab', 'ab')")
    spark.conf.set(setting, types_are_kept)
    df = spark.table("t")
    with pytest.raises(TypeError, match=r"char\(5\).*rtrim"):
        maybeset.spark.build(df, "c")
    f = maybeset.spark.build(df, "v", 1e-9, capacity=10)
    assert "ab" in f
    probes = spark.sql("select cast(col1 as varchar(9)) as v from values 'ab', 'ab '")
    assert probes.where(maybeset.spark.may_contain(f, "v")).count() == 1
    if types_are_kept:
        with pytest.raises(Exception, match=r"char\(5\), whose values"):
            df.where(maybeset.spark.may_contain(f, "c")).count()


def test_the_check_of_the_type_is_optimized_away(spark):
    asked = spark.range(5).where(maybeset.spark.may_contain(BloomFilter.from_keys([3]), "id"))
    plan = asked._jdf.queryExecution().optimizedPlan().toString()
    assert "CASE" not in plan
    assert plan.count("maybeset_may_contain") == 1


def test_a_parquet_columns_filter_can_be_asked(spark, tmp_path):
    path = tmp_path / "data.parquet"
    pq.write_table(pa.table({"id": [3]}), path, bloom_filter_options={"id": True})
    f = maybeset.load(path, parquet_column="id")
    assert spark.range(10).where(maybeset.spark.may_contain(f, "id")).collect() == [(3,)]


def test_dynamic_allocation_counts_the_executors_to_come(spark, monkeypatch):
    settings = {"spark.dynamicAllocation.enabled": "true"}
    monkeypatch.setattr(spark.sparkContext, "getConf", lambda: settings)
    assert maybeset.spark._cores_to_expect(spark) == 200
    settings.update({"spark.dynamicAllocation.maxExecutors": "10", "spark.executor.cores": "4"})
    assert maybeset.spark._cores_to_expect(spark) == 40


def test_a_filter_is_shipped_once_as_it_was_at_the_call(spark):
    def copies_on_the_executor():
        from pyspark import SparkFiles

        return sum(
            name.startswith("maybeset-") for name in os.listdir(SparkFiles.getRootDirectory())
        )

    df = spark.range(10, numPartitions=4)
    before = max(on_each_task(df, copies_on_the_executor))
    f = BloomFilter.from_keys([3], 1e-9)
    columns = [maybeset.spark.may_contain(f, "id"), maybeset.spark.may_contain(f, df.id + 1)]
    f.add(9)
    assert [row.id for row in df.where(columns[0] | columns[1]).collect()] == [2, 3]
    assert on_each_task(df, copies_on_the_executor) == {before + 1}


def test_the_examples_in_the_manual(spark, repository, run_examples):
    run_examples(repository / "docs" / "spark.md", spark=spark)
