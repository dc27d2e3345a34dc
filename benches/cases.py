"""What the speed benchmark times: each feature, on a small input and a large one, through each interface it has."""

from dataclasses import dataclass
from glob import glob

from inputs import Sizes

SQL = "SELECT * FROM users WHERE email = 'user7'"
REWRITE = "SELECT * FROM users WHERE lower(email) = 'user7'"
ORDERS = "SELECT * FROM orders WHERE customer_id = 42 ORDER BY created_at DESC"
INDEX = "CREATE INDEX by_customer ON orders (customer_id, created_at DESC)"
TPCH = "--platform duckdb --benchmark tpch --scale 0.1 --capture-plans"
OFFLINE = "--client-region local --client-cloud unknown --no-link-probe --non-interactive"


@dataclass
class Case:
    work: str
    # Arguments of the command, and of crates/planscope/benches/library.rs.
    command: str = ""
    rust: str = ""
    python: str = ""
    setup: str = ""
    peer: str = ""
    # The peer's command, or its Python statement.
    peer_command: str = ""
    peer_python: str = ""
    peer_setup: str = ""
    # How many plans one call handles, where the figure is for one.
    each: int = 1
    # Folders removed before each run, for work that starts from nothing.
    fresh: tuple[str, ...] = ()
    # The status that shows the job was done. 1 is a gate that failed.
    status: int = 0


def comparison(work: str, before: str, after: str, status: int, peer: str = "") -> Case:
    line, python = f"compare {before} {after}", f"planscope.compare('{before}', '{after}', include_plans=False)"
    return Case(work, line, line, python, peer=peer.partition(" ")[0], peer_command=peer, status=status)


def benchbox(files: str) -> str:
    return f"benchbox compare {files}-a.json {files}-b.json --include-plans --non-interactive"


def parsing(engine: str, folder: str, suffix: str) -> Case:
    files = sorted(glob(f"recorded/{folder}/tpch-q??.{suffix}"))
    texts = f"texts = [open(file).read() for file in {files}]"
    parser = f"from benchbox.core.query_plans.parsers.{engine.lower()} import {engine}QueryPlanParser as Parser"
    return Case(
        f"Parse and fingerprint a TPC-H plan of {engine}",
        rust=f"parse {' '.join(files)}",
        python="for text in texts: planscope.parse_plan(text).plan_fingerprint",
        setup=texts,
        peer="benchbox",
        peer_python="for text in texts: parser.parse_explain_output('q', text).plan_fingerprint",
        peer_setup=f"{texts}; {parser}; parser = Parser()",
        each=len(files),
    )


def show(work: str, run: str, query: str, position: int) -> Case:
    python = f"planscope.BenchmarkResults.load('{run}').queries[{position}].query_plan.render()"
    return Case(work, f"show-plan --run {run} --query-id {query}", f"show {run} {query}", python)


def page(work: str, before: str, after: str, status: int) -> Case:
    python = f"planscope.compare('{before}', '{after}').render('html')"
    return Case(work, f"compare {before} {after} --format html", f"page {before} {after}", python, status=status)


def whatif(work: str, database: str) -> Case:
    script = f"PRAGMA journal_mode = off; PRAGMA synchronous = off; {INDEX}"
    return Case(
        work,
        f'whatif {database} --query "{ORDERS}" --index "{INDEX}"',
        f'whatif {database} "{ORDERS}" "{INDEX}"',
        f"planscope.whatif('{database}', '{ORDERS}', index='{INDEX}')",
        peer="copy and build",
        peer_python=f"sqlite3.connect(shutil.copyfile('{database}', 'clone.db')).executescript('{script}')",
        peer_setup="import shutil, sqlite3",
    )


def of_workload(queries: str, name: str) -> list[Case]:
    source, config = f"--db app.db --workload {name}", f"{name}.toml"
    return [
        Case(
            f"Run {queries} on SQLite",
            f"run {source} --output run.json",
            f"run app.db {name}",
            f"planscope.run('app.db', '{name}')",
        ),
        Case(
            f"Accept {queries}", f"accept --config {config}", f"accept {config}", f"planscope.accept(config='{config}')"
        ),
        Case(f"Check {queries}", f"check --config {config}", f"check {config}", f"planscope.check(config='{config}')"),
        Case(
            f"Advise on {queries}",
            f"advise app.db --workload {name}",
            f"advise app.db {name}",
            f"planscope.advise('app.db', '{name}')",
        ),
        Case(f"Sweep {queries}", f"sweep {source}", f"sweep app.db {name}"),
    ]


def cases(sizes: Sizes) -> list[Case]:
    one, other, plans = "plans-a/40.txt", "plans-b/40.txt", f"{sizes.plans:,} plans"
    return [
        comparison("Compare two plans", one, other, 0, f"explainsql diff {one} {other}"),
        comparison(f"Compare {sizes.pairs:,} pairs of plan files", "plans-a", "plans-b", 1, "explainsql check plans-b"),
        comparison(f"Compare two plans of {sizes.partitions:,} partitions", "partitions-a.txt", "partitions-b.txt", 1),
        comparison("Compare two TPC-H runs", "tpch-a.json", "tpch-b.json", 0, benchbox("benchbox")),
        comparison("Compare them in BenchBox's files", "benchbox-a.json", "benchbox-b.json", 0, benchbox("benchbox")),
        comparison(f"Compare two runs of {plans}", "large-a.json", "large-b.json", 0, benchbox("benchbox-large")),
        comparison(
            f"Compare {plans} in BenchBox's files",
            "benchbox-large-a.json",
            "benchbox-large-b.json",
            0,
            benchbox("benchbox-large"),
        ),
        parsing("DuckDB", "duckdb-1.5.5", "plain.json"),
        parsing("PostgreSQL", "postgresql-18.6", "plain.json"),
        parsing("DataFusion", "datafusion-55.0.0", "indent.txt"),
        parsing("SQLite", "sqlite-3.53.4", "tree.txt"),
        show("Show one plan of a TPC-H run", "tpch-a.json", "q05", 4),
        show(f"Show one of {plans}", "large-a.json", "4-q05", 4),
        page("HTML report on two TPC-H runs", "tpch-a.json", "tpch-b.json", 0),
        page(f"HTML report on {sizes.pairs:,} pairs", "plans-a", "plans-b", 1),
        Case("Redact a TPC-H run", "redact tpch-a.json --key k", "redact tpch-a.json"),
        Case(f"Redact {plans}", "redact large-a.json --key k", "redact large-a.json"),
        Case("History of 2 TPC-H runs", "history few-runs", "history few-runs"),
        Case(f"History of {sizes.runs:,} TPC-H runs", "history runs", "history runs"),
        Case("Collect from 10 lines of log", "collect --log short.log -o out", "collect short.log", fresh=("out",)),
        Case(
            f"Collect from {sizes.log_lines:,} lines of log",
            "collect --log long.log -o out",
            "collect long.log",
            fresh=("out",),
        ),
        Case(
            "TPC-H at scale 0.1 on DuckDB, from nothing",
            f"run {TPCH}",
            peer="benchbox",
            peer_command=f"benchbox run {TPCH} --iterations 3 {OFFLINE}",
            fresh=("cache", "benchmark_runs"),
        ),
        Case(
            "Explain on a small SQLite file",
            f'explain app.db "{SQL}"',
            f'explain app.db "{SQL}"',
            f'planscope.explain("app.db", "{SQL}")',
        ),
        Case(
            "Diff two queries on it",
            f'diff app.db --before "{SQL}" --after "{REWRITE}"',
            f'diff app.db "{SQL}" "{REWRITE}"',
        ),
        whatif("What-if on 1 MB of SQLite", "orders-small.db"),
        whatif(f"What-if on {sizes.megabytes:,} MB", "orders.db"),
        *of_workload("3 queries", "few"),
        *of_workload(f"{sizes.queries:,} queries", "many"),
    ]
