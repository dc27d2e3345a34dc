#!/usr/bin/env python3
"""Times `planscope whatif` on generated SQLite files against copying the file and building the index."""

import argparse
import shutil
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

QUERY = "SELECT * FROM orders WHERE customer_id = 42 ORDER BY created_at DESC"
INDEX = "CREATE INDEX by_customer ON orders (customer_id, created_at DESC)"
ROWS_PER_MB = 8_300


def generate(database: Path, megabytes: int) -> None:
    rows = megabytes * ROWS_PER_MB
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(f"""
            PRAGMA journal_mode = off;
            CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INT, created_at INT, total INT, note TEXT);
            WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows})
            INSERT INTO orders SELECT i, i * 7919 % {rows // 20}, 1700000000 + i, i % 5000, '{"x" * 96}' FROM n;
            ANALYZE""")


def copy_and_build(database: Path) -> None:
    clone = database.with_name("clone.db")
    shutil.copyfile(database, clone)
    with closing(sqlite3.connect(clone)) as connection:
        connection.executescript(f"PRAGMA journal_mode = off; PRAGMA synchronous = off; {INDEX}")
    clone.unlink()


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def report(binary: str, database: Path, with_clone: bool) -> None:
    command = [binary, "whatif", str(database), "--query", QUERY, "--index", INDEX]
    times = [seconds(lambda: subprocess.run(command, check=True, capture_output=True)) for _ in range(7)]
    whatif = statistics.median(times)
    line = f"{database.stat().st_size / 1e6:,.0f} MB: whatif {whatif:.3f} s (median of 7, the first {times[0]:.3f} s)"
    if with_clone:
        clone = seconds(lambda: copy_and_build(database))
        line += f", copy and build {clone:.2f} s, {clone / whatif:.0f} times as long"
    print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the files are made, and removed again")
    parser.add_argument("--megabytes", type=int, nargs="+", default=[500, 5000], help="only the first is also cloned")
    parser.add_argument("--binary", default="planscope")
    args = parser.parse_args()
    for megabytes in args.megabytes:
        with tempfile.TemporaryDirectory(dir=args.folder) as folder:
            database = Path(folder) / "orders.db"
            generate(database, megabytes)
            report(args.binary, database, with_clone=megabytes == args.megabytes[0])


if __name__ == "__main__":
    main()
