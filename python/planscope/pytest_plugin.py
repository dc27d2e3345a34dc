"""The `planscope_queries` fixture, which records a test's queries as a workload."""

from collections.abc import Generator
from pathlib import Path

import pytest

from planscope._recorder import Recorder

RECORDER = pytest.StashKey[Recorder]()
SUMMARY = pytest.StashKey[str]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("planscope_workload", "the folder that planscope_queries writes to", default="queries")


@pytest.fixture
def planscope_queries(request: pytest.FixtureRequest) -> Recorder:
    """Records what the test sends through sqlite3, psycopg or SQLAlchemy, as a workload for `planscope check`."""
    return recorder_of(request.config)


def recorder_of(config: pytest.Config) -> Recorder:
    if RECORDER not in config.stash:
        config.stash[RECORDER] = Recorder()
        config.add_cleanup(config.stash[RECORDER].close)
    return config.stash[RECORDER]


def is_recorded(item: pytest.Item) -> bool:
    return planscope_queries.__name__ in getattr(item, "fixturenames", ())


def pytest_collection_finish(session: pytest.Session) -> None:
    # Before any fixture has connected, whatever its scope.
    if any(map(is_recorded, session.items)):
        recorder_of(session.config)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    """Only the test's body counts, so that its fixtures' seed data stays out."""
    if not is_recorded(item):
        yield
        return
    with recorder_of(item.config).recording(item.nodeid):
        yield


def pytest_sessionfinish(session: pytest.Session) -> None:
    config = session.config
    if RECORDER in config.stash and not config.option.collectonly:
        folder = Path(config.getini("planscope_workload"))
        added, known = config.stash[RECORDER].save(config.rootpath / folder)
        config.stash[SUMMARY] = f"planscope: recorded into {folder}: {len(added)} new, {len(known)} known"


def pytest_terminal_summary(terminalreporter: "pytest.TerminalReporter", config: pytest.Config) -> None:
    if SUMMARY in config.stash:
        terminalreporter.write_line(config.stash[SUMMARY])
