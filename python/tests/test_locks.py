"""A database file that is named by its path while the application has it open in the same process."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import duckdb
import planscope
import pytest

QUERY = "SELECT * FROM t"


def in_another_process(sql):
    script = (
        "import sqlite3, sys; db = sqlite3.connect('a.db', 0); print(db.execute(sys.argv[1]).fetchall()); db.close()"
    )
    done = subprocess.run([sys.executable, "-c", script, sql], check=False, capture_output=True, text=True)
    return (done.stdout + done.stderr).strip()


@pytest.fixture
def app():
    Path("w.sql").write_text(QUERY)
    with closing(sqlite3.connect("a.db", isolation_level=None)) as connection:
        connection.executescript("CREATE TABLE t (a); INSERT INTO t VALUES (1)")
        yield connection


def test_the_applications_later_commits_are_not_lost(app):
    app.executescript("PRAGMA journal_mode = wal; INSERT INTO t VALUES (2)")
    assert planscope.run("a.db", "w.sql").queries[0].rows == 2
    planscope.whatif("a.db", query=QUERY, index="CREATE INDEX ON t (a)", analyze=True)
    # Closing, it deletes the log unless the application still holds its lock.
    assert in_another_process(QUERY) == "[(1,), (2,)]"
    app.execute("INSERT INTO t VALUES (3)")
    assert in_another_process(QUERY) == "[(1,), (2,), (3,)]"


def test_an_open_transaction_keeps_its_lock(app):
    app.executescript("BEGIN; INSERT INTO t VALUES (2)")
    assert planscope.run("a.db", "w.sql").queries[0].rows == 1
    assert "database is locked" in in_another_process("BEGIN IMMEDIATE")


def test_a_write_is_refused_only_while_it_would_break_a_lock(app):
    Path("w.sql").write_text("INSERT INTO t VALUES (2)")
    planscope.run("a.db", "w.sql", allow_writes=True)
    app.executescript("PRAGMA journal_mode = wal; INSERT INTO t VALUES (3)")
    with pytest.raises(planscope.PlanscopeError, match="another connection"):
        planscope.run("a.db", "w.sql", allow_writes=True)
    assert app.execute(QUERY).fetchall() == [(1,), (2,), (3,)]


def test_descriptors_do_not_pile_up(app):
    app.executescript("PRAGMA journal_mode = wal; INSERT INTO t VALUES (2)")
    planscope.explain("a.db", QUERY, analyze=True)
    before = len(os.listdir("/dev/fd"))
    for _ in range(20):
        planscope.explain("a.db", QUERY, analyze=True)
    assert len(os.listdir("/dev/fd")) <= before


def test_duckdb_stays_the_only_writer():
    Path("w.sql").write_text(QUERY)
    with duckdb.connect("a.duckdb") as app:
        app.execute("CREATE TABLE t AS FROM range(3) r(a)")
        assert planscope.run("a.duckdb", "w.sql").queries[0].rows == 3
        planscope.whatif("a.duckdb", query=QUERY, index="CREATE INDEX ON t (a)")
        with pytest.raises(planscope.PlanscopeError, match="one writer"):
            planscope.run("a.duckdb", "w.sql", allow_writes=True)
        second = [sys.executable, "-c", "import duckdb; duckdb.connect('a.duckdb')"]
        assert "lock" in subprocess.run(second, check=False, capture_output=True, text=True).stderr
    assert planscope.run("a.duckdb", "w.sql", allow_writes=True).queries[0].rows == 3
