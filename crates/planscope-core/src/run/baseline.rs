//! A baseline: a run of one query with nothing volatile in it, laid out for a pull request's diff.

use std::fmt::Write;

use super::{Query, Relation, Run, RunError};
use crate::plan::{Estimate, Properties};
use crate::read::json::{self, Value};
use crate::{Plan, limits};

impl Run {
    /// What `query` of this run leaves once times, places and sampled statistics are taken out.
    pub fn baseline(&self, query: &Query) -> Result<Self, RunError> {
        let plan = query.plan.as_ref().map(|plan| plan.load()).transpose()?;
        let used = self.relations.iter().filter(|relation| query.relations.contains(&relation.key()));
        Ok(Self {
            platform: self.platform.clone(),
            engine_version: self.engine_version.clone(),
            settings: self.settings.clone(),
            relations: used.map(steady_relation).collect(),
            queries: vec![Query {
                id: query.id.clone(),
                statement: query.statement.clone(),
                relations: query.relations.clone(),
                not_executed: query.not_executed.clone(),
                error: query.error.clone(),
                capture_error: query.capture_error.clone(),
                plan: plan.map(|plan| steady_plan(plan.into_owned()).into()),
                ..Query::default()
            }],
            ..Self::default()
        })
    }

    /// The run file with one line for each operator.
    pub fn to_readable_json(&self) -> Result<String, RunError> {
        let mut compact = Vec::new();
        self.write_json(&mut compact).map_err(serde_json::Error::io)?;
        let compact = String::from_utf8_lossy(&compact);
        let mut text = String::new();
        limits::with_deep_stack(|| json::deserialize(&compact).map(|run| lay_out(&run, 0, &mut text)))?;
        Ok(text + "\n")
    }
}

fn steady_relation(relation: &Relation) -> Relation {
    let rows = relation.rows.map(|rows| rounded(rows as f64) as u64);
    Relation { rows, pages: None, statistics: <_>::default(), ..relation.clone() }
}

/// Estimates move whenever statistics are sampled again, so they stay only where nothing was measured, and rounded.
fn steady_plan(mut plan: Plan) -> Plan {
    let measured = plan.work().is_some();
    plan.root.for_each_mut(|node| {
        let Estimate { rows, cost, .. } = if measured { Estimate::default() } else { node.estimate };
        node.estimate = Estimate { rows: rows.map(rounded), cost: cost.map(rounded), ..Estimate::default() };
        node.properties = Properties::default();
        if let Some(actual) = &mut node.actual {
            actual.own_time_ms = None;
        }
    });
    Plan { generic: plan.generic, counters: plan.counters, ..Plan::new(&plan.platform, plan.root) }
}

/// To three significant digits.
fn rounded(number: f64) -> f64 {
    format!("{number:.2e}").parse().unwrap_or(number)
}

/// Writes a value on one line where it is short, and an operator always so, with its children beneath.
fn lay_out(value: &Value, depth: usize, out: &mut String) {
    const LINE: usize = 100;
    // Past this an operator's indentation would be most of the file.
    const DEEPEST_INDENT: usize = 40;
    let new_line = |depth: usize| format!("\n{:1$}", "", 2 * depth.min(DEEPEST_INDENT));
    match value {
        Value::Object(node) if node.contains_key("op") => {
            out.push('{');
            for (at, (key, field)) in node.iter().filter(|(_, field)| !is_empty_list(field)).enumerate() {
                _ = write!(out, "{}{}: ", if at == 0 { "" } else { ", " }, quoted(key));
                if key == "children" { lay_out(field, depth, out) } else { out.push_str(&inline(field)) }
            }
            out.push('}');
        }
        Value::Array(items) if items.iter().any(Value::is_object) => {
            for (at, item) in items.iter().enumerate() {
                _ = write!(out, "{}{}", if at == 0 { '[' } else { ',' }, new_line(depth + 1));
                lay_out(item, depth + 1, out);
            }
            _ = write!(out, "{}]", new_line(depth));
        }
        Value::Object(fields)
            if depth == 0
                || fields.contains_key("plan")
                || fields.contains_key("root")
                || inline(value).len() > LINE =>
        {
            for (at, (key, field)) in fields.iter().enumerate() {
                _ = write!(out, "{}{}{}: ", if at == 0 { '{' } else { ',' }, new_line(depth + 1), quoted(key));
                // The settings are the same in every baseline, and nobody should have to scroll past them.
                if key == "settings" { out.push_str(&inline(field)) } else { lay_out(field, depth + 1, out) }
            }
            _ = write!(out, "{}}}", new_line(depth));
        }
        _ => out.push_str(&inline(value)),
    }
}

fn is_empty_list(value: &Value) -> bool {
    value.as_array().is_some_and(<[_]>::is_empty)
}

fn quoted(text: &str) -> String {
    inline(&Value::Str(text.into()))
}

fn inline(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => {
            let fields: Vec<_> =
                fields.iter().map(|(key, field)| format!("{}: {}", quoted(key), inline(field))).collect();
            format!("{{{}}}", fields.join(", "))
        }
        scalar => serde_json::to_string(scalar).unwrap_or_default(),
    }
}
