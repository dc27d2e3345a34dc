//! One plan: its tree, or its summary.

use std::collections::BTreeMap;

use planscope_core::{Op, Plan, Work};

use crate::document::{Block, Column, Document, Item, Line, Table, Tone};
use crate::words::node::expected_rows;
use crate::words::number::{counted, duration, grouped, short};
use crate::{Style, tree};

/// The plans one after another, each under its id, as `view` shows them.
pub fn each(plans: &[(String, Plan)], view: impl Fn(&str, &Plan) -> Document) -> Document {
    plans.iter().flat_map(|(id, plan)| view(id, plan).blocks).collect::<Vec<_>>().into()
}

pub fn tree(id: &str, plan: &Plan, style: &Style) -> Document {
    vec![
        Block::Heading(heading(id, plan)),
        Block::Paragraph(Line::dotted(
            totals(plan).iter().map(|(name, figure)| Tone::Dim.of(name).plain(" ").plain(figure)),
        )),
        Block::Drawing("text", tree::draw(plan, style)),
        Block::List(findings(plan)),
    ]
    .into()
}

pub fn summary(id: &str, plan: &Plan) -> Document {
    let shape = [
        ("operators", Some(grouped(plan.nodes().count() as u64))),
        ("depth", Some(grouped(plan.root.depth() as u64))),
        ("estimated rows", plan.nodes().find_map(expected_rows).map(short)),
        ("actual rows", plan.nodes().find_map(|node| node.actual).map(|actual| grouped(actual.rows.round() as u64))),
    ];
    let facts = shape.into_iter().filter_map(|(name, figure)| Some((name, figure?))).chain(totals(plan));
    let mut counts: Vec<_> = operator_counts(plan).into_iter().collect();
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let rows = counts.iter().map(|(op, count)| [op.to_string().into(), grouped(*count).into()]);
    vec![
        Block::Heading(heading(id, plan)),
        Block::List(facts.map(|(name, figure)| Item::new(Tone::Dim.of(name), figure)).collect()),
        Block::Table(Table::new([Column::text("Operator"), Column::number("Count")], rows)),
        Block::List(findings(plan)),
    ]
    .into()
}

pub fn operator_counts(plan: &Plan) -> BTreeMap<Op, u64> {
    let mut counts = BTreeMap::new();
    plan.nodes().for_each(|node| *counts.entry(node.op).or_default() += 1);
    counts
}

pub fn heading(id: &str, plan: &Plan) -> Line {
    let state = if plan.generic {
        Tone::Warn.of("generic plan, not measured")
    } else if plan.work().is_some() || plan.nodes().any(|node| node.actual.is_some()) {
        "measured plan".into()
    } else {
        "estimated plan, not measured".into()
    };
    Line::dotted([Tone::Name.of(id), plan.platform.as_str().into(), state])
}

/// The figures for the whole statement, each under its name.
pub fn totals(plan: &Plan) -> Vec<(&'static str, String)> {
    let totals = [
        ("work", plan.work().map(work)),
        ("estimated cost", plan.cost().map(short)),
        ("planning", plan.planning_time_ms.map(duration)),
        ("execution", plan.execution_time_ms.map(duration)),
    ];
    totals.into_iter().filter_map(|(name, figure)| Some((name, figure?))).collect()
}

fn work(work: Work) -> String {
    let parts = [
        (work.pages, "page"),
        (Some(work.rows), "row operation"),
        (work.cells, "cell"),
        (work.normalized_pages, "normalized page"),
    ];
    let parts: Vec<_> = parts.into_iter().filter_map(|(count, noun)| Some(counted(count?, noun))).collect();
    format!("{} ({})", grouped(work.total), parts.join(", "))
}

fn findings(plan: &Plan) -> Vec<Item> {
    plan.findings().into_iter().map(|finding| Item::new(Tone::Warn.of("look at"), finding.message)).collect()
}
