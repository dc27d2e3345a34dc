//! Input that no engine prints, made to crash a reader or to make it take far more time or memory than its size.

use std::assert_matches;

use planscope_core::limits::MAX_DEPTH;
use planscope_core::{Plan, ReadError, Verdict, compare, read};

/// `part` for each number below `count`, which stands in the place of `§`.
fn numbered(part: &str, count: usize) -> String {
    (0..count).map(|number| part.replace('§', &number.to_string())).collect()
}

fn nested(open: &str, core: &str, close: &str, levels: usize) -> String {
    [&open.repeat(levels), core, &close.repeat(levels)].concat()
}

fn refusal(platform: &str, text: &str) -> ReadError {
    read::plans(text, Some(platform)).map(|plans| plans.len()).unwrap_err()
}

fn plan(platform: &str, text: &str) -> Plan {
    read::plan(text, Some(platform)).unwrap()
}

fn showplan(query_plan: &str) -> String {
    format!("<ShowPlanXML><QueryPlan>{query_plan}</QueryPlan></ShowPlanXML>")
}

fn synapse_step(sql: &str) -> String {
    let step = format!("<dsql_operation operation_type='RETURN'><select>{sql}</select></dsql_operation>");
    format!("<dsql_query><dsql_operations>{step}</dsql_operations></dsql_query>")
}

#[test]
fn a_box_drawn_across_another_is_refused() {
    let text = "    ┌─┐\n┌──────────┐\n│   │ │";
    assert_matches!(refusal("datafusion", text), ReadError::Truncated(_));
}

#[test]
fn xml_with_too_many_names_is_refused() {
    let attributes = format!("<a {}/>", numbered("a§='' ", 20_000));
    for text in [attributes, numbered("<a xmlns:p§='u'>", 300) + &"</a>".repeat(300)] {
        assert_matches!(refusal("sqlserver", &text), ReadError::Malformed(cause) if cause.contains("attributes"));
    }
}

#[test]
fn a_table_of_very_many_columns_is_no_plan() {
    let rule = "+---".repeat(1_000) + "+\n";
    let bordered = format!("{rule}| detail {}\n{rule}| SCAN t |\n{rule}", "| a ".repeat(999));
    for text in [format!("detail{}\nSCAN t\n", ",a".repeat(1_000)), bordered] {
        assert_eq!(refusal("sqlite", &text), ReadError::NotAPlan);
    }
}

#[test]
fn depth_is_limited_however_it_comes_about() {
    let loops = r#",{"message": "m"}"#.repeat(99);
    let selects = nested(r#"{"filesort": ["#, r#"{"message": "m"}"#, &format!("{loops}]}}"), 100);
    let set_operations = numbered("a§,UNION,t\nb§,EXCEPT,t\n", MAX_DEPTH);
    for (platform, text) in [
        ("sqlserver", "<a><!--></a>-->".repeat(10 * MAX_DEPTH)),
        ("mysql", format!(r#"{{"query_block": {selects}}}"#)),
        ("mysql", nested(r#"{"query_block": {"filesort": "#, "{}", "}}", 2 * MAX_DEPTH - 1)),
        ("mysql", format!("id,select_type,table\n0,PRIMARY,t\n{set_operations}")),
        ("synapse", synapse_step(&nested("SELECT a FROM (", "SELECT 1", &format!("){}", ", t".repeat(99)), 100))),
    ] {
        assert_eq!(refusal(platform, &text), ReadError::TooDeep, "{platform}");
    }
    let pushed = format!("TableScan\n├── table: t\n└── push downs: {}limit: 1", "push downs: ".repeat(100_000));
    assert_eq!(plan("databend", &pushed).root.limit, None);
    assert_eq!(plan("clickhouse", &("Output: a\n".repeat(10 * MAX_DEPTH) + "ReadFromMergeTree (t)")).root.depth(), 2);
}

#[test]
fn no_part_is_read_twice() {
    let joins = nested("SELECT a FROM t INNER ON JOIN (", "SELECT 1", ")", 12);
    assert_eq!(plan("synapse", &synapse_step(&joins)).nodes().count(), 2 * 12 + 2);
    let plans = nested("<RelOp PhysicalOp='Print'><QueryPlan>", "", "</QueryPlan></RelOp>", 10);
    assert_eq!(plan("sqlserver", &showplan(&plans)).nodes().count(), 10);
}

#[test]
fn references_do_not_multiply_what_they_refer_to() {
    let (long, count) = ("1".repeat(20_000), 2_000);
    let parameter = format!("<ParameterList><P Column='@1' ParameterCompiledValue='{long}'/></ParameterList>");
    let predicate = format!("<Predicate><ScalarOperator ScalarString='{}'/></Predicate>", "[@1]+".repeat(count));
    let steps =
        format!(r#"[{{"kind": "READ", "substeps": ["$1:a{long}", "FROM t", "WHERE {}"]}}]"#, "$1+".repeat(count));
    let reuses = "+- ReusedExchange [id=1]\n".repeat(count);
    for (platform, text) in [
        ("sqlserver", showplan(&format!("{parameter}<RelOp PhysicalOp='Table Scan'><S>{predicate}</S></RelOp>"))),
        ("bigquery", format!(r#"[{{"id": "0", "steps": {steps}}}]"#)),
        ("trino", format!("ScanFilter[table = c:s:t, filterPredicate = ({})]\n  a := c:a_{long}", "a+".repeat(count))),
        ("spark", format!("Union\n:- Exchange [id=1]\n:  +- Scan parquet t{long}\n{reuses}")),
    ] {
        let size = serde_json::to_string(&plan(platform, &text)).unwrap().len();
        assert!(size < long.len() * count / 4, "{platform}: {size} bytes");
    }
    let spark = format!("Union\n{}\n(1) Scan\nOutput: [{long}]", "+- Scan (1)\n".repeat(count));
    let bigquery = format!(r#"[{{"steps": [], "other": {}}}]"#, nested("[", "0", "]", 100));
    for (platform, text) in [("spark", spark), ("bigquery", bigquery)] {
        assert_matches!(refusal(platform, &text), ReadError::Malformed(_), "{platform}");
    }
}

#[test]
fn many_plans_do_not_each_keep_the_text_of_all() {
    let text = "-> Table scan on t\n".repeat(1_000);
    let plans = read::plans(&text, None).unwrap();
    assert_eq!(plans.len(), 1_000);
    assert!(plans.iter().map(|plan| plan.raw.len()).sum::<usize>() <= text.len());
}

#[test]
fn a_plan_of_negative_cost_equals_itself() {
    let plan = plan("sqlserver", &showplan("<RelOp PhysicalOp='Constant Scan' EstimatedTotalSubtreeCost='-5'/>"));
    assert_eq!((plan.root.estimate.cost, plan.cost()), (Some(-5.0), None));
    assert_eq!(compare::plans(&plan, &plan, &compare::Options::default()).verdict, Verdict::Unchanged);
}
