//! Files of format version 1 open whole in every later planscope. They are never written again.

use planscope::{Run, Verdict, compare, input};
use serde_json::{Value, json};

use crate::support::repository;

const RUNS: [&str; 3] = ["sqlite.json", "postgresql.json", "duckdb.json"];

fn open(name: &str) -> (Run, Value) {
    let path = repository().join("crates/planscope/tests/stored/v1").join(name);
    (input::open(&path, None).unwrap(), serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap())
}

/// Later versions may add keys. They may not lose or change one.
#[track_caller]
fn assert_holds(loaded: &Value, stored: &Value, at: &str) {
    match stored {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| assert_holds(&loaded[key], field, &format!("{at}/{key}")));
        }
        Value::Array(items) => {
            assert_eq!(loaded.as_array().map(Vec::len), Some(items.len()), "{at}");
            items.iter().enumerate().for_each(|(n, item)| assert_holds(&loaded[n], item, &format!("{at}/{n}")));
        }
        _ => assert_eq!(loaded, stored, "{at}"),
    }
}

#[test]
fn every_stored_fact_survives_loading_and_gives_the_recorded_work() {
    for name in RUNS.into_iter().chain(["baseline.json"]) {
        let (mut run, mut stored) = open(name);
        assert_eq!(stored["format_version"], 1);
        // Until it is built, a plan would be written back as the text that it was.
        for plan in run.queries.iter_mut().filter_map(|query| query.plan.as_mut()) {
            *plan = plan.load().unwrap().into_owned().into();
        }
        // These are there for other tools, and are worked out anew.
        for plan in stored["queries"].as_array_mut().unwrap().iter_mut().filter_map(|query| query.get_mut("plan")) {
            plan.as_object_mut().unwrap().retain(|key, _| !key.ends_with("fingerprint") && key != "reader_version");
        }
        stored.as_object_mut().unwrap().remove("format_version");
        assert_holds(&json!(run), &stored, name);
    }
}

#[test]
fn stored_runs_give_the_recorded_verdicts() {
    let verdict = |before: (&Run, &str), after: (&Run, &str)| {
        let plan = |(run, id): (&Run, &str)| run.find(id)[0].plan.as_ref().unwrap().load().unwrap().into_owned();
        compare::plans(&plan(before), &plan(after), &compare::Options::default()).verdict
    };
    for name in RUNS {
        let (run, _) = open(name);
        assert_eq!(verdict((&run, "by_key"), (&run, "by_sum")), Verdict::Regressed, "{name}");
        assert_eq!(verdict((&run, "by_sum"), (&run, "by_key")), Verdict::Improved, "{name}");
    }
    assert_eq!(verdict((&open("baseline.json").0, "totals"), (&open("sqlite.json").0, "totals")), Verdict::Unchanged);
}
