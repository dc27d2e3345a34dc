//! What each dialect's fingerprints must and must not depend on, and what its reader must refuse.

use std::assert_matches;

use planscope_core::{Fingerprints, Plan, ReadError, read};

use crate::readers::{all_fixtures, fixture, text_of};

fn plan(file: &str) -> Plan {
    read::plan(&fixture(file), None).unwrap()
}

fn fingerprints(text: &str) -> Fingerprints {
    read::plan(text, None).unwrap().fingerprints()
}

#[test]
fn one_plan_has_the_same_fingerprints_in_every_format() {
    for (one, other) in [
        ("duckdb/1.5.5-tpch-q04.plain.json", "duckdb/1.5.5-tpch-q04.analyze.json"),
        ("duckdb/1.5.5-extra-17.plain.json", "duckdb/1.5.5-extra-17.plain.txt"),
        ("duckdb/2.0.0-extra-02.plain.json", "duckdb/2.0.0-extra-02.analyze.json"),
        ("duckdb/2.0.0-extra-02.plain.json", "duckdb/2.0.0-extra-02.analyze.txt"),
        ("duckdb/estimates.rows300.json", "duckdb/estimates.rows12000.json"),
        ("datafusion/tpch-q06.indent.txt", "datafusion/tpch-q06.indent-table.txt"),
        ("datafusion/tpch-q06.indent.txt", "datafusion/tpch-q06.analyze.txt"),
        ("clickhouse/tpch-q06.actions.json", "clickhouse/tpch-q06.legacy-actions.txt"),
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
fn generated_ids_paths_and_statistics_reach_no_fingerprint() {
    for (file, from, to) in [
        ("duckdb/1.5.5-tpch-q04.plain.json", "memory.", "\\\"other file\\\"."),
        ("duckdb/estimates.rows300.json", "utinyint(#0, 0)", "usmallint(#0, 7)"),
        ("duckdb/estimates.rows300.json", "sum_no_overflow", "sum"),
        ("datafusion/extra-06.indent.txt", "data/tpch/", "s3://elsewhere/"),
        ("datafusion/extra-06.indent.txt", ", 4)", ", 32)"),
        ("sail/tpch-q12.plain.txt", "#", "#9"),
        ("spark/extra-06.final.txt", "#", "#9"),
        ("spark/pruning-and-reuse.txt", "plan_id=40", "plan_id=7"),
        ("clickhouse/tpch-q06.actions.json", "__table1", "__table5"),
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
        let text = fixture(file);
        assert!(text.contains(from), "{file} has no {from}");
        assert_eq!(fingerprints(&text), fingerprints(&text.replace(from, to)), "{file}: {from}");
    }
}

#[test]
fn a_bare_value_is_fingerprinted_and_can_be_masked() {
    for (file, from, to) in [
        ("datafusion/tpch-q06.indent.txt", "1994-01-01", "1997-06-30"),
        ("sail/tpch-q12.plain.txt", "MAIL", "AIR REG"),
        ("spark/tpch-q19.plain.txt", "Brand#12", "Brand#55"),
        ("spark/tpch-q19.plain.txt", "DELIVER IN PERSON", "NONE"),
        ("databricks/photon.txt", "dark red", "blue"),
        ("athena/partitions.txt", "NZ", "Lima"),
        ("presto/self-join.plain.txt", "ASIA", "Lima"),
        ("mysql/tpch-q20.tree.txt", "CANADA", "Lima"),
        ("sqlserver/lookup-and-hash-join.sqlplan", "Oslo", "Lima"),
        ("synapse/broadcast-join.xml", "Oslo", "Lima"),
        ("snowflake/join.plain.txt", "Oslo", "Lima"),
        ("bigquery/join.json", "Oslo", "Lima"),
        ("doris/shape.txt", "Oslo", "Lima"),
    ] {
        let (before, after) = (fingerprints(&fixture(file)), fingerprints(&fixture(file).replace(from, to)));
        assert_ne!(before.logical, after.logical, "{file}: {from}");
        assert_eq!(before.normalized, after.normalized, "{file}: {from}");
    }
}

#[test]
fn the_order_of_join_conditions_is_physical() {
    let [before, after] = ["1.1.1", "1.2.0"]
        .map(|version| plan(&format!("duckdb/left-join-condition-order.{version}.json")).fingerprints());
    assert_eq!(before.logical, after.logical);
    assert_ne!(before.physical, after.physical);
}

#[test]
fn a_plan_without_its_last_operator_is_refused() {
    for (file, last) in [
        ("duckdb/1.5.5-extra-17.plain.txt", "                             ┌"),
        ("datafusion/extra-06.indent.txt", "DataSourceExec"),
        ("datafusion/tpch-q06.indent.txt", "physical_plan"),
        ("spark/tpch-q19.plain.txt", "+- FileScan"),
        ("spark/extra-01.formatted.txt", "(9) "),
        ("clickhouse/extra-12.legacy.txt", "ReadFromMergeTree"),
        ("clickhouse/tpch-q16.indexes.txt", "└──BuildRuntimeFilter"),
        ("firebolt/named-columns.txt", "\\_[6]"),
    ] {
        let text = fixture(file);
        let cut = read::plan(text.rsplit_once(last).unwrap().0, None);
        assert_matches!(cut, Err(ReadError::Truncated(_)), "{file}");
    }
}

#[test]
fn clickhouse_clients_framing_changes_nothing() {
    let bare = fixture("clickhouse/tpch-q16.indexes.txt");
    let rows: String = bare.lines().zip(1..).map(|(line, row)| format!("{row:2}. │ {line}   │\n")).collect();
    let boxed = format!("    ┌─explain────┐\n{rows}    └────────────┘\n");
    for framed in [boxed, bare.replace('\'', "\\'")] {
        assert_eq!(read::plan(&framed, None).unwrap().root, read::plan(&bare, None).unwrap().root);
    }
}

#[test]
fn duckdb_without_a_profile_is_an_engine_error() {
    assert_matches!(read::plan(r#"{ "result": "error" }"#, None), Err(ReadError::EngineError(_)));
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
        let (text, whole) = (fixture(name), tables(&plan(name)));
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
        assert_matches!(read::plan(error, None), Err(ReadError::EngineError(text)) if text.contains("shop.t"));
    }
}

#[test]
fn no_damage_makes_a_reader_panic() {
    const MARKS: [&str; 12] = ["", "'", "\"", "(", ")", "[", "]", "é", "\n", ".", ":", " "];
    let mut survivors = 0;
    for file in all_fixtures() {
        let text = text_of(&file);
        let places: Vec<_> = text.char_indices().map(|(at, _)| at).collect();
        // Twenty-four places in each file keep the test quick.
        for (round, pair) in places.windows(2).step_by(places.len() / 24 + 1).enumerate() {
            let damaged = [&text[..pair[0]], MARKS[round % MARKS.len()], &text[pair[1]..]].concat();
            survivors += usize::from(read::plans(&damaged, None).is_ok());
        }
    }
    assert!(survivors > 1000, "most damage is harmless, so the readers must have run");
}
