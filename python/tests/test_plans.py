import threading

import planscope
import pytest
from planscope import LogicalOperatorType, compare_query_plans, parse_plan

SEARCH = """\
Limit  (cost=0.29..8.30 rows=1 width=4)
  ->  Index Scan using by_email on users  (cost=0.29..8.30 rows=1 width=4)
        Index Cond: (email = 'a'::text)
"""
SCAN = """\
Limit  (cost=0.00..4580.00 rows=1 width=4)
  ->  Seq Scan on users  (cost=0.00..4580.00 rows=1 width=4)
        Filter: (email = 'a'::text)
"""


def test_a_plan_is_a_tree_of_typed_nodes():
    plan = parse_plan(SEARCH)
    (scan,) = plan.logical_root.children
    assert (plan.platform, plan.logical_root.operator_type) == ("postgresql", LogicalOperatorType.LIMIT)
    assert scan.operator_type is LogicalOperatorType.SCAN
    assert (scan.table, scan.index, scan.access, scan.children) == ("users", "by_email", "search", [])
    assert "by_email" in planscope.render_plan(plan)
    assert plan.to_dict()["fingerprint"] == plan.plan_fingerprint
    assert "<iframe" in plan._repr_html_()


def test_only_the_normalized_forms_ignore_a_literal():
    one, other = parse_plan(SCAN), parse_plan(SCAN.replace("'a'", "'b'"))
    assert one.plan_fingerprint != other.compute_plan_fingerprint()
    assert one.normalized_fingerprint == other.compute_plan_fingerprint(normalize_literals=True)
    scans = [plan.logical_root.children[0] for plan in (one, other)]
    assert len({scan.get_structural_signature() for scan in scans}) == 2
    assert len({scan.get_structural_signature(normalize_literals=True) for scan in scans}) == 1


def test_two_plans_compare():
    found = compare_query_plans(parse_plan(SEARCH), parse_plan(SCAN))
    assert (found.verdict, found.basis) == ("regressed", "estimated")
    assert "search_to_scan" in [change.kind for change in found.changes]
    assert 0.5 < found.similarity.overall_similarity < 1
    assert found.similarity.type_mismatches == 1
    assert compare_query_plans(parse_plan(SEARCH), parse_plan(SCAN), max_work_increase=1000).verdict == "changed"


def test_what_is_no_plan_raises():
    with pytest.raises(planscope.PlanscopeError, match="EXPLAIN"):
        parse_plan("hello")


def test_a_very_deep_plan_works_on_a_small_stack():
    lines = ["Materialize  (cost=0.00..1.00 rows=1 width=4)"]
    lines += [" " * (6 * level + 2) + "->  Materialize  (cost=0.00..1.00 rows=1 width=4)" for level in range(1500)]
    lines += [" " * (6 * 1500 + 2) + "->  Seq Scan on t  (cost=0.00..1.00 rows=1 width=4)"]
    verdicts = []

    def work():
        plan = parse_plan("\n".join(lines))
        assert plan.logical_root.get_structural_signature() == plan.plan_fingerprint
        assert plan.render("json")
        verdicts.append(compare_query_plans(plan, plan).verdict)

    previous = threading.stack_size(1 << 20)
    thread = threading.Thread(target=work)
    thread.start()
    threading.stack_size(previous)
    thread.join()
    assert verdicts == ["unchanged"]
