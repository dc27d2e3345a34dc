"""`explain` on an application's own connection."""

import datetime
import sqlite3
import uuid
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import duckdb
import psycopg
import psycopg2
import psycopg2.extras
import pymysql
import pytest
import sqlalchemy as sa
from planscope import PlanscopeError, explain
from sqlalchemy.orm import Session
from support import scans, tables

SHOP = """
CREATE TABLE users (id INTEGER PRIMARY KEY, name VARCHAR(20), born DATE);
CREATE TABLE orders (id INTEGER PRIMARY KEY, user_id INTEGER, total INTEGER);
CREATE VIEW big AS SELECT x.id, x.user_id FROM orders x WHERE x.total > 5;
INSERT INTO users VALUES (1, 'O''Neil', '2000-01-02'), (2, 'b', '2001-01-01')"""


def run(connection, sql):
    if isinstance(connection, duckdb.DuckDBPyConnection):
        return connection.execute(sql).fetchall()
    with closing(connection.cursor()) as cursor:
        for statement in sql.split(";\n"):
            cursor.execute(statement)
        return list(cursor.fetchall()) if cursor.description else None


@pytest.fixture
def lite():
    with closing(sqlite3.connect("shop.db")) as connection:
        connection.executescript(SHOP)
        yield connection


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM users u JOIN orders o ON o.user_id = u.id",
        "SELECT * FROM users x, big WHERE big.user_id = x.id AND x.name = 'a'",
        "SELECT id FROM users t UNION ALL SELECT id FROM orders t UNION ALL SELECT id FROM users t WHERE id = 1",
        "WITH t AS MATERIALIZED (SELECT * FROM orders t) SELECT * FROM t, users u WHERE u.id = t.id",
    ],
)
def test_sqlite_aliases_become_the_tables_that_the_built_in_engine_finds(lite, sql):
    assert tables(explain(lite, sql)) == tables(explain(Path("shop.db"), sql))
    assert set(tables(explain(lite, sql))) == {"users", "orders"}


def test_duckdb_judges_the_applications_own_errors_as_it_did_before():
    def survives_a_typo(explains):
        with duckdb.connect() as connection:
            connection.execute("BEGIN; CREATE TABLE fresh (a INT)")
            if explains:
                assert explain(connection, "SELECT a FROM fresh").raw
            with pytest.raises(duckdb.BinderException):
                connection.execute("SELECT typo FROM fresh")
            with suppress(duckdb.TransactionException):
                return connection.execute("FROM fresh").fetchall() == []
            return False

    assert survives_a_typo(explains=True) == survives_a_typo(explains=False)


def test_sqlite_shows_uncommitted_indexes_come_and_go(lite):
    lite.row_factory, lite.text_factory = (lambda *_: None), bytes
    query = "SELECT * FROM orders o WHERE user_id = :user", {"user": 1, "spare": 2}
    assert (scans(explain(lite, *query))[0].index, lite.in_transaction) == (None, False)
    lite.execute("BEGIN")
    lite.execute("CREATE INDEX by_user ON orders (user_id)")
    assert scans(explain(lite, *query))[0].index == "by_user"
    lite.execute("DROP INDEX by_user")
    assert (scans(explain(lite, *query))[0].index, lite.in_transaction) == (None, True)


def test_sqlite_knows_temporary_and_attached_tables_and_the_applications_functions(lite):
    lite.create_function("mine", 1, str)
    lite.executescript("ATTACH '' AS other; CREATE TABLE other.far (a); CREATE TEMP TABLE near (a)")
    plan = explain(lite, "SELECT mine(a) FROM far t UNION ALL SELECT a FROM near t WHERE a = ?", [b"\0"])
    assert tables(plan) == ["far", "near"]


@pytest.fixture(params=["sqlite3", "duckdb", "psycopg", "psycopg2", "mysql", "mariadb"])
def shop(request, server):
    """A connection with an uncommitted third user, and its placeholder."""
    name, marker = request.param, "%s"
    if name == "sqlite3":
        connection, marker = sqlite3.connect(":memory:"), "?"
    elif name == "duckdb":
        connection, marker = duckdb.connect(), "?"
    elif name.startswith("psycopg"):
        connection = (psycopg if name == "psycopg" else psycopg2).connect(request.getfixturevalue("postgres"))
    else:
        address, database = urlsplit(server(name)), f"python_{uuid.uuid4().hex}"
        connection = pymysql.connect(host=address.hostname, port=address.port, user=address.username)
        run(connection, f"CREATE DATABASE {database};\nUSE {database}")
    with closing(connection):
        run(connection, SHOP)
        connection.commit()
        if name == "duckdb":
            connection.begin()
        run(connection, "INSERT INTO users VALUES (3, 'c', '2002-01-01')")
        yield connection, marker


def users_then_and_after_rollback(connection):
    then = run(connection, "SELECT count(*) FROM users")[0][0]
    connection.rollback()
    return then, run(connection, "SELECT count(*) FROM users")[0][0]


def test_it_sees_uncommitted_rows_and_leaves_them_uncommitted(shop):
    connection, marker = shop
    sql = f"SELECT * FROM users u WHERE name <> {marker} AND born > {marker}"
    plan = explain(connection, sql, ["O'Neil %s \\", datetime.date(2000, 6, 1)], analyze=True)
    assert tables(plan) == ["users"]
    if plan.platform != "sqlite":
        assert plan.work.rows >= 3
    assert users_then_and_after_rollback(connection) == (3, 2)


def test_neither_a_write_nor_an_error_touches_the_transaction(shop):
    connection, marker = shop
    assert explain(connection, f"DELETE FROM users WHERE name = {marker}", ["b"]).raw
    for sql, message in [
        ("DELETE FROM users", "was not run"),
        ("DROP TABLE users", "has no plan"),
        ("COMMIT", "has no plan"),
        ("SELECT 1; DELETE FROM users", "statement"),
        ("SELECT nothing_here FROM users", "nothing_here"),
    ]:
        with pytest.raises(PlanscopeError, match=message):
            explain(connection, sql, analyze=True)
    assert users_then_and_after_rollback(connection) == (3, 2)


def test_no_transaction_is_left_open_where_there_was_none(shop):
    connection, _ = shop
    connection.rollback()
    explain(connection, "SELECT * FROM users", analyze=True)
    with pytest.raises(PlanscopeError):
        explain(connection, "SELECT nothing_here FROM users")
    if isinstance(connection, sqlite3.Connection):
        assert not connection.in_transaction
    elif isinstance(connection, duckdb.DuckDBPyConnection):
        with pytest.raises(duckdb.TransactionException):
            connection.rollback()
    elif isinstance(connection, pymysql.Connection):
        run(connection, "DO 0")
        assert connection.server_status & 1 == 0
        run(connection, "DELETE FROM users")
    else:
        assert (connection.info.transaction_status, connection.autocommit) == (0, False)


@pytest.mark.parametrize("autocommit", [True, False])
@pytest.mark.parametrize("driver", [psycopg, psycopg2])
def test_postgresql_runs_no_function_that_may_change_something(postgres, driver, autocommit):
    with closing(driver.connect(postgres)) as connection:
        connection.autocommit = autocommit
        run(
            connection,
            """CREATE SEQUENCE s;
            CREATE VIEW counting AS SELECT nextval('s');
            CREATE FUNCTION locks(a int, b int) RETURNS bool LANGUAGE sql AS 'SELECT pg_try_advisory_lock(a, b)';
            CREATE OPERATOR <@> (FUNCTION = locks, LEFTARG = int, RIGHTARG = int);
            CREATE FUNCTION lies() RETURNS bool IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN locks(1, 2); END'""",
        )
        for sql in ["SELECT nextval('s')", "TABLE counting", "SELECT 1 <@> 2", "SELECT pg_stat_reset /**/ ()"]:
            with pytest.raises(PlanscopeError, match="VOLATILE"):
                explain(connection, sql, analyze=True)
        with pytest.raises(PlanscopeError, match="even planning"):
            explain(connection, "SELECT lies()")
        with pytest.raises(PlanscopeError, match="timeout"):
            explain(connection, "SELECT pg_sleep(60)", analyze=True, timeout=0.5)
        assert explain(connection, "SELECT nextval('s')").work is None
        assert explain(connection, "SELECT 'nextval(', random()", analyze=True).work
        state = """SELECT nextval('s'), (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()),
                   current_setting('statement_timeout'), current_setting('transaction_read_only')"""
        assert (run(connection, state), connection.autocommit) == ([(1, 0, "0", "off")], autocommit)


def test_postgresql_takes_what_only_the_driver_can_write(postgres):
    with psycopg.connect(postgres, row_factory=psycopg.rows.dict_row) as connection, connection.transaction():
        connection.execute("CREATE TABLE docs (id int, body jsonb)")
        sql = psycopg.sql.SQL("SELECT * FROM {} WHERE id = ANY(%(ids)s) AND body @> %(like)s AND body ? 'k'")
        values = {"ids": [1, 2], "like": psycopg.types.json.Jsonb({"a": 1})}
        assert "{1,2}" in explain(connection, sql.format(psycopg.sql.Identifier("docs")), values).raw
    with closing(psycopg2.connect(postgres, connection_factory=psycopg2.extras.RealDictConnection)) as connection:
        assert "{1,2}" in explain(connection, "SELECT * FROM docs WHERE id IN %s", [(1, 2)]).raw
    assert "id = 7" in explain(postgres, "SELECT * FROM docs WHERE id = $1", [7]).raw


def test_duckdb_keeps_its_transaction_when_planning_fails():
    with duckdb.connect() as connection:
        connection.execute("BEGIN; CREATE TABLE t AS SELECT 1 AS a")
        with pytest.raises(PlanscopeError, match="missing.csv"):
            explain(connection, "FROM 'missing.csv'")
        assert tables(explain(connection, "FROM t")) == ["t"]


def test_duckdb_binds_lists_and_runs_nothing_that_acts():
    with duckdb.connect() as connection:
        connection.execute(f"{SHOP}; CREATE SEQUENCE s; CREATE TEMP VIEW counting AS SELECT nextval('s')")
        plan = explain(connection, "SELECT name FROM users WHERE id = ANY($ids)", {"ids": [1, 2]}, analyze=True)
        assert plan.logical_root.actual_rows == 2
        assert explain(connection, "SELECT count(*) FROM users", analyze=True).work
        for sql in ["FROM counting", "FROM query('FROM counting')", "FROM enable_logging()"]:
            with pytest.raises(PlanscopeError, match="may change"):
                explain(connection, sql, analyze=True)
        with pytest.raises(PlanscopeError, match="timeout"):
            explain(connection, "SELECT sum(range) FROM range(1e15::BIGINT)", analyze=True, timeout=0.5)
        assert run(connection, "SELECT nextval('s')") == [(1,)]


@pytest.mark.parametrize("driver", ["sqlite", "postgresql+psycopg", "postgresql+psycopg2"])
def test_sqlalchemy_statements_go_as_it_would_send_them(request, driver):
    url = (
        "sqlite:///a.db" if driver == "sqlite" else request.getfixturevalue("postgres").replace("postgresql", driver, 1)
    )
    engine = sa.create_engine(url)
    columns = sa.Column("id", sa.Integer, index=True), sa.Column("made at", sa.DateTime), sa.Column("key", sa.Uuid)
    notes = sa.Table("notes", sa.MetaData(), *columns)
    query = sa.select(notes).where(notes.c.id.in_([1, 2]), notes.c["made at"] > datetime.datetime(2020, 1, 1))
    with Session(engine) as session:
        notes.create(session.connection())
        assert scans(explain(session, query.where(notes.c.key == uuid.uuid4())))[0].index == "ix_notes_id"
        assert tables(explain(session.connection(), "SELECT * FROM notes n WHERE id = :id", {"id": 1})) == ["notes"]
        session.commit()
        assert explain(session, notes.update().where(notes.c.id == 1), {"key": uuid.uuid4()}).raw
        assert not session.in_transaction()
    assert tables(explain(engine, query)) == ["notes"]
    assert engine.pool.checkedout() == 0
    engine.dispose()


def test_what_is_no_connection_or_no_list_of_values_is_named(lite):
    with pytest.raises(TypeError, match="int is no database connection"):
        explain(7, "SELECT 1")
    with pytest.raises(TypeError, match="single value in a list"):
        explain(lite, "SELECT ?", "a")
    with pytest.raises(TypeError, match="path or a URL"):
        explain(lite, "SELECT 1", settings={"cache_size": 1})
    with pytest.raises(PlanscopeError, match="placeholder 2 has no value"):
        explain(lite, "SELECT ?, ?", [1])
