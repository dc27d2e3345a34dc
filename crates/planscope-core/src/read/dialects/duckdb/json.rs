//! `EXPLAIN (FORMAT JSON)`, and the profiles that ANALYZE prints, whose keys were renamed in 1.2 and in 2.0.

use std::borrow::Cow;

use super::{Operator, operators};
use crate::Plan;
use crate::read::ReadError;
use crate::read::json::{Value, items, number, text};

pub fn recognises(value: &Value) -> bool {
    is_failure(value) || roots(value).first().is_some_and(is_operator)
}

pub fn read(value: &Value) -> Result<Vec<Plan>, ReadError> {
    if is_failure(value) {
        return Err(super::no_profile());
    }
    let query = value.get("query");
    let sql = query.get("sql").as_str().or(value.get("query_name").as_str()).filter(|sql| !sql.is_empty());
    let seconds = number(query.get("total_time")).or(number(value.get("latency"))).filter(|&seconds| seconds > 0.0);
    let plan = |root| Plan {
        sql: sql.map(|sql| operators::explained(sql).to_owned()),
        execution_time_ms: seconds.map(|seconds| seconds * 1e3),
        ..operators::plan(operator(root))
    };
    Ok(roots(value).iter().filter(|root| is_operator(root)).map(plan).collect())
}

fn is_failure(value: &Value) -> bool {
    matches!(value.get("result").as_str(), Some("error" | "disabled"))
        && value.as_object().is_some_and(|fields| fields.len() == 1)
}

fn is_operator(value: &Value) -> bool {
    name(value).is_some() && value.get("children").is_array() && value.get("extra_info").is_object()
}

fn roots<'v>(value: &'v Value<'v>) -> &'v [Value<'v>] {
    match value {
        Value::Object(_) if value.get("operator").is_array() => items(value.get("operator")),
        Value::Object(_) if name(value).is_none() => items(value.get("children")),
        _ => items(value),
    }
}

fn name<'v>(value: &'v Value<'v>) -> Option<&'v str> {
    ["name", "operator_name", "operator_type", "type"].into_iter().find_map(|key| value.get(key).as_str())
}

fn operator<'v>(value: &'v Value<'v>) -> Operator<'v> {
    let figure = |keys: [&'static str; 2]| keys.into_iter().find_map(|key| number(value.get(key)));
    let mut operator = Operator {
        name: name(value).unwrap_or_default().trim().into(),
        rows: figure(["operator_cardinality", "intermediate_rows"]),
        rows_scanned: figure(["operator_rows_scanned", "rows_scanned"]),
        time_ms: figure(["operator_timing", "timing"]).map(|seconds| seconds * 1e3),
        children: items(value.get("children")).iter().map(operator).collect(),
        ..Operator::default()
    };
    for (heading, lines) in value.get("extra_info").iter_object().into_iter().flatten() {
        if matches!(heading, "Estimated Cardinality" | "__estimated_cardinality__") {
            operator.estimated_rows = number(lines);
        } else {
            let line = |line: &'v Value| line.as_str().map_or_else(|| text(line).into(), Cow::from);
            operator.details.push((heading.into(), items(lines).iter().map(line).collect()));
        }
    }
    operator
}
