import os
import subprocess
import sys
import uuid

import pytest

pytest_plugins = ["pytester"]


@pytest.fixture(autouse=True)
def scratch(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PLANSCOPE_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.delenv("PLANSCOPE_DUCKDB_LIBRARY", raising=False)


@pytest.fixture
def server():
    def url(name):
        variable = f"PLANSCOPE_TEST_{name.upper()}"
        if variable not in os.environ:
            (pytest.fail if "PLANSCOPE_TEST_REQUIRE_ENGINES" in os.environ else pytest.skip)(f"{variable} is not set")
        return os.environ[variable]

    return url


@pytest.fixture
def postgres(server):
    """The URL of a new database."""
    import psycopg

    name = f"python_{uuid.uuid4().hex}"
    with psycopg.connect(server("postgres"), autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        yield f"{server('postgres').rpartition('/')[0]}/{name}"
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def command():
    def run(*args, status=0):
        line = [sys.executable, "-m", "planscope", *map(str, args)]
        done = subprocess.run(line, check=False, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr * (status == 2)

    return run
