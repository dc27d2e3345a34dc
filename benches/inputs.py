"""Builds the speed benchmark's inputs in the working folder: real plans repeated, and generated databases."""

import itertools
import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

ORDERS_PER_MEGABYTE = 8_300


@dataclass
class Sizes:
    pairs: int = 1_243
    plans: int = 20_000
    partitions: int = 10_000
    queries: int = 1_000
    megabytes: int = 500
    runs: int = 100
    log_lines: int = 100_000

    def times(self, scale: int) -> "Sizes":
        return Sizes(**{name: size * scale for name, size in vars(self).items()})


def planscope(binary: str, line: str) -> None:
    subprocess.run([binary, *line.split()], check=True, capture_output=True)


def build(shared: Path, binary: str, sizes: Sizes, with_peers: bool) -> None:
    os.symlink(shared / "plans/recorded", "recorded")
    plan_folders(shared / "job", sizes.pairs, with_peers)
    partitioned_plans(sizes.partitions)
    own_runs(binary, sizes)
    benchbox_runs(shared / "benchbox-runs", sizes.plans)
    application(binary, sizes.queries)
    orders(sizes.megabytes)
    server_logs(sizes.log_lines)


def plan_folders(job: Path, pairs: int, with_peers: bool) -> None:
    def fill(folder: str, source: str) -> None:
        os.makedirs(folder, exist_ok=True)
        for number, plan in zip(range(pairs), itertools.cycle(sorted((job / source).iterdir())), strict=False):
            shutil.copyfile(plan, f"{folder}/{number}.txt")

    fill("plans-a", "pass0")
    if with_peers:
        # ExplainSQL compares files with the plans that it locked under the same names.
        fill("plans-b", "pass0")
        subprocess.run(["explainsql", "check", "--update", "plans-b"], check=True, capture_output=True)
    fill("plans-b", "pass1")


def partitioned_plans(partitions: int) -> None:
    """Every other partition loses its index, and their order is reversed."""

    def scan(number: int, indexed: bool) -> str:
        table, rows = f"events_{number} events_{number + 1}", "rows=5 width=8) (actual time=0.1..0.2 rows=5 loops=1)"
        if indexed:
            title = f"Index Scan using events_{number}_kind on {table}  (cost=0.29..8.30 {rows}"
            return f"  ->  {title}\n        Index Cond: (kind = 7)\n        Buffers: shared hit=3\n"
        details = ["Filter: (kind = 7)", "Rows Removed by Filter: 9995", "Buffers: shared hit=45"]
        return f"  ->  Seq Scan on {table}  (cost=0.00..170.00 {rows}\n" + "".join(f"        {it}\n" for it in details)

    root = "Append  (cost=0.29..9000.00 rows=500 width=8) (actual time=0.1..90.0 rows=500 loops=1)\n"
    Path("partitions-a.txt").write_text(root + "".join(scan(at, True) for at in range(partitions)))
    Path("partitions-b.txt").write_text(root + "".join(scan(at, at % 2 == 0) for at in reversed(range(partitions))))


def own_runs(binary: str, sizes: Sizes) -> None:
    """TPC-H on DuckDB with two seeds, and each repeated into a large run, laid out as planscope writes one."""
    for side, seed in (("a", 1), ("b", 2)):
        planscope(binary, f"run --platform duckdb --benchmark tpch --seed {seed} --output tpch-{side}.json")
        head, _, body = Path(f"tpch-{side}.json").read_text().partition('  "queries": [\n    {\n      "id": "')
        queries = body.removesuffix("\n  ]\n}\n").split(',\n    {\n      "id": "')
        with open(f"large-{side}.json", "w") as file:
            file.write(head + '  "queries": [')
            file.writelines(
                f'{"," if number else ""}\n    {{\n      "id": "{number}-{query}'
                for number, query in zip(range(sizes.plans), itertools.cycle(queries), strict=False)
            )
            file.write("\n  ]\n}\n")
    for folder, runs in (("few-runs", 2), ("runs", sizes.runs)):
        os.mkdir(folder)
        for number in range(runs):
            shutil.copyfile(f"tpch-{'ab'[number % 2]}.json", f"{folder}/{number}.json")


def benchbox_runs(folder: Path, size: int) -> None:
    """The same queries and seeds, in BenchBox's files."""
    for side, seed in (("a", 1), ("b", 2)):
        results = json.loads((folder / f"duckdb-seed{seed}.json").read_text())
        plans = json.loads((folder / f"duckdb-seed{seed}.plans.json").read_text())
        for suffix in ("json", "plans.json"):
            shutil.copyfile(folder / f"duckdb-seed{seed}.{suffix}", f"benchbox-{side}.{suffix}")
        timed = [query for query in results["queries"] if query["stream"] == 1]
        picked = list(zip(range(1, size + 1), itertools.cycle(timed), strict=False))
        results["queries"] = [{**query, "id": str(number)} for number, query in picked]
        plans["queries"] = {f"Q{number}#1": plans["queries"][f"Q{query['id']}#1"] for number, query in picked}
        for suffix, content in (("json", results), ("plans.json", plans)):
            Path(f"benchbox-large-{side}.{suffix}").write_text(json.dumps(content, separators=(",", ":")))


def application(binary: str, queries: int) -> None:
    """A small database with a workload of three queries and one of many, each with its gate."""
    with closing(sqlite3.connect("app.db")) as database:
        database.executescript("""
            CREATE TABLE users (id INTEGER PRIMARY KEY, email TEXT, team INTEGER);
            CREATE TABLE posts (id INTEGER PRIMARY KEY, author INTEGER, title TEXT);
            WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
            INSERT INTO posts SELECT i, i * 7919 % 2000, 'post ' || i FROM n;
            INSERT INTO users SELECT id, 'user' || id, id % 50 FROM posts WHERE id <= 2000;
            CREATE INDEX users_email ON users (email);
            CREATE INDEX posts_author ON posts (author);
            ANALYZE""")
    shapes = [
        "SELECT * FROM users WHERE email = 'user{}'",
        "SELECT title FROM posts WHERE author = {} ORDER BY title LIMIT 5",
        "SELECT u.email, count(*) FROM users u JOIN posts p ON p.author = u.id WHERE u.id = {} GROUP BY 1",
    ]
    for name, count in (("few", len(shapes)), ("many", queries)):
        os.mkdir(name)
        for number in range(count):
            Path(f"{name}/{number}.sql").write_text(shapes[number % len(shapes)].format(number))
        Path(f"{name}.toml").write_text(f'db = "app.db"\nworkload = "{name}"\nbaseline = "{name}-baselines"\n')
        planscope(binary, f"accept --config {name}.toml")


def orders(megabytes: int) -> None:
    for name, rows in (("orders-small.db", ORDERS_PER_MEGABYTE), ("orders.db", megabytes * ORDERS_PER_MEGABYTE)):
        with closing(sqlite3.connect(name)) as database:
            database.executescript(f"""
                PRAGMA journal_mode = off;
                CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INT, created_at INT, total INT, note TEXT);
                WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows})
                INSERT INTO orders SELECT i, i * 7919 % {rows // 20}, 1700000000 + i, i % 5000, '{"x" * 96}' FROM n;
                ANALYZE""")


def server_logs(lines: int) -> None:
    """PostgreSQL's statement log, with a hundred distinct queries."""
    entry = "2025-01-01 10:00:00.000 UTC [7] LOG:  statement: SELECT a, b FROM t{} WHERE a = {} ORDER BY b LIMIT 20\n"
    for name, count in (("short.log", 10), ("long.log", lines)):
        Path(name).write_text("".join(entry.format(number % 100, number) for number in range(count)))
