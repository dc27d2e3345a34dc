import json
import os
import signal
import subprocess
import sys
import threading

import planscope
import pytest
from planscope import BenchmarkResults, LogicalOperatorType, create_plan_metadata_from_results


def test_the_command_runs_on_the_library_in_duckdbs_wheel():
    line = "run --platform duckdb --benchmark tpch --capture-plans --iterations 1"
    subprocess.run([sys.executable, "-m", "planscope", *line.split()], check=True)
    results = BenchmarkResults.load("benchmark_runs/latest/results.json")
    queries = results.phases["power"].queries
    assert (results.platform, len(queries), queries[0].query_id) == ("duckdb", 22, "q01")
    assert all(query.plan_fingerprint == query.query_plan.plan_fingerprint for query in queries)
    assert queries[0].plan_capture_time_ms > 0

    node = queries[0].query_plan.logical_root
    while node.children:
        node = node.children[0]
    assert (node.operator_type, node.table) == (LogicalOperatorType.SCAN, "lineitem")

    with open("benchmark_runs/latest/results.json") as file:
        assert planscope.compare(results, BenchmarkResults.from_dict(json.load(file))).passed


def test_two_seeds_differ_only_in_their_literals():
    runs = [planscope.run(benchmark="tpch", platform="duckdb", queries=["6"], seed=seed) for seed in (1, 2)]
    literal = [create_plan_metadata_from_results(run).plan_fingerprints for run in runs]
    masked = [create_plan_metadata_from_results(run, normalize_literals=True).plan_fingerprints for run in runs]
    assert list(literal[0]) == ["q06"] and literal[0] != literal[1] and masked[0] == masked[1]
    runs[0].save("one.json")
    assert planscope.compare("one.json", runs[0]).queries[0].verdict == "unchanged"


def test_other_threads_run_meanwhile_and_ctrl_c_cancels(tmp_path):
    (tmp_path / "app.db").touch()
    endless = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"
    (tmp_path / "w.sql").write_text(endless)
    # A job that a shell put in the background ignores the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        planscope.run(tmp_path / "app.db", "w.sql", timeout=60)
    assert "timeout" in planscope.run("app.db", "w.sql", timeout=0.05).queries[0].error
