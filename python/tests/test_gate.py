import shutil
from pathlib import Path

import planscope
import pytest


@pytest.fixture
def library(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[2] / "examples/library", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_check_is_false_once_a_migration_makes_a_query_worse(library):
    assert planscope.check()
    result = planscope.check(setup=["migrations", library / "proposed", "seed.sql"])
    assert not result
    worst = result.queries[0]
    assert (worst.query_id, worst.verdict) == ("my_loans", "regressed")
    assert worst.work_after.pages > worst.work_before.pages
    assert "loans_member was dropped" in result.render("markdown")


def test_accept_records_the_queries_named(library):
    assert planscope.accept("sign_in", baseline="elsewhere").written == ["sign_in"]
    assert planscope.check("sign_in", baseline="elsewhere")
    with pytest.raises(TypeError, match="basline"):
        planscope.check(basline="elsewhere")
