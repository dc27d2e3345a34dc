//! BenchBox's result files as runs.

use std::io::BufReader;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use planscope_core::plan::{JoinType, Role};
use planscope_core::run::{Fetch, Phase};
use planscope_core::{Op, Plan, Run};
use serde_json::{Value, json};

fn operator(kind: &str, name: &str, mut fields: Value, children: &[Value]) -> Value {
    fields["operator_type"] = kind.into();
    fields["physical_operator"] = json!({ "operator_type": name, "properties": { "total_cost": 9.5 } });
    fields["children"] = children.into();
    fields
}

fn scan(name: &str, table: &str) -> Value {
    operator("Scan", name, json!({ "table_name": table }), &[])
}

fn plans_file(platform: &str, roots: &[(&str, Value)]) -> String {
    let entry = |root| json!({ "capture_time_ms": 1.5, "plan": { "platform": platform, "logical_root": root } });
    let queries: Value = roots.iter().map(|(key, root)| (*key, entry(root))).collect();
    json!({ "plans_captured": roots.len(), "queries": queries }).to_string()
}

fn only_plan(platform: &str, root: Value) -> Plan {
    let run = Run::from_benchbox(&plans_file(platform, &[("Q1#0", root)]), None).unwrap();
    run.queries[0].plan.as_ref().unwrap().load().unwrap().into_owned()
}

#[test]
fn iterations_gather_under_one_query_and_streams_stay_apart() {
    let timing = |id, stream, run_type, test_type, status| {
        json!({ "id": id, "iter": 1, "ms": 2.5, "rows": 1, "stream": stream, "run_type": run_type,
                "test_type": test_type, "status": status })
    };
    let results = json!({
        "benchmark": { "id": "tpch", "scale_factor": 0.01 },
        "platform": { "name": "PostgreSQL", "version": "18.6" },
        "queries": [
            timing("5", 0, "warmup", "power", "SUCCESS"),
            timing("5", 1, "measurement", "power", "SUCCESS"),
            timing("6", 1, "measurement", "power", "FAILED"),
            timing("5", 0, "measurement", "throughput", "SUCCESS"),
        ],
    })
    .to_string();
    let roots = [("Q5#0:power", "warm"), ("Q5#1", "measured"), ("Q5#0:throughput", "streamed")];
    let plans = plans_file("postgresql", &roots.map(|(key, table)| (key, scan("Seq Scan", table))));
    assert!(Run::is_benchbox(&results) && Run::is_benchbox(&plans));

    let run = Run::from_benchbox(&results, Some(&plans)).unwrap();
    let [power, failed, streamed] = run.queries.as_slice() else { panic!("{:?}", run.queries) };
    let table =
        |query: &planscope_core::Query| query.plan.as_ref().unwrap().load().unwrap().root.table.clone().unwrap();
    assert_eq!((power.key(), power.executions.len(), power.times_ms().count()), ("q05".into(), 2, 1));
    assert_eq!((table(power), table(streamed)), ("measured".into(), "streamed".into()));
    assert_eq!((streamed.key(), streamed.phase), ("q05#1".into(), Phase::Throughput));
    assert!(failed.error.is_some());
    assert_eq!(run.platform, "postgresql");
    assert!(Run::from_benchbox(&results[..results.len() / 2], None).is_err());
}

#[test]
fn postgresql_subqueries_get_their_roles_back() {
    let conditions = json!({ "join_type": "left", "join_conditions": ["(a.x < (SubPlan 2))", "(a.id = b.id)"] });
    let plan = only_plan(
        "postgresql",
        operator("Join", "Hash Join", conditions, &["i", "a", "b", "s"].map(|table| scan("Seq Scan", table))),
    );
    let roles: Vec<_> = plan.root.children.iter().map(|child| child.role).collect();
    assert_eq!(roles, [Some(Role::InitPlan), None, Some(Role::Inner), Some(Role::SubPlan)]);
    assert_eq!((plan.root.name.as_str(), plan.cost()), ("Hash Left Join", Some(9.5)));
    assert_eq!(plan.root.join_conditions, ["a.id = b.id"]);
}

#[test]
fn the_engines_own_words_overrule_benchboxs_guesses() {
    let details = json!({ "Join Type": "SEMI", "Conditions": "id = shelf_id" }).to_string();
    let fields = json!({ "join_type": "inner", "join_conditions": [details] });
    let scans = [scan("SEQ_SCAN", "shop.main.shelf"), scan("SEQ_SCAN", "shop.main.box")];
    let duckdb = only_plan("duckdb", operator("Join", "HASH_JOIN", fields, &scans));
    assert_eq!((duckdb.root.join_type, duckdb.root.children[1].table.as_deref()), (Some(JoinType::Semi), Some("box")));

    let fields = json!({ "join_type": "left", "join_conditions": ["(id@0, shelf_id@2)"] });
    let datafusion = only_plan("datafusion", operator("Join", "HashJoinExec", fields, &scans));
    assert_eq!((datafusion.root.join_type, datafusion.root.join_conditions), (None, vec!["id = shelf_id".into()]));
}

#[test]
fn sqlites_chain_of_steps_becomes_a_join() {
    let plan =
        only_plan("sqlite", operator("Scan", "SCAN", json!({ "table_name": "shelf" }), &[scan("INDEX_SCAN", "box")]));
    assert_eq!(plan.nodes().map(|node| node.op).collect::<Vec<_>>(), [Op::Join, Op::Scan, Op::Scan]);
}

#[test]
fn a_plan_that_benchbox_cut_is_not_used() {
    let root = operator("Sort", "Sort", json!({}), &[json!({ "operator_type": "Join", "truncated_at_depth": 51 })]);
    let run = Run::from_benchbox(&plans_file("postgresql", &[("1", root)]), None).unwrap();
    assert!(run.queries[0].plan.is_none() && run.queries[0].capture_error.is_some());
}

#[test]
fn plans_that_stay_in_their_file_read_as_the_others_do() {
    let cut = operator("Sort", "Sort", json!({}), &[json!({ "operator_type": "Join", "truncated_at_depth": 51 })]);
    let odd = operator("Scan", "Seq Scan", json!({ "filter_expressions": [r#"a = '}"{é\'"#] }), &[]);
    let text = plans_file("postgresql", &[("1", odd), ("2", cut), ("3", Value::Null), ("4", scan("Seq Scan", "t"))]);
    let whole = json!(Run::from_benchbox(&text, None).unwrap());
    let (file, fetches) = (text.clone(), Arc::new(AtomicUsize::new(0)));
    let counter = fetches.clone();
    let fetch: Fetch = Arc::new(move |bytes| {
        counter.fetch_add(1, Ordering::Relaxed);
        Ok(file[bytes.start as usize..bytes.end as usize].to_owned())
    });
    // Each kind of token comes to lie across two reads.
    for buffer in [1, 2, 7, 4096] {
        fetches.store(0, Ordering::Relaxed);
        let run = Run::from_large_benchbox(None, BufReader::with_capacity(buffer, text.as_bytes()), &fetch).unwrap();
        assert_eq!(fetches.load(Ordering::Relaxed), 1, "only the plan that tells the platform is built");
        assert_eq!(json!(run), whole);
    }
    assert!(Run::from_large_benchbox(None, &text.as_bytes()[..text.len() / 2], &fetch).is_err());
}
