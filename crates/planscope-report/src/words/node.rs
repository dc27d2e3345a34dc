//! What is said about one operator.

use planscope_core::plan::{JoinMethod, JoinType, Role};
use planscope_core::words::bytes;
use planscope_core::{Node, Op};

use super::number::{counted, short};
use crate::document::{Line, Tone};

/// The factor by which rows must miss their estimate to be marked. Planners are often out by less, to no harm.
const MISESTIMATE: f64 = 10.0;

/// The engine's word for the operator, or ours where it has none.
pub fn name(node: &Node) -> &str {
    if node.name.is_empty() { node.op.into() } else { &node.name }
}

/// `Index Scan on orders o using orders_pkey (covering)`.
pub fn title(node: &Node) -> Line {
    title_with(node, node.index.as_ref())
}

pub fn title_without_index(node: &Node) -> Line {
    title_with(node, None)
}

fn title_with(node: &Node, index: Option<&String>) -> Line {
    let mut title = Tone::Strong.of(name(node));
    let label = node.label.as_ref().filter(|label| !node.name.contains(*label) && node.table.as_ref() != Some(label));
    let alias = node.alias.as_ref().filter(|alias| ![&node.table, &node.label].contains(&&Some((*alias).clone())));
    for (word, tone, part) in [
        (" ", Tone::Name, label),
        (" on ", Tone::Name, node.table.as_ref()),
        (" ", Tone::Plain, alias),
        (" using ", Tone::Index, index),
    ] {
        if let Some(part) = part {
            title = title.plain(word).with(tone, part);
        }
    }
    let traits = traits(node);
    if !traits.is_empty() {
        title.push(Tone::Plain, format!(" ({})", traits.join(", ")));
    }
    if let Some(spill) = spill(node) {
        title.push(Tone::Warn, format!(" {spill}"));
    }
    if never_ran(node) { title.with(Tone::Dim, " never ran") } else { title }
}

/// What sets the operator apart and its name does not already say.
pub fn traits(node: &Node) -> Vec<String> {
    let when = |holds: bool, word: &str| holds.then(|| word.to_owned());
    let method = node.join_method.map(|method| match method {
        JoinMethod::NestedLoop => "nested loop".to_owned(),
        method => method.to_string(),
    });
    let traits = [
        method,
        node.join_type.filter(|kind| *kind != JoinType::Inner).map(|kind| kind.to_string().replace('_', " ")),
        when(node.automatic_index, "automatic index"),
        when(node.covering && !node.name.contains("Only"), "covering"),
        when(node.partial, "partial"),
        when(node.correlated, "correlated"),
        when(node.role == Some(Role::InitPlan), "init plan"),
        when(node.role == Some(Role::SubPlan), "subplan"),
        node.temp_reason.as_ref().map(|reason| format!("for {reason}")),
        node.workers.map(|workers| counted(workers, "worker")),
        node.partitions.map(|partitions| counted(partitions, "partition")),
    ];
    let letters = |text: &str| text.to_lowercase().replace([' ', '_', '-'], "");
    let said = letters(&node.name) + &letters(node.label.as_deref().unwrap_or_default());
    traits.into_iter().flatten().filter(|word| !said.contains(&letters(word))).collect()
}

pub fn spill(node: &Node) -> Option<String> {
    node.actual?.spilled_bytes.map(|size| match size {
        0 => "spilled to disk".to_owned(),
        size => format!("spilled {}", bytes(size)),
    })
}

pub fn never_ran(node: &Node) -> bool {
    node.actual.is_some_and(|actual| actual.loops == Some(0.0))
}

/// The operator's conditions, keys and expressions, each kind under a word.
pub fn clauses(node: &Node) -> Vec<(&'static str, String)> {
    let all_of = |conditions: &[String]| {
        let bracket = |condition: &String| {
            let has_or = || planscope_core::expr::lex(condition).any(|token| token.is_word("OR"));
            if conditions.len() > 1 && has_or() { format!("({condition})") } else { condition.clone() }
        };
        conditions.iter().map(bracket).collect::<Vec<_>>().join(" AND ")
    };
    let clauses = [
        ("search", all_of(&node.where_terms)),
        ("on", all_of(&node.join_conditions)),
        ("filter", all_of(&node.filters)),
        (if node.op == Op::Window { "partition by" } else { "group by" }, node.group_keys.join(", ")),
        ("order by", node.sort_keys.join(", ")),
        ("compute", node.aggregates.join(", ")),
        ("columns", node.projections.join(", ")),
        ("limit", node.limit.clone().unwrap_or_default()),
        ("offset", node.offset.clone().unwrap_or_default()),
    ];
    clauses.into_iter().filter(|(_, text)| !text.is_empty()).collect()
}

/// `discarded 1.20M rows`, if it did.
pub fn discarded(node: &Node) -> Option<String> {
    let rows = node.actual?.rows_removed;
    (rows >= 1.0).then(|| format!("{} {} discarded", short(rows.round()), if rows < 1.5 { "row" } else { "rows" }))
}

/// The rows that the planner expected from all the loops that ran, which is what the actual rows count.
pub fn expected_rows(node: &Node) -> Option<f64> {
    Some(node.estimate.rows? * loops(node))
}

fn loops(node: &Node) -> f64 {
    node.actual.and_then(|actual| actual.loops).unwrap_or(1.0).max(1.0)
}

/// Whether the estimate was far out. No planner expects less than a row from a loop, so less counts as one.
pub fn misestimated(node: &Node) -> bool {
    let (Some(expected), Some(actual)) = (node.estimate.rows, node.actual) else { return false };
    let ratio = (actual.rows / loops(node)).max(1.0) / expected.max(1.0);
    !never_ran(node) && ratio.max(1.0 / ratio) >= MISESTIMATE
}
