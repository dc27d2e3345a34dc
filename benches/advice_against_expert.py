#!/usr/bin/env python3
"""Applies `planscope advise` and the sqlite3 shell's `.expert` to copies of a database, and measures both.

The database first loses its secondary indexes, in a copy. The workload is a .sql file, or a run's JSON file.
"""

import argparse
import json
import shutil
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Bench:
    binary: str
    folder: Path

    def planscope(self, *args: str | Path) -> Any:
        done = subprocess.run([self.binary, *args, "--json"], check=True, stdout=subprocess.PIPE)
        return json.loads(done.stdout)

    def run(self, database: Path, workload: Path, *args: str) -> Any:
        output = self.folder / "run.json"
        command: list[str | Path] = ["run", "--db", database, "--workload", workload, "--output", output]
        subprocess.run([self.binary, *command, "--warmup", "0", *args], check=True, capture_output=True)
        return json.loads(output.read_text())

    def changed_copy(self, database: Path, name: str, statements: list[str]) -> Path:
        """Changes it through planscope's own SQLite, so that every copy gets the same kind of statistics."""
        copy, script = self.folder / f"{name}.db", self.folder / "change.sql"
        shutil.copyfile(database, copy)
        script.write_text(";\n".join([*statements, "SELECT 1"]))
        self.run(copy, script, "--allow-writes")
        return copy


def column(database: Path, sql: str) -> list[str]:
    with closing(sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True)) as connection:
        return [value for (value,) in connection.execute(sql)]


def expert(database: Path, queries: list[str]) -> list[str]:
    # The shell weighs together the statements that reach it on one line.
    line = " ".join(f"{' '.join(sql.splitlines())};" for sql in queries)
    done = subprocess.run(["sqlite3", database], input=f".expert\n{line}\n", check=True, capture_output=True, text=True)
    return list(dict.fromkeys(line.rstrip(";") for line in done.stdout.splitlines() if line.startswith("CREATE INDEX")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("workload", type=Path)
    parser.add_argument("--binary", default="planscope")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        bench, workload = Bench(args.binary, Path(folder)), args.workload
        if workload.suffix == ".json":
            queries = json.loads(workload.read_text())["queries"]
            workload = bench.folder / "workload.sql"
            workload.write_text("".join(f"-- name: {it['id']}\n{it['statement']['sql']};\n" for it in queries))
        analyze = column(args.database, "SELECT 'ANALYZE' FROM sqlite_schema WHERE name = 'sqlite_stat1'")
        secondary = "SELECT printf('DROP INDEX \"%w\"', name) FROM sqlite_schema WHERE sql LIKE 'CREATE INDEX%'"
        bare = bench.changed_copy(args.database, "bare", column(args.database, secondary) + analyze)
        baseline = bench.run(bare, workload, "--iterations", "0")["queries"]

        advisers: dict[str, Callable[[], list[str]]] = {
            "none": list[str],
            ".expert": lambda: expert(bare, [query["statement"]["sql"] for query in baseline]),
            "planscope": lambda: [
                it["sql"] for it in bench.planscope("advise", bare, "--workload", workload)["indexes"]
            ],
        }
        print(
            "| Advice | Indexes | Work | Queries worse by 30% | Added MB | Seconds to advise |\n|---|--:|--:|--:|--:|--:|"
        )
        for number, (name, advise) in enumerate(advisers.items()):
            start = time.perf_counter()
            statements = advise()
            seconds = time.perf_counter() - start
            advised = bench.changed_copy(bare, f"advised{number}", [*statements, *analyze, "VACUUM"])
            after = [it["plan"]["work"]["total"] for it in bench.run(advised, workload, "--iterations", "0")["queries"]]
            worse = sum(new > 1.3 * old["plan"]["work"]["total"] for old, new in zip(baseline, after, strict=True))
            added = (advised.stat().st_size - (bench.folder / "advised0.db").stat().st_size) / 1e6
            print(
                f"| {name} | {len(statements)} | {sum(after):,} | {worse} | {added:.1f} | {seconds:.1f} |", flush=True
            )


if __name__ == "__main__":
    main()
