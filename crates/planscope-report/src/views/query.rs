//! One query in depth.

use std::collections::BTreeSet;

use planscope_core::compare::{Pair, Similarity, Timing};
use planscope_core::{QueryComparison, Work};

use super::plan::operator_counts;
use crate::document::{Block, Column, Document, Item, Line, Table, Tone};
use crate::words::number::{change, duration, grouped, short};
use crate::words::verdict::{self, score};
use crate::{Style, tree};

pub fn document(query: &QueryComparison, style: &Style) -> Document {
    let mut blocks = summary(query).blocks;
    blocks.extend([
        trees(query, style),
        Block::Table(measures(query)),
        Block::List(query.similarity.iter().flat_map(similarity).collect()),
        Block::Table(operators(query)),
    ]);
    blocks.into()
}

pub fn summary(query: &QueryComparison) -> Document {
    let heading = Line::dotted([verdict::signed_outcome(query), verdict::context(query)]);
    vec![Block::Heading(heading), Block::List(verdict::notes(query, usize::MAX))].into()
}

/// Both plans aligned, or the only one that there is.
pub fn trees(query: &QueryComparison, style: &Style) -> Block {
    let Some(detail) = &query.detail else { return Block::Drawing("text", Vec::new()) };
    match (&detail.plans.before, &detail.plans.after) {
        (Some(before), Some(after)) => {
            Block::Drawing("diff", tree::draw_pair(Pair { before, after }, &detail.pairs, &query.changes, style))
        }
        (before, after) => {
            Block::Drawing("text", before.iter().chain(after).flat_map(|it| tree::draw(it, style)).collect())
        }
    }
}

/// Every figure that both sides have.
pub fn measures(query: &QueryComparison) -> Table {
    let row = |name: &str, before: f64, after: f64, show: fn(f64) -> String| {
        [name.into(), show(before).into(), show(after).into(), change(before, after).into()]
    };
    let counter = |name: &str, of: fn(&Work) -> Option<u64>| {
        let work = query.work.as_ref()?;
        Some(row(name, of(&work.before)? as f64, of(&work.after)? as f64, |count| grouped(count as u64)))
    };
    let rows = [
        counter("Work", |work| Some(work.total)),
        counter("Pages", |work| work.pages),
        counter("Row operations", |work| Some(work.rows)),
        counter("Cells", |work| work.cells),
        counter("Normalized pages", |work| work.normalized_pages),
        query.cost.map(|cost| row("Estimated cost", cost.before, cost.after, short)),
        query.time.map(|time| {
            let [name, before, after, change] = row("Time", time.before.median_ms, time.after.median_ms, duration);
            let is_noise = query.time_change.is_some_and(|change| !change.is_significant());
            [name, before, after, if is_noise { Tone::Dim.of("within noise") } else { change }]
        }),
        query.time.filter(|time| time.before.runs.max(time.after.runs) > 1).map(|time| {
            let spread = |time: Timing| Tone::Dim.of(format!("±{}", duration((time.max_ms - time.min_ms) / 2.0)));
            [Tone::Dim.of("its spread"), spread(time.before), spread(time.after), Line::default()]
        }),
    ];
    let columns = [Column::text(""), Column::number("Before"), Column::number("After"), Column::number("Change")];
    Table::new(columns, rows.into_iter().flatten())
}

pub fn similarity(similarity: &Similarity) -> [Item; 3] {
    let Similarity { overall, structural, operator, property, .. } = *similarity;
    let scores = [("structural", structural), ("operator", operator), ("property", property)];
    let mismatches = [
        ("type", similarity.type_mismatches),
        ("property", similarity.property_mismatches),
        ("structure", similarity.structure_mismatches),
    ];
    [
        ("similarity", format!("{}, {}", score(overall), similarity.band()).into()),
        ("scores", Line::dotted(scores.map(|(name, value)| format!("{name} {}", score(value))))),
        ("mismatches", Line::dotted(mismatches.map(|(name, count)| format!("{name} {}", grouped(count as u64))))),
    ]
    .map(|(label, text)| Item::new(Tone::Dim.of(label), text))
}

/// How often each operator occurs in each plan.
fn operators(query: &QueryComparison) -> Table {
    let Some(Pair { before: Some(before), after: Some(after) }) = query.detail.as_ref().map(|it| &it.plans) else {
        return Table::default();
    };
    let (before, after) = (operator_counts(before), operator_counts(after));
    let row = |name: &str, before: u64, after: u64| {
        let difference = if before == after { String::new() } else { format!("{:+}", after as i64 - before as i64) };
        [name.into(), grouped(before).into(), grouped(after).into(), Tone::Warn.of(difference)]
    };
    let ops: BTreeSet<_> = before.keys().chain(after.keys()).collect();
    let rows = ops.into_iter().map(|op| row(op.into(), *before.get(op).unwrap_or(&0), *after.get(op).unwrap_or(&0)));
    let all = row("All", before.values().sum(), after.values().sum());
    let columns = [Column::text("Operator"), Column::number("Before"), Column::number("After"), Column::number("")];
    Table::new(columns, rows.chain([all]))
}
