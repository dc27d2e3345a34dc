//! Work and findings in one plan, and what two runs' facts add to a comparison.

use planscope_core::compare::{self, CauseKind, Options, Pair};
use planscope_core::plan::{Actual, FindingKind, JoinMethod};
use planscope_core::run::{Execution, Index, Relation, ResultSummary};
use planscope_core::{Node, Op, Plan, Query, QueryComparison, Run, Statement, Verdict};

use crate::comparisons::plan;

const SEARCH: &str = "SEARCH job USING INDEX job_owner (owner=?)";
const SCAN: &str = "SCAN job";

/// A run of one query over one table of 5,000 rows with two indexes.
fn run(step: &str, rows_touched: Option<u64>, adjust: impl FnOnce(&mut Run)) -> Run {
    let mut plan = plan(&format!("QUERY PLAN\n`--{step}"));
    plan.counters.rows = rows_touched;
    let mut run = Run::of_plans([("q".to_owned(), plan)]);
    let index = |column| Index { name: format!("job_{column}"), definition: format!("({column})"), unique: false };
    let definition = "CREATE TABLE job (owner INT, state INT)".to_owned();
    let indexes = vec![index("owner"), index("state")];
    run.relations =
        vec![Relation { name: "job".into(), definition, indexes, rows: Some(5_000), ..Relation::default() }];
    run.relations[0].statistics = [("owner.distinct".into(), 900.0)].into();
    run.engine_version = Some("3.50".into());
    run.queries[0].relations = vec!["job".into()];
    run.queries[0].statement = Statement::new("SELECT state FROM job WHERE owner = 7");
    adjust(&mut run);
    run
}

fn judged(before: &Run, after: &Run, options: &Options) -> QueryComparison {
    compare::runs(before, after, options).unwrap().queries.remove(0)
}

/// The causes when a search became a scan, and `adjust` is all that else differs.
fn causes(adjust: impl FnOnce(&mut Run)) -> Vec<(CauseKind, String)> {
    let before = run(SEARCH, Some(10), |_| {});
    let compared = judged(&before, &run(SCAN, Some(5_000), adjust), &Options::default());
    compared.causes.into_iter().map(|cause| (cause.kind, cause.message)).collect()
}

#[test]
fn only_what_touches_the_query_is_a_cause() {
    let only = |kind, message: &str| vec![(kind, message.to_owned())];
    let noise = |run: &mut Run| {
        let job = &mut run.relations[0];
        job.indexes.pop();
        job.statistics = [("owner.distinct".into(), 2.0)].into();
    };
    let dropped = causes(|run| {
        noise(run);
        let job = &mut run.relations[0];
        (job.indexes, job.rows) = (Vec::new(), Some(5_100));
        job.definition = "CREATE TABLE job (owner INT, state INT, note TEXT)".into();
        run.settings.insert("cache_size".into(), "10".into());
    });
    assert_eq!(dropped, only(CauseKind::Schema, "index job_owner was dropped"));
    assert_eq!(causes(noise), only(CauseKind::Statistics, "statistics on job changed"));
    assert_eq!(
        causes(|run| run.relations[0].rows = Some(9_000)),
        only(CauseKind::Data, "job grew from 5,000 to 9,000 rows")
    );
    assert_eq!(
        causes(|run| run.engine_version = Some("3.51".into())),
        only(CauseKind::Version, "sqlite went from 3.50 to 3.51")
    );
    assert_eq!(
        causes(|run| run.relations[0].definition = "CREATE TABLE job (owner TEXT, state INT)".into()),
        only(CauseKind::Schema, "table job was altered: it now has owner TEXT")
    );
    assert_eq!(causes(|run| run.queries[0].statement.sql = "SELECT state\n  FROM job WHERE owner=7".into()), []);
}

#[test]
fn differences_list_what_touches_no_query_too() {
    let after = run(SCAN, None, |run| {
        run.relations[0].indexes.pop();
        run.relations.push(Relation { name: "note".into(), ..Relation::default() });
        run.settings.insert("cache_size".into(), "10".into());
    });
    let found = compare::differences(Pair { before: &run(SCAN, None, |_| {}), after: &after });
    let messages: Vec<_> = found.iter().map(|cause| &cause.message).collect();
    assert_eq!(messages, ["cache_size went from its default to 10", "index job_state was dropped", "note is new"]);
}

#[test]
fn by_structure_a_tiny_table_may_be_scanned() {
    for (rows, verdict) in [(Some(8), Verdict::Changed), (Some(5_000), Verdict::Regressed), (None, Verdict::Regressed)]
    {
        let sized = |run: &mut Run| run.relations[0].rows = rows;
        assert_eq!(judged(&run(SEARCH, None, sized), &run(SCAN, None, sized), &Options::default()).verdict, verdict);
    }
}

#[test]
fn missing_statistics_make_a_verdict_doubtful_unless_the_table_is_tiny() {
    for (rows, doubtful) in [(8, false), (5_000, true)] {
        let run = run(SCAN, None, |run| (run.relations[0].rows, run.relations[0].never_analyzed) = (Some(rows), true));
        let comparison = compare::runs(&run, &run, &Options::default()).unwrap();
        assert_eq!((comparison.queries[0].doubtful, !comparison.warnings.is_empty()), (doubtful, doubtful));
    }
}

#[test]
fn the_gate_fails_only_on_what_is_newly_wrong() {
    type State = fn(&mut Run);
    let fine: State = |_| {};
    let absent: State = |run| run.queries.clear();
    let planless: State = |run| run.queries[0].plan = None;
    let failing: State = |run| run.queries[0] = Query { id: "q".into(), error: Some("no".into()), ..Query::default() };
    let uncaptured: State = |run| (run.queries[0].plan, run.queries[0].capture_error) = (None, Some("no".into()));
    for (at, (before, after, verdict, fails)) in [
        (fine, absent, Verdict::Removed, true),
        (absent, fine, Verdict::Added, false),
        (fine, failing, Verdict::Failed, true),
        (absent, failing, Verdict::Failed, true),
        (failing, failing, Verdict::Failed, false),
        (failing, fine, Verdict::Added, false),
        (fine, uncaptured, Verdict::Failed, true),
        (uncaptured, uncaptured, Verdict::Failed, false),
        (uncaptured, failing, Verdict::Failed, true),
        (fine, planless, Verdict::Failed, true),
        (planless, planless, Verdict::Unchanged, false),
    ]
    .into_iter()
    .enumerate()
    {
        let compared = judged(&run(SCAN, None, before), &run(SCAN, None, after), &Options::default());
        assert_eq!((compared.verdict, compared.fails_gate), (verdict, fails), "case {at}");
    }
}

#[test]
fn time_fails_the_gate_only_when_asked_and_beyond_doubt() {
    let timed = |times: [f64; 3]| {
        run(SCAN, Some(5_000), |run| {
            run.queries[0].executions = times.map(|time_ms| Execution { time_ms, ..Execution::default() }).into()
        })
    };
    let (before, slower, erratic) = (timed([10.0, 10.5, 9.5]), timed([100.0, 104.0, 97.0]), timed([9.0, 100.0, 30.0]));
    let strict = Options { max_time_increase: Some(0.5), ..Options::default() };
    let pointed_out = judged(&before, &slower, &Options::default());
    assert!(!pointed_out.fails_gate && pointed_out.warnings[0].contains("10.0 times as long"), "{pointed_out:?}");
    let failed = judged(&before, &slower, &strict);
    assert_eq!((failed.verdict, failed.fails_gate, failed.violations.len()), (Verdict::Unchanged, true, 1));
    let doubted = judged(&before, &erratic, &strict);
    assert!(!doubted.fails_gate && doubted.warnings.is_empty());
}

#[test]
fn another_result_is_reported_unless_the_data_changed() {
    let giving = |digest: &str, rows| {
        run(SCAN, Some(5_000), |run| {
            run.queries[0].result = Some(ResultSummary { rows: 5, digest: Some(digest.into()) });
            run.relations[0].rows = Some(rows);
        })
    };
    let warnings = |after| judged(&giving("a", 5_000), &after, &Options::default()).warnings;
    assert!(warnings(giving("b", 5_000))[0].starts_with("the result changed"));
    assert!(warnings(giving("a", 5_000)).is_empty() && warnings(giving("b", 5_001)).is_empty());
}

#[test]
fn a_join_counts_its_pairs_and_its_build_once() {
    let work = |method, inner_rows, inner_loops| {
        let node =
            |op, rows, loops| Node { actual: Some(Actual { rows, loops, ..Actual::default() }), ..Node::new(op, "") };
        let children = vec![node(Op::Scan, 100.0, None), node(Op::Scan, inner_rows, inner_loops)];
        Plan::new("test", Node { join_method: Some(method), children, ..node(Op::Join, 7.0, None) })
            .work()
            .unwrap()
            .rows
    };
    assert_eq!(work(JoinMethod::NestedLoop, 50.0, None), 100 + 50 + 5_000);
    assert_eq!(work(JoinMethod::NestedLoop, 5_000.0, Some(100.0)), 100 + (5_000 + 99) + 7);
    assert_eq!(work(JoinMethod::Hash, 50.0, None), 100 + 50 + (50 + 7));
}

#[test]
fn findings_name_what_deserves_a_look() {
    let plan = plan(
        "Sort  (cost=9.00..9.01 rows=5 width=4) (actual rows=40000 loops=1)
  Sort Key: a.x
  Sort Method: external merge  Disk: 640kB
  ->  Nested Loop  (cost=0.00..8.00 rows=5 width=4) (actual rows=40000 loops=1)
        ->  Seq Scan on a  (cost=0.00..4.00 rows=5 width=4) (actual rows=20000 loops=1)
              Filter: (y = 1)
              Rows Removed by Filter: 980000
        ->  Index Scan using b_x on b  (cost=0.00..1.00 rows=1 width=4) (actual rows=2 loops=20000)
              Index Cond: (x = a.x)",
    );
    let findings = plan.findings();
    assert_eq!(
        findings.iter().map(|finding| (finding.kind, finding.node, &*finding.message)).collect::<Vec<_>>(),
        [
            (
                FindingKind::WastefulScan,
                2,
                "a: discards 98% of the 1,000,000 rows that it reads; an index that fits its filter may help"
            ),
            (FindingKind::BadEstimate, 2, "a: the planner expected 5 rows and found 20,000"),
            (FindingKind::Spill, 0, "Sort: ran out of memory and spilled 640 kB to disk"),
            (FindingKind::RepeatedLoop, 3, "b: is searched 20,000 times, once for each outer row"),
        ]
    );
}

#[test]
fn a_scan_that_a_limit_cut_short_is_no_bad_estimate() {
    let plan = plan(
        "Limit  (cost=0.00..1.00 rows=10 width=4) (actual rows=10 loops=1)
  ->  Seq Scan on a  (cost=0.00..900.00 rows=50000 width=4) (actual rows=10 loops=1)
        Filter: (y > 1)",
    );
    assert_eq!(plan.findings(), []);
}
