//! Each file in `tests/comparisons/` holds a purpose, two plans, and what comparing them must give.
//! `PLANSCOPE_UPDATE_TREES=1` writes that last part instead.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use planscope_core::compare::{self, ChangeKind, Options};
use planscope_core::{Node, Op, Plan, QueryComparison, Verdict, limits, read};

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name)
}

pub fn plan(text: &str) -> Plan {
    read::plan(text, None).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

pub fn compared(before: &Plan, after: &Plan) -> QueryComparison {
    compare::plans(before, after, &Options::default())
}

pub fn kinds(compared: &QueryComparison) -> Vec<ChangeKind> {
    compared.changes.iter().map(|change| change.kind).collect()
}

fn outcome(before: &Plan, after: &Plan) -> String {
    let (compared, old, new) = (compared(before, after), before.fingerprints(), after.fingerprints());
    assert_eq!(before.fingerprint(), old.logical);
    let similarity = compared.similarity.unwrap();
    let mut text = format!("{} ({})", compared.verdict, compared.basis.unwrap());
    if let Some(work) = compared.work {
        write!(text, ", work {} → {}", work.before.total, work.after.total).unwrap();
    }
    writeln!(text, ", {:.0}% {}", similarity.overall * 100.0, similarity.band()).unwrap();
    let word = |old, new| if old == new { "same" } else { "other" };
    let (logical, normalized) = (word(old.logical, new.logical), word(old.normalized, new.normalized));
    writeln!(
        text,
        "fingerprints: {logical} logical, {normalized} normalized, {} physical",
        word(old.physical, new.physical)
    )
    .unwrap();
    for event in compared.changes.chunk_by(|a, b| a.message == b.message) {
        let kinds: Vec<_> = event.iter().map(|change| change.kind.to_string()).collect();
        writeln!(text, "[{}] {}", kinds.join(", "), event[0].message).unwrap();
    }
    compared.warnings.iter().for_each(|warning| writeln!(text, "warning: {warning}").unwrap());
    text
}

#[test]
fn every_case_gives_its_result() {
    let mut faults = String::new();
    for entry in fs::read_dir(folder("comparisons")).unwrap() {
        let file = entry.unwrap().path();
        let text = fs::read_to_string(&file).unwrap().replace("\r\n", "\n");
        let (given, expected) = text.split_once("--- expected\n").unwrap();
        let (before, after) = given.split_once("--- before\n").unwrap().1.split_once("--- after\n").unwrap();
        let found = outcome(&plan(before), &plan(after));
        if found != expected && std::env::var_os("PLANSCOPE_UPDATE_TREES").is_some() {
            fs::write(&file, format!("{given}--- expected\n{found}")).unwrap();
        } else if found != expected {
            writeln!(faults, "{}\nexpected:\n{expected}found:\n{found}", file.display()).unwrap();
        }
    }
    assert!(faults.is_empty(), "{faults}\nIf the new results are right, run again with PLANSCOPE_UPDATE_TREES=1");
}

#[test]
fn one_query_on_two_engines_is_more_alike_than_two_queries_on_one() {
    let mut plans = Vec::new();
    for query in ["q03", "q10", "q12", "q16"] {
        for engine in ["postgresql", "duckdb", "sqlite"] {
            plans.push((
                query,
                plan(&fs::read_to_string(folder("similarity").join(format!("{query}.{engine}.txt"))).unwrap()),
            ));
        }
    }
    let (mut one_query, mut one_engine) = (Vec::new(), Vec::new());
    for (at, (query, before)) in plans.iter().enumerate() {
        for (other, after) in &plans[..at] {
            let compared = compared(before, after);
            if query == other {
                assert!(matches!(compared.verdict, Verdict::Changed | Verdict::Unchanged) && compared.work.is_none());
                one_query.push(compared.similarity.unwrap().overall);
            } else if before.platform == after.platform {
                one_engine.push(compared.similarity.unwrap().overall);
            }
        }
    }
    let mean = |scores: &[f64]| scores.iter().sum::<f64>() / scores.len() as f64;
    assert!(mean(&one_query) > mean(&one_engine) + 0.3, "{one_query:.2?} against {one_engine:.2?}");
}

#[test]
fn ten_thousand_partitions_make_one_sentence() {
    let appended = |scan: fn(usize) -> String| {
        plan(&(0..10_000).fold("Append  (cost=0.00..9.00 rows=1 width=4)".to_owned(), |text, at| text + &scan(at)))
    };
    const FIGURES: &str = "(cost=0.00..1.00 rows=1 width=4)";
    let searched = appended(|at| {
        format!(
            "\n  ->  Index Scan using log_{at}_v on log_{at} log_{}  {FIGURES}\n        Index Cond: (v = 1)",
            at + 1
        )
    });
    let scanned = appended(|at| {
        format!("\n  ->  Seq Scan on log_{} log_{}  {FIGURES}\n        Filter: (v = 1)", 9_999 - at, at + 1)
    });
    let compared = compared(&searched, &scanned);
    assert_eq!(kinds(&compared), [ChangeKind::SearchToScan, ChangeKind::IndexRemoved]);
    assert!(compared.changes[0].message.starts_with("log, in 10,000 partitions"), "{}", compared.changes[0].message);
}

#[test]
fn a_thousand_levels_compare_on_a_small_stack() {
    let joined = |tables: Vec<usize>| {
        let scan = |at| Node { table: Some(format!("t{at}")), ..Node::new(Op::Scan, "Scan") };
        let join = |outer, inner| Node { children: vec![outer, inner], ..Node::new(Op::Join, "Join") };
        Plan::new("test", tables.into_iter().map(scan).reduce(join).unwrap())
    };
    let plans = [joined((0..1_000).collect()), joined((0..1_000).rev().collect())];
    let small_stack = std::thread::Builder::new().stack_size(256 << 10);
    let compared =
        std::thread::scope(|scope| small_stack.spawn_scoped(scope, || compared(&plans[0], &plans[1])).unwrap().join());
    assert_eq!(kinds(&compared.unwrap()), [ChangeKind::JoinOrderChanged]);
    limits::with_deep_stack(|| drop(plans));
}
