//! What must hold for the plans of the distributed, hosted and MySQL dialects, beyond their stored trees.

use std::path::{Path, PathBuf};

use planscope_core::{Plan, ReadError, read};

use crate::readers::{fixtures, text_of};

const FOLDERS: [&str; 12] = [
    "athena",
    "bigquery",
    "databend",
    "doris",
    "mariadb",
    "mysql",
    "presto",
    "singlestore",
    "snowflake",
    "sqlserver",
    "synapse",
    "trino",
];

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/plans").join(name)
}

fn plan(name: &str) -> Plan {
    read::plan(&text_of(&path(name)), None).unwrap()
}

#[test]
fn one_plan_has_one_fingerprint_in_every_format() {
    for (one, other) in [
        ("trino/anti-joins.plain.txt", "trino/anti-joins.plain.json"),
        ("mysql/tpch-q20.tree.txt", "mysql/tpch-q20.v2.json"),
        ("mariadb/tpch-q06.plain.json", "mariadb/tpch-q06.analyze.json"),
        ("snowflake/join.plain.txt", "snowflake/join.plain.json"),
        ("snowflake/join.plain.txt", "snowflake/join.table.txt"),
    ] {
        assert_eq!(plan(one).fingerprints(), plan(other).fingerprints(), "{one} and {other}");
    }
}

#[test]
fn generated_ids_and_partition_lists_change_no_fingerprint() {
    for (name, old, new) in [
        ("athena/partitions.txt", "[2024-01-03]", "[2024-01-03], [2024-01-04]"),
        ("athena/partitions.txt", "line_0", "line_44"),
        ("databend/anti-joins.plain.txt", "25 (#25)", "31 (#31)"),
        ("doris/fragments.txt", "[#3]", "[#13]"),
        ("mysql/tpch-q20.tree.txt", "#4", "#7"),
        ("sqlserver/lookup-and-hash-join.sqlplan", "Expr1004", "Expr1011"),
        ("sqlserver/lookup-and-hash-join.sqlplan", "A1B2C3D4", "0F0F0F0F"),
        ("synapse/broadcast-join.xml", "TEMP_ID_7", "TEMP_ID_812"),
        ("bigquery/join.json", "$40", "$77"),
    ] {
        let text = text_of(&path(name));
        assert!(text.contains(old), "{name} lacks {old}");
        let renumbered = read::plan(&text.replace(old, new), None).unwrap();
        assert_eq!(renumbered.fingerprints(), plan(name).fingerprints(), "{name}: {old}");
    }
}

#[test]
fn a_new_literal_changes_only_the_fingerprint_that_keeps_literals() {
    for (name, old) in [
        ("athena/partitions.txt", "NZ"),
        ("presto/self-join.plain.txt", "ASIA"),
        ("mysql/tpch-q20.tree.txt", "CANADA"),
        ("sqlserver/lookup-and-hash-join.sqlplan", "Oslo"),
        ("synapse/broadcast-join.xml", "Oslo"),
        ("snowflake/join.plain.txt", "Oslo"),
        ("bigquery/join.json", "Oslo"),
        ("doris/shape.txt", "Oslo"),
    ] {
        let before = plan(name).fingerprints();
        let after = read::plan(&text_of(&path(name)).replace(old, "Lima"), None).unwrap().fingerprints();
        assert!(before.logical != after.logical && before.normalized == after.normalized, "{name}");
    }
}

#[test]
fn a_bigquery_job_does_not_say_who_ran_it() {
    let plan = plan("bigquery/join.json");
    assert!(!serde_json::to_string(&plan).unwrap().contains("example.com"));
    assert_eq!(read::plan(&plan.raw, None).unwrap(), plan);
}

#[test]
fn a_plan_that_lost_a_table_to_a_cut_is_refused() {
    let tables = |plan: &Plan| plan.nodes().filter(|node| node.table.is_some()).count();
    for name in [
        "trino/anti-joins.plain.txt",
        "presto/self-join.plain.txt",
        "databend/anti-joins.plain.txt",
        "doris/fragments.txt",
        "doris/shape.txt",
        "singlestore/joins.txt",
        "snowflake/join.plain.txt",
    ] {
        let (text, whole) = (text_of(&path(name)), tables(&plan(name)));
        for (end, _) in text.match_indices('\n') {
            let cut = read::plan(&text[..end], None);
            assert!(cut.is_err() || cut.is_ok_and(|plan| tables(&plan) == whole), "{name} cut at {end}");
        }
    }
}

#[test]
fn an_engines_error_is_quoted() {
    for error in [
        "Query 20240101_000000_00001_abcde failed: line 1:15: Table 'hive.shop.t' does not exist",
        "ERROR 1146 (42S02): Table 'shop.t' doesn't exist",
        r#"{"kind": "bigquery#job", "status": {"errorResult": {"message": "Not found: Table shop.t"}}}"#,
    ] {
        assert!(matches!(read::plan(error, None), Err(ReadError::EngineError(text)) if text.contains("shop.t")));
    }
}

#[test]
fn no_damage_makes_a_reader_panic() {
    const MARKS: [&str; 12] = ["", "'", "\"", "(", ")", "[", "]", "é", "\n", ".", ":", " "];
    let mut survivors = 0;
    for file in FOLDERS.into_iter().flat_map(fixtures) {
        let text = text_of(&file);
        let places: Vec<_> = text.char_indices().map(|(at, _)| at).collect();
        // Sixty places in each file keep the test quick.
        for (round, pair) in places.windows(2).step_by(places.len() / 60 + 1).enumerate() {
            let damaged = [&text[..pair[0]], MARKS[round % MARKS.len()], &text[pair[1]..]].concat();
            survivors += usize::from(read::plans(&damaged, None).is_ok());
        }
    }
    assert!(survivors > 1000, "most damage is harmless, so the readers must have run");
}
