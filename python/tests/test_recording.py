"""The pytest fixture, in pytest runs of their own."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import planscope
import psycopg
import pytest

SCHEMA = """
CREATE TABLE users (id INTEGER PRIMARY KEY, email TEXT, password TEXT);
CREATE INDEX by_email ON users (email);
INSERT INTO users WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 9000) SELECT i, 'u' || i, '' FROM n;
ANALYZE"""

TESTS = """
import pytest, sqlalchemy, {driver}

@pytest.fixture(scope="session")
def db():
    connection = {driver}.connect({place!r})
    connection.cursor().execute("DELETE FROM users WHERE id < 0")
    yield connection
    connection.close()

def test_a(db, planscope_queries):
    cursor = db.cursor()
    cursor.execute("SELECT id FROM users WHERE email = {marker}", ["u7"])
    assert cursor.fetchall() == [(7,)]
    cursor.executemany("UPDATE users SET password = {marker} WHERE id = {marker}", iter([("hunter2", 1), ("b", 2)]))
    assert cursor.rowcount == 2
    with pytest.raises(Exception):
        cursor.execute("SELECT * FROM missing")
    db.rollback()

def test_b(db, planscope_queries):
    db.cursor().execute("select id from users where email = {marker}", ["u8"])
    with sqlalchemy.create_engine({url!r}, poolclass=sqlalchemy.NullPool).connect() as connection:
        connection.execute(sqlalchemy.text("SELECT email FROM users WHERE id = :id"), dict(id=3))

def test_unrecorded(db):
    db.cursor().execute("SELECT count(*) FROM users")
"""


def record(pytester, *args):
    pytester.runpytest_subprocess("-p", "no:cacheprovider", *args).stdout.fnmatch_lines(
        ["planscope: *", "=* ? passed in*"]
    )
    return {str(file.relative_to(pytester.path)): file.read_text() for file in pytester.path.glob("queries/*/*.sql")}


@pytest.mark.parametrize("driver", ["sqlite3", "psycopg", "psycopg2"])
def test_what_tests_send_becomes_a_workload_that_check_guards(pytester, request, driver):
    if driver == "sqlite3":
        place, url, marker = "app.db", "sqlite:///app.db", "?"
        connection = sqlite3.connect(place)
        execute = connection.executescript
    else:
        place, marker = request.getfixturevalue("postgres"), "%s"
        url, connection = (
            place.replace("postgresql", f"postgresql+{driver}", 1),
            psycopg.connect(place, autocommit=True),
        )
        execute = connection.execute
    with closing(connection):
        execute(SCHEMA)
        pytester.makepyfile(test_app=TESTS.format(driver=driver, place=place, url=url, marker=marker))
        files = record(pytester)
        assert sorted(text.split("\n", 2)[2] for text in files.values()) == [
            "-- param: 'u7'\nSELECT id FROM users WHERE email = $1;\n",
            "-- param: 3\nSELECT email FROM users WHERE id = $1;\n",
            "UPDATE users SET password = $1 WHERE id = $2;\n",
        ]
        assert record(pytester, "test_app.py::test_b") == files
        shutil.rmtree("queries")
        assert record(pytester, "test_app.py::test_b", "test_app.py::test_a") == files

        gate = {"db": place, "workload": "queries", "baseline": "baselines"}
        assert len(planscope.accept(**gate).written) == 3
        assert planscope.check(**gate)
        execute("DROP INDEX by_email")
        (worse,) = [query for query in planscope.check(**gate).queries if query.fails_gate]
        assert "'u7'" in next(Path("queries").glob(f"*/{worse.query_id}.sql")).read_text()


def test_other_ways_to_send_a_query_are_heard_too(pytester, postgres):
    pytester.makepyfile(f"""
        import asyncio, sqlite3, psycopg, psycopg2, psycopg2.extras
        early = sqlite3.connect(":memory:")

        class Mine(sqlite3.Cursor):
            def execute(self, sql, params=()):
                return super().execute(sql.replace("%s", "?"), params)

        def test_sqlite(planscope_queries):
            planscope_queries.watch(early)
            late = sqlite3.connect(":memory:")
            for db in early, late:
                db.execute("CREATE TABLE t (a, b)")
            early.execute("SELECT a FROM t WHERE a = ?", [1])
            late.execute("SELECT `b` FROM t WHERE b = :b", dict(b=b"1", spare=1))
            late.execute("SELECT * FROM sqlite_master")
            assert isinstance(late.cursor(Mine).execute("SELECT a, b FROM t WHERE a = %s", [2.5]), Mine)

        def test_postgresql(planscope_queries):
            async def send():
                async with await psycopg.AsyncConnection.connect({postgres!r}) as db:
                    await db.execute("CREATE TABLE t (a int)")
                    await db.execute("SELECT a FROM t WHERE a > %(a)s AND 'x' LIKE 'x%%'", params=dict(a=4))
                    await db.execute("SELECT 1 FROM t WHERE a = ANY(%s)", [[5, 6]])
            asyncio.run(send())
            db = psycopg2.connect({postgres!r}, connection_factory=psycopg2.extras.RealDictConnection)
            cursor = db.cursor()
            cursor.execute("SELECT count(*) AS n FROM t WHERE a IN %s", [(7, 8)])
            assert cursor.fetchone() == dict(n=0)
    """)
    assert sorted(text.split("\n", 2)[2] for text in record(pytester).values()) == [
        "-- param: 2.5\nSELECT a, b FROM t WHERE a = $1;\n",
        "-- param: 4\nSELECT a FROM t WHERE a > $1 AND 'x' LIKE 'x%';\n",
        "-- param: x'31'\nSELECT `b` FROM t WHERE b = $1;\n",
        "SELECT 1 FROM t WHERE a = ANY('{5,6}'::int2[]);\n",
        "SELECT a FROM t WHERE a = 1;\n",
        "SELECT count(*) AS n FROM t WHERE a IN (7, 8);\n",
    ]


def test_a_run_without_the_fixture_is_left_alone(pytester):
    pytester.makepyfile("import sqlite3\ndef test(): assert type(sqlite3.connect('')) is sqlite3.Connection")
    pytester.runpytest_subprocess().assert_outcomes(passed=1)
    assert not Path("queries").exists()
