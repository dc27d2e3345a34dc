//! What must hold across PostgreSQL's formats and options.

use planscope_core::{Plan, read};

use crate::readers::{fixture, fixtures, text_of};

fn plan(name: &str) -> Plan {
    read::plan(&fixture(name), None).unwrap()
}

fn own_times(plan: &Plan) -> Vec<f64> {
    plan.nodes().map(|node| node.actual.unwrap().own_time_ms.unwrap()).collect()
}

#[test]
fn every_format_and_option_gives_one_plan() {
    let expected = plan("formats/analyze.txt");
    for file in fixtures("formats") {
        let found = read::plan(&text_of(&file), None).unwrap();
        assert_eq!(found.fingerprints(), expected.fingerprints(), "{}", file.display());
        for (found, expected) in found.nodes().zip(expected.nodes()) {
            let facts = |node: &planscope_core::Node| {
                let names = [&node.table, &node.alias, &node.label, &node.index];
                let lists = [&node.filters, &node.where_terms, &node.join_conditions, &node.group_keys];
                format!("{} {names:?} {lists:?} {:?} {}", node.name, node.role, node.correlated)
            };
            assert_eq!(facts(found), facts(expected), "{}", file.display());
            let rows = |node: &planscope_core::Node| node.actual.map(|actual| (actual.rows, actual.rows_removed));
            assert!(found.actual.is_none() || rows(found) == rows(expected), "{}", file.display());
        }
    }
}

#[test]
fn own_times_add_up_to_the_roots() {
    for (name, root_ms) in [("cte-exclusive-time.txt", 27.076), ("parallel-spill.txt", 78.010)] {
        let times = own_times(&plan(&format!("postgresql/{name}")));
        assert!(times.iter().all(|&time| time >= 0.0));
        assert!((times.iter().sum::<f64>() - root_ms).abs() < 0.02, "{name}: {times:?}");
    }
}

#[test]
fn pages_are_counted_once_and_none_is_missed() {
    // The root's buffers in the first two. The root misses the CTE's in the third, and the workers' in the last.
    for (name, pages) in [("subqueries", 956), ("parallel-cte", 1057), ("writing-cte", 109 + 53), ("pg12-workers", 132)]
    {
        assert_eq!(plan(&format!("postgresql/{name}.txt")).counters.pages, Some(pages), "{name}");
    }
}

#[test]
fn pages_count_serialization_and_not_planning() {
    let [cold, warm] = ["a", "b"].map(|side| plan(&format!("postgresql/planning-buffers.{side}.txt")));
    assert_eq!((cold.fingerprints(), cold.work()), (warm.fingerprints(), warm.work()));
    let serialized =
        warm.raw.replace("Execution", "Serialization: time=1.0 ms\n  Buffers: shared hit=40 read=2\nExecution");
    assert_eq!(read::plan(&serialized, None).unwrap().counters.pages, Some(45));
}

#[test]
fn a_log_gives_each_plan_with_its_whole_statement() {
    let plans = read::plans(&fixture("postgresql/auto-explain.log"), None).unwrap();
    let [text, json] = plans.as_slice() else { panic!("{} plans", plans.len()) };
    assert_eq!(text.fingerprints(), json.fingerprints());
    assert_eq!(text.sql, json.sql);
    assert!(text.sql.as_ref().unwrap().contains("count(*)\n\n  FROM box b -- note -> not a node\n"));
}

#[test]
fn every_kind_of_log_gives_a_plan_in_each_format() {
    for file in fixtures("logs") {
        let plans = read::plans(&text_of(&file), None).unwrap();
        assert_eq!(plans.len(), 4, "{}", file.display());
        for plan in &plans {
            assert_eq!(plan.fingerprints(), plans[0].fingerprints());
            assert_eq!(plan.sql.as_deref(), Some("SELECT count(*)\n  FROM \"shelf\" WHERE aisle = 2"));
            assert!(plan.execution_time_ms.is_some());
        }
    }
}

#[test]
fn a_line_break_inside_a_value_is_kept() {
    let text = "Seq Scan on box  (cost=0.00..1.00 rows=1 width=4)\n  Filter: (label = 'a\nNote: b'::text)\n";
    assert_eq!(read::plan(text, None).unwrap().root.filters, ["label = 'a\nNote: b'::text"]);
}

#[test]
fn redshifts_distribution_is_part_of_the_physical_plan() {
    let broadcast = fixture("redshift/distribution.txt");
    let collocated = broadcast.replace("DS_BCAST_INNER", "DS_DIST_NONE");
    let [broadcast, collocated] = [broadcast, collocated].map(|text| read::plan(&text, None).unwrap().fingerprints());
    assert_eq!(broadcast.logical, collocated.logical);
    assert_ne!(broadcast.physical, collocated.physical);
}
