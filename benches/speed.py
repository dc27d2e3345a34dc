#!/usr/bin/env python3
"""Times planscope through the command, Rust and Python, beside its peers, and prints a Markdown table.

Run it with the Python that has planscope and benchbox installed, with explainsql on the PATH, as a user who may
`unshare -n`: BenchBox gets no network.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import inputs

SQL = "SELECT * FROM users WHERE email = 'user7'"
TPCH = "--platform duckdb --benchmark tpch --scale 0.1 --capture-plans"
OFFLINE = "--client-region local --client-cloud unknown --no-link-probe --non-interactive"
READ_PLAN = "text = open('plan.json').read()"
BENCHBOX_PARSER = "from benchbox.core.query_plans.parsers.duckdb import DuckDBQueryPlanParser as Parser"


@dataclass
class Case:
    work: str
    command: str = ""
    rust: str = ""
    python: str = ""
    peer: str = ""
    peer_python: str = ""
    # Folders removed before each run, for work that starts from nothing.
    fresh: tuple[str, ...] = ()


@dataclass
class Cost:
    seconds: float
    megabytes: float | None = None

    def __str__(self) -> str:
        scale, unit = next(
            (scale, unit)
            for scale, unit in ((1, "s"), (1e3, "ms"), (1e6, "µs"), (1e9, "ns"))
            if self.seconds * scale >= 1
        )
        return f"{self.seconds * scale:.3g} {unit}" + (f", {self.megabytes:.0f} MB" if self.megabytes else "")


def comparison(work: str, before: str, after: str, peer: str) -> Case:
    python = f"planscope.compare('{before}', '{after}', include_plans=False)"
    return Case(work, f"compare {before} {after}", f"compare {before} {after}", python, peer)


def cases(scale: int) -> list[Case]:
    benchbox = "benchbox compare {0}-a.json {0}-b.json --include-plans --non-interactive".format
    pairs, plans, queries = (
        f"{count * scale:,}" for count in (inputs.PLAN_PAIRS, inputs.LARGE_RUN, inputs.CHECKED_QUERIES)
    )
    return [
        comparison(f"Compare {pairs} pairs of plan files", "plans-a", "plans-b", "explainsql check plans-b"),
        comparison(
            "Compare two plans", "plans-a/40.txt", "plans-b/40.txt", "explainsql diff plans-a/40.txt plans-b/40.txt"
        ),
        comparison("Compare two TPC-H runs", "tpch-a.json", "tpch-b.json", benchbox("benchbox")),
        comparison("The same, in BenchBox's files", "benchbox-a.json", "benchbox-b.json", benchbox("benchbox")),
        comparison(f"Compare two runs of {plans} plans", "large-a.json", "large-b.json", benchbox("benchbox-large")),
        Case(
            f"Show one of {plans} plans",
            "show-plan --run large-a.json --query-id 4-q05",
            "show large-a.json 4-q05",
            "planscope.BenchmarkResults.load('large-a.json').queries[4].plan_fingerprint",
        ),
        Case(
            "Parse and fingerprint a plan",
            rust="parse plan.json",
            python="planscope.parse_plan(text).plan_fingerprint",
            peer_python="Parser().parse_explain_output('q', text).plan_fingerprint",
        ),
        Case(
            "TPC-H at scale 0.1 on DuckDB, from nothing",
            f"run {TPCH}",
            peer=f"benchbox run {TPCH} --iterations 3 {OFFLINE}",
            fresh=("cache", "benchmark_runs"),
        ),
        Case(
            "Explain on a small SQLite file",
            f'explain app.db "{SQL}"',
            f'explain app.db "{SQL}"',
            f'planscope.explain("app.db", "{SQL}")',
        ),
        Case(f"Check {queries} queries on SQLite", "check", "check planscope.toml", "planscope.check()"),
    ]


def offline(command: list[str]) -> list[str]:
    return ["unshare", "-n", *command]


def of_process(command: list[str], fresh: tuple[str, ...]) -> Cost:
    """The best of as many runs as fit in three seconds. Memory below this script's own cannot be seen."""
    costs: list[Cost] = []
    while sum(cost.seconds for cost in costs) < 3 and len(costs) < 50:
        for folder in fresh:
            shutil.rmtree(folder, ignore_errors=True)
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        costs.append(Cost(time.perf_counter() - start, usage.ru_maxrss / 1024 if usage.ru_maxrss > 32 << 10 else None))
        # Status 1 is a gate that failed.
        if process.returncode not in (0, 1):
            raise subprocess.CalledProcessError(process.returncode, command)
    return min(costs, key=lambda cost: cost.seconds)


def printed(command: list[str]) -> Cost:
    return Cost(float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout))


def of_python(setup: str, statement: str) -> Cost:
    timer = (
        f"import timeit; timer = timeit.Timer({statement!r}, {f'{setup}; {READ_PLAN}'!r}); runs = timer.autorange()[0]"
    )
    return printed(offline([sys.executable, "-c", f"{timer}; print(min(timer.repeat(3, runs)) / runs)"]))


def row(case: Case, binary: str, library: str, with_peers: bool) -> list[object]:
    command = of_process([binary, *shlex.split(case.command)], case.fresh) if case.command else None
    rust = printed([library, *shlex.split(case.rust)]) if case.rust else None
    python = of_python("import planscope", case.python) if case.python else None
    ours, peer, name = command or python, None, "benchbox"
    if with_peers and case.peer:
        words = shlex.split(case.peer)
        peer, name = of_process(offline(words) if words[0] == name else words, case.fresh), words[0]
    elif with_peers and case.peer_python:
        peer = of_python(BENCHBOX_PARSER, case.peer_python)
    versus = [f"{name} {peer}", f"{peer.seconds / ours.seconds:.1f}"] if peer and ours else ["", ""]
    return [case.work, command or "", rust or "", python or "", *versus]


def build() -> tuple[str, str]:
    """The release binary, and the program that times the Rust library."""
    cargo = ["cargo", "build", "--release", "--bins", "--bench", "library", "--message-format", "json"]
    lines = subprocess.run(cargo, cwd=Path(__file__).parent, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    built = {item["target"]["name"]: item["executable"] for item in map(json.loads, lines) if item.get("executable")}
    return built["planscope"], built["library"]


def prepare(job: Path, benchbox_runs: Path, binary: str, scale: int) -> None:
    inputs.plan_folders(job, scale)
    inputs.own_runs(binary, scale)
    inputs.benchbox_runs(benchbox_runs)
    inputs.gate(binary, scale)
    estimated = [
        binary,
        "run",
        "--platform",
        "duckdb",
        "--benchmark",
        "tpch",
        "--queries",
        "5",
        "--no-analyze-plans",
        "--json",
    ]
    run = json.loads(subprocess.run(estimated, check=True, capture_output=True).stdout)
    Path("plan.json").write_text(run["queries"][0]["plan"]["raw"])


def lock_first_side() -> None:
    """ExplainSQL compares files with the plans that it locked under the same names."""
    os.rename("plans-b", "later")
    shutil.copytree("plans-a", "plans-b")
    subprocess.run(["explainsql", "check", "--update", "plans-b"], check=True, capture_output=True)
    shutil.rmtree("plans-b")
    os.rename("later", "plans-b")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "job", type=Path, help="a folder whose pass0 and pass1 hold PostgreSQL plans of the same queries"
    )
    parser.add_argument(
        "benchbox_runs", type=Path, help="a folder with BenchBox's duckdb-seed1 and duckdb-seed2 results"
    )
    parser.add_argument("--scale", type=int, default=1, help="this many times the input, and no peers")
    parser.add_argument("--only", default="", help="the rows that contain this")
    args = parser.parse_args()
    job, benchbox_runs = args.job.resolve(), args.benchbox_runs.resolve()
    binary, library = build()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(PLANSCOPE_CACHE_DIR=f"{folder}/cache", BENCHBOX_NO_DOWNLOAD="1")
        # In a process of its own, because a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(prepare, job, benchbox_runs, binary, args.scale).result()
        if args.scale == 1:
            lock_first_side()
        print("| Work | Command | Rust | Python | Peer | Times faster |\n|---|---|---|---|---|---|")
        for case in cases(args.scale):
            if args.only in case.work:
                print("|", " | ".join(map(str, row(case, binary, library, args.scale == 1))), "|", flush=True)


if __name__ == "__main__":
    main()
