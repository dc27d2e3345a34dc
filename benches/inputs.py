"""Builds the speed benchmark's inputs in the working folder, by repeating real plans."""

import itertools
import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

PLAN_PAIRS = 1243
LARGE_RUN = 20_000
CHECKED_QUERIES = 1000


def plan_folders(job: Path, scale: int) -> None:
    for side, source in (("a", "pass0"), ("b", "pass1")):
        folder = Path(f"plans-{side}")
        folder.mkdir()
        plans = itertools.cycle(sorted((job / source).iterdir()))
        for number, plan in zip(range(PLAN_PAIRS * scale), plans, strict=False):
            shutil.copyfile(plan, folder / f"{number}.txt")


def own_runs(binary: str, scale: int) -> None:
    """TPC-H on DuckDB with two seeds, and each repeated into a large run, laid out as planscope writes one."""
    for side, seed in (("a", "1"), ("b", "2")):
        line = ["run", "--platform", "duckdb", "--benchmark", "tpch", "--seed", seed, "--output", f"tpch-{side}.json"]
        subprocess.run([binary, *line], check=True, capture_output=True)
        head, _, body = Path(f"tpch-{side}.json").read_text().partition('  "queries": [\n    {\n      "id": "')
        queries = body.removesuffix("\n  ]\n}\n").split(',\n    {\n      "id": "')
        with open(f"large-{side}.json", "w") as file:
            file.write(head + '  "queries": [')
            file.writelines(
                f'{"," if number else ""}\n    {{\n      "id": "{number}-{query}'
                for number, query in zip(range(LARGE_RUN * scale), itertools.cycle(queries), strict=False)
            )
            file.write("\n  ]\n}\n")


def benchbox_runs(folder: Path) -> None:
    """The same queries and seeds, in BenchBox's files."""
    for side, seed in (("a", 1), ("b", 2)):
        results = json.loads((folder / f"duckdb-seed{seed}.json").read_text())
        plans = json.loads((folder / f"duckdb-seed{seed}.plans.json").read_text())
        for suffix in ("json", "plans.json"):
            shutil.copyfile(folder / f"duckdb-seed{seed}.{suffix}", f"benchbox-{side}.{suffix}")
        timed = [query for query in results["queries"] if query["stream"] == 1]
        picked = list(zip(range(1, LARGE_RUN + 1), itertools.cycle(timed), strict=False))
        results["queries"] = [{**query, "id": str(number)} for number, query in picked]
        plans["queries"] = {f"Q{number}#1": plans["queries"][f"Q{query['id']}#1"] for number, query in picked}
        for suffix, content in (("json", results), ("plans.json", plans)):
            with open(f"benchbox-large-{side}.{suffix}", "w") as file:
                json.dump(content, file, separators=(",", ":"))


def gate(binary: str, scale: int) -> None:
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
    Path("queries").mkdir()
    for number in range(CHECKED_QUERIES * scale):
        Path(f"queries/{number}.sql").write_text(shapes[number % len(shapes)].format(number))
    Path("planscope.toml").write_text('db = "app.db"\nworkload = "queries"\n')
    subprocess.run([binary, "accept"], check=True, capture_output=True)
