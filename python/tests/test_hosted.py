"""The hosted platforms, through stand-ins for their vendors' packages. No test here reaches a service."""

import json
import os
import sys
import threading
from pathlib import Path
from types import ModuleType, SimpleNamespace

import planscope
import pytest
from planscope import PlanscopeError, _connectors, _drivers

PLANS = Path(__file__).parents[2] / "crates/planscope-core/tests/plans"

#: The driver's module, the rest of a URL, a plan, and some of what `connect` must be given.
VENDORS = {
    "snowflake": (
        "snowflake.connector",
        "me:s%40cret@org-acct/shop/public?warehouse=w&login_timeout=5",
        "snowflake/join.plain.json",
        {"account": "org-acct", "password": "s@cret", "schema": "public", "warehouse": "w", "login_timeout": 5},
    ),
    "databricks": (
        "databricks.sql",
        "token:s%40cret@host.invalid/main?http_path=/sql/1",
        "databricks/photon.txt",
        {"server_hostname": "host.invalid", "access_token": "s@cret", "http_path": "/sql/1", "enable_telemetry": False},
    ),
    "bigquery": ("google.cloud.bigquery.dbapi", "project/shop", "bigquery/join.json", {}),
    "athena": (
        "pyathena",
        "key:s%40cret@eu-west-1/shop?work_group=g&aws_session_token=a+b=",
        "athena/partitions.txt",
        {
            "region_name": "eu-west-1",
            "aws_secret_access_key": "s@cret",
            "aws_session_token": "a+b=",
            "schema_name": "shop",
            "work_group": "g",
        },
    ),
    "firebolt": (
        "firebolt.db",
        "id:s%40cret@account/shop?engine_name=e",
        "firebolt/named-columns.txt",
        {"auth": ("id", "s@cret", False), "account_name": "account", "database": "shop", "engine_name": "e"},
    ),
    "synapse": (
        "mssql_python",
        "me:s%40cret}@host.invalid:1433/shop",
        "synapse/broadcast-join.xml",
        {"autocommit": True},
    ),
    "fabric": ("mssql_python", "host.invalid/shop?Authentication=A", "sqlserver/lookup-and-hash-join.sqlplan", {}),
}
QUERY = "SELECT a FROM t WHERE b = 'x%%'"


class Cursor:
    description, rowcount = None, -1

    def __init__(self, service):
        self.service, self.rows = service, []

    def execute(self, sql):
        service = self.service
        service.cursors.add(self)
        if service.platform == "bigquery":
            sql = sql.replace("%%", "%")
        planning = service.showplan or sql.startswith("EXPLAIN")
        if sql.startswith("SET SHOWPLAN_XML"):
            service.showplan = sql.endswith("ON")
        elif planning:
            self.description, self.rows = [("plan",)], [(service.plan,)]
        else:
            service.executed.append(sql)
            if "endless" in sql:
                assert service.cancelled.wait(60)
            if "CANCEL" in sql:
                service.cancelled.set()
            if sql.startswith("SELECT"):
                self.description, self.rows = [("a",)], [(1,), (None,)]
                self.query_job = SimpleNamespace(_properties=json.loads(service.plan)) if service.has_jobs else None

    def fetchmany(self, size):
        rows, self.rows = self.rows, []
        return rows

    def cancel(self):
        self.service.cancelled.set()

    def close(self):
        pass


@pytest.fixture(params=VENDORS)
def service(request, monkeypatch, tmp_path):
    platform = request.param
    name, rest, plan, expected = VENDORS[platform]
    service = SimpleNamespace(platform=platform, url=f"{platform}://{rest}", expected=expected, executed=[], open=0)
    service.plan, service.showplan, service.cancelled = (PLANS / plan).read_text(), False, threading.Event()
    service.has_jobs, service.cursors = platform == "bigquery", set()
    monkeypatch.setattr(os, "environ", os.environ.copy())

    def module(name, **members):
        monkeypatch.setitem(sys.modules, name, made := ModuleType(name))
        vars(made).update(members)
        return made

    class Connection:
        __module__, is_pyformat, session_id = name, True, 7

        def __init__(self, *args, **keywords):
            service.args, service.keywords = args, keywords
            service.open += 1

        def cursor(self):
            return Cursor(service)

        def close(self):
            service.open -= 1

    service.driver = module(name, connect=Connection, paramstyle="pyformat")
    module("google.cloud.bigquery", Client=SimpleNamespace, QueryJobConfig=SimpleNamespace)
    module("firebolt.client.auth", ClientCredentials=lambda *pair, use_token_cache: (*pair, use_token_cache))
    package = _connectors.CONNECTORS[platform].packages
    (record := tmp_path / f"site/{package.replace('-', '_')}-1.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text(f"Name: {package}\nVersion: 1\n")
    monkeypatch.syspath_prepend(record.parent)
    return service


def test_a_run_executes_each_query_once_and_no_write(service):
    Path("w.sql").write_text(f"{QUERY}; DELETE FROM t; DROP TABLE t")
    results = planscope.run(service.url, "w.sql")
    query, delete, drop = results.queries
    assert (query.rows, query.query_plan.platform) == (2, service.platform)
    assert delete.not_executed and drop.not_executed
    assert [sql for sql in service.executed if " t" in sql and "SET" not in sql] == [QUERY]
    assert "cret" not in results.render("json") and service.open == 0

    assert service.expected.items() <= service.keywords.items()
    if service.platform == "snowflake":
        assert os.environ["SNOWFLAKE_DISABLE_PLATFORM_DETECTION"] == "true"
    if service.platform == "firebolt":
        # Its driver keeps what was SET in the cursor.
        assert len(service.cursors) == 1
    if service.platform == "synapse":
        assert service.args == ("Server={host.invalid,1433};Database={shop};UID={me};PWD={s@cret}}}",)
    if service.platform == "bigquery":
        job = {"use_query_cache": False, "job_timeout_ms": 300_000, "default_dataset": "project.shop"}
        assert vars(service.args[0].default_query_job_config) == job


def test_check_passes_on_an_unchanged_plan(service):
    Path("w.sql").write_text(QUERY)
    gate = {"db": service.url, "workload": "w.sql", "baseline": "baselines", "analyze": service.has_jobs}
    assert planscope.accept(**gate).written == ["w"]
    assert planscope.check(**gate)


def test_an_applications_connection_is_explained_in_its_own_paramstyle_and_stays_open(service):
    connection, query = service.driver.connect(), ("SELECT a FROM t WHERE b = %(b)s", {"b": "x%%"})
    named = {"platform": service.platform} if service.driver.__name__ == "mssql_python" else {}
    if service.has_jobs:
        with pytest.raises(PlanscopeError, match="bills"):
            planscope.explain(connection, *query)
    assert planscope.explain(connection, *query, analyze=service.has_jobs, **named).platform == service.platform
    assert [sql for sql in service.executed if "FROM t" in sql or "SET" in sql] == [QUERY] * service.has_jobs
    assert service.open == 1
    if named:
        assert planscope.explain(connection, "SELECT a FROM t WHERE b = ?", ["x"], **named).platform == service.platform


def test_the_timeout_cancels(service):
    Path("w.sql").write_text("SELECT endless FROM t")
    assert "timeout" in planscope.run(service.url, "w.sql", timeout=1).queries[0].error
    assert service.cancelled.is_set()


def test_a_drivers_complaint_loses_the_password(service):
    def refuse(*args, **keywords):
        raise OSError(f"no entry for {keywords} {args}")

    service.driver.connect = refuse
    with pytest.raises(PlanscopeError, match="no entry") as raised:
        planscope.explain(service.url, QUERY)
    assert "@cret" not in str(raised.value)


@pytest.mark.parametrize("password", ["Zq/Zq", "Zq?Zq", "Zq#Zq"])
def test_a_password_that_would_end_the_host_reaches_no_driver(service, password):
    with pytest.raises(PlanscopeError, match="%2F") as raised:
        planscope.explain(f"{service.platform}://me:{password}@host.invalid/shop", QUERY)
    assert "Zq" not in str(raised.value) and not hasattr(service, "keywords")


def test_a_missing_package_is_named(command):
    assert sorted(_connectors.CONNECTORS) == _drivers.CONNECTED
    assert "pip install firebolt-sdk" in command("explain", "firebolt://account.invalid/shop", QUERY, status=2)
