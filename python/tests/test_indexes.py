import sqlite3
from contextlib import closing
from pathlib import Path

import planscope
import pytest

QUERY = "SELECT total FROM orders WHERE customer = ?"


@pytest.fixture(autouse=True)
def unchanged_database(scratch):
    with closing(sqlite3.connect("app.db")) as db, db:
        db.execute("CREATE TABLE orders (id INTEGER PRIMARY KEY, customer, total)")
        db.execute("CREATE INDEX by_total ON orders (total)")
        db.executemany("INSERT INTO orders VALUES (?, ?, ?)", ((n, n % 500, n) for n in range(5000)))
    before = Path("app.db").read_bytes()
    yield
    assert Path("app.db").read_bytes() == before


def test_whatif_tries_an_index_on_one_query():
    tried = planscope.whatif("app.db", QUERY, [7], index="CREATE INDEX by_customer ON orders (customer)", analyze=True)
    ((index,), (query,)) = tried.indexes, tried.comparison.queries
    assert (index.name, index.table, index.used_by, query.verdict) == ("by_customer", "orders", ["query"], "improved")
    assert tried.to_dict()["verdict"] == "improved" and "by_customer" in str(tried)
    with pytest.raises(TypeError, match="either"):
        planscope.whatif("app.db", index="CREATE INDEX i ON orders (total)")


def test_whatif_shows_who_needs_an_index():
    Path("dear.sql").write_text("SELECT * FROM orders WHERE total = 9")
    assert not planscope.whatif("app.db", workload="dear.sql", drop_index=["by_total"]).comparison


def test_advise_proposes_the_missing_index():
    Path("mine.sql").write_text(f"-- param: 7\n{QUERY}")
    advice = planscope.advise("app.db", "mine.sql")
    (index,) = advice.indexes
    assert "(customer" in index.sql and index.used_by == ["mine"]
    assert advice.total_after < advice.total_before / 10 and advice.unused == ["by_total"]
