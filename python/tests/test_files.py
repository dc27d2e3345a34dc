"""The engines whose database is a folder of files. Spark's tests run from scripts/test-heavy."""

import json
import os
from pathlib import Path

import planscope
import pyarrow
import pyarrow.parquet
import pytest
from planscope import PlanscopeError, explain
from support import tables

needs_spark = pytest.mark.skipif("PLANSCOPE_TEST_SPARK" not in os.environ, reason="scripts/test-heavy runs it")
ENGINES = ["datafusion", "databend", pytest.param("spark", marks=needs_spark)]
JOIN = "SELECT name, count(*) FROM users u JOIN orders o ON o.user_id = u.id WHERE total > ? GROUP BY name"
ONCE = {"warmup": 0, "iterations": 1}


@pytest.fixture
def lake():
    Path("my lake/orders").mkdir(parents=True)
    Path("my lake/users.csv").write_text('id,name\n1,"O\'Neil, ""A"""\n2,b\n')
    Path("my lake/schema.sql").write_text("CREATE TABLE users (id INTEGER PRIMARY KEY, name VARCHAR(20));")
    orders = pyarrow.table({"user_id": [1, 2] * 2000, "total": range(4000)})
    pyarrow.parquet.write_table(orders, "my lake/orders/january.parquet")

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in Path("my lake").rglob("*")}

    before = contents()
    yield "my lake"
    assert contents() == before
    assert not {".databend", "spark-warehouse", "metastore_db", "artifacts"} & set(os.listdir())


@pytest.mark.parametrize("platform", ENGINES)
def test_a_folder_is_explained_run_and_checked(lake, platform):
    on = {"platform": platform}
    estimated, measured = (explain(lake, JOIN, [9], analyze=analyze, **on) for analyze in (False, True))
    assert tables(estimated) == tables(measured) == ["orders", "users"]
    assert (estimated.platform, measured.work is None) == (platform, platform == "spark")

    Path("w.sql").write_text(
        f"-- param: 9\n{JOIN};\n-- param: 'O''Neil, \"A\"'\nSELECT * FROM users WHERE name = ?;\n"
        "INSERT INTO orders VALUES (1, 1);\nDROP TABLE orders;\nSELECT nope FROM users;\nSELECT * FROM orders"
    )
    join, quoted, insert, drop, wrong, whole = planscope.run(lake, "w.sql", **ONCE, **on).queries
    assert [query.rows for query in (join, quoted, whole)] == [2, 1, 4000]
    assert insert.not_executed and drop.not_executed
    assert "nope" in wrong.error and len(wrong.error) < 1000

    Path("w.sql").write_text(f"-- param: 9\n{JOIN}")
    gate = {"db": lake, "workload": "w.sql", "baseline": "baselines", **on}
    assert planscope.accept(**gate).written == ["w"]
    assert [query.verdict for query in planscope.check(**gate).queries] == ["unchanged"]


@pytest.mark.parametrize("platform", ENGINES)
def test_the_command_tells_two_queries_apart(lake, platform, command):
    before, after = "SELECT count(name) FROM users", "SELECT count(name) FROM users, orders WHERE total > id"
    found = json.loads(command("diff", lake, "--platform", platform, "--before", before, "--after", after, "--json"))
    assert any("orders" in change["message"] for change in found["changes"])


@pytest.mark.parametrize("platform", ENGINES)
def test_a_query_is_stopped_at_the_timeout_and_the_next_one_runs(lake, platform):
    endless = f"SELECT sum(n % 7) FROM {'numbers' if platform == 'databend' else 'range'}({10**15}) t (n)"
    Path("w.sql").write_text(f"{endless}; SELECT 1")
    limit = 15 if platform == "spark" else 3
    stopped, other = planscope.run(lake, "w.sql", platform=platform, timeout=limit, capture_plans=False, **ONCE).queries
    assert "timeout" in stopped.error and other.rows == 1


@pytest.mark.parametrize("place", [*ENGINES, pytest.param("connect", marks=needs_spark)])
def test_tpch_is_captured_whole_and_does_not_regress_against_itself(place):
    where = {"db": os.environ["PLANSCOPE_TEST_SPARK"]} if place == "connect" else {"platform": place}
    first, second = (planscope.run(benchmark="tpch", **where, warmup=0, iterations=timed) for timed in (1, 0))
    assert [query.query_id for query in first.queries if query.error or not query.query_plan] == []
    assert tables(first.queries[4].query_plan) == ["customer", "lineitem", "nation", "orders", "region", "supplier"]
    assert planscope.compare(first, second).passed

    duckdb = planscope.run(benchmark="tpch", platform="duckdb", **ONCE)
    assert [query.rows for query in first.queries] == [query.rows for query in duckdb.queries]
    across = planscope.compare(duckdb, first).queries
    assert len(across) == 22 and {query.verdict for query in across} <= {"changed", "unchanged"}


def test_datafusion_takes_seeds_and_streams_and_refuses_maintenance():
    tpch = {"benchmark": "tpch", "platform": "datafusion", "queries": ["6"], **ONCE}
    one, other = (planscope.run(**tpch, seed=seed, phases=["power", "throughput"], streams=2) for seed in (1, 2))
    assert [(query.stream, query.rows) for query in one.queries] == [(0, 1), (1, 1), (2, 1)]
    plans = one.queries[0].query_plan, other.queries[0].query_plan
    assert len({plan.plan_fingerprint for plan in plans}) == 2
    assert len({plan.normalized_fingerprint for plan in plans}) == 1
    with pytest.raises(PlanscopeError, match="power,throughput"):
        planscope.run(**tpch, phases=["maintenance"])


def test_a_folder_is_datafusions_unless_another_is_named(lake):
    plan = explain(lake, JOIN, [9], settings={"optimizer.prefer_hash_join": False, "execution.target_partitions": 2})
    assert "SortMergeJoin" in plan.raw
    with pytest.raises(PlanscopeError, match="Name a folder"):
        explain("missing", "SELECT 1", platform="datafusion")


def test_an_applications_datafusion_context(lake):
    import datafusion

    context = datafusion.SessionContext()
    context.register_parquet("orders", f"{lake}/orders/january.parquet")
    context.from_pydict({"id": [1], "name": ["a"]}, "users")
    assert tables(explain(context, JOIN.replace("?", "$least"), {"least": 9}, analyze=True)) == ["orders", "users"]
    for write in ["DROP TABLE users", "INSERT INTO users VALUES (2, 'b')", "SELECT 1 INTO copied"]:
        with pytest.raises(PlanscopeError):
            explain(context, write, analyze=True)
    assert context.table("users").count() == 1 and not context.table_exist("copied")


def test_an_applications_databend_context():
    from planscope._embedded import embedded_databend

    context = embedded_databend().SessionContext()
    context.sql("CREATE TABLE t AS SELECT number AS n FROM numbers(9)").collect()
    assert explain(context, "SELECT * FROM t WHERE n > ?", [6], analyze=True).logical_root.actual_rows == 2


@needs_spark
@pytest.mark.parametrize("connect", [False, True])
def test_an_applications_spark_session(lake, connect):
    from planscope._embedded import local_spark
    from pyspark.sql.connect.session import SparkSession

    spark = SparkSession.builder.remote(os.environ["PLANSCOPE_TEST_SPARK"]).create() if connect else local_spark()
    spark.read.parquet(os.path.abspath(f"{lake}/orders")).createOrReplaceTempView("mine")
    assert tables(explain(spark, "SELECT * FROM mine WHERE total > :least", {"least": 9})) == ["orders"]
    for acting in ["DROP VIEW mine", "SELECT TRANSFORM(total) USING 'cat' FROM mine"]:
        with pytest.raises(PlanscopeError, match="has no plan"):
            explain(spark, acting)
    assert spark.catalog.tableExists("mine") and not spark.getTags()
    if connect:
        spark.stop()
