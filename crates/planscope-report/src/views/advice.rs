//! Index advice: what each index brings, the statements to run, and the indexes to spare.

use planscope_core::compare::Basis;
use planscope_core::whatif::{Advice, AdvisedIndex, Helped, SpareIndex};

use super::whatif::{method, size};
use crate::document::{Block, Column, Document, Item, Line, Table, Tone};
use crate::words::number::{counted, percent, short};
use crate::words::verdict::{movement, warnings};

/// Queries named for each index. The JSON names them all.
const TOLD_QUERIES: usize = 6;

pub fn document(advice: &Advice) -> Document {
    let mut by_gain: Vec<_> = advice.indexes.iter().collect();
    by_gain.sort_by(|a, b| b.gain.total_cmp(&a.gain));
    let statements = advice.indexes.iter().map(|advised| &advised.index.sql);
    let statements = statements.chain(advice.indexes.iter().flat_map(|advised| &advised.index.analyze));
    let mut blocks = vec![
        Block::Table(table(advice, &by_gain)),
        Block::List(
            by_gain
                .iter()
                .map(|advised| Item::new(Tone::Name.of(&advised.index.name), helped(&advised.helps)))
                .collect(),
        ),
        Block::Drawing("sql", statements.map(|sql| format!("{sql};").into()).collect()),
        Block::List(advice.redundant.iter().chain(&advice.unused).map(spare).collect()),
    ];
    if !advice.unused.is_empty() {
        let caution = "An index that this workload does not use may still serve other queries, or a foreign key.";
        blocks.push(Block::Paragraph(Tone::Dim.of(caution)));
    }
    Document { blocks, conclusion: conclusion(advice) }
}

fn conclusion(advice: &Advice) -> Vec<Block> {
    let amount = if advice.basis == Basis::Measured { "work" } else { "estimated cost" };
    let indexes =
        if advice.indexes.len() == 1 { "1 index".into() } else { format!("{} indexes", advice.indexes.len()) };
    let heading = match advice.total {
        _ if advice.indexes.is_empty() => Line::from("No new index would earn its place"),
        total if total.differs() => {
            Tone::Good.of(format!("{indexes} advised: {amount} {}", movement(total.before, total.after)))
        }
        _ => Tone::Good.of(format!("{indexes} advised")),
    };
    let tried = format!("{}, {}", counted(advice.candidates_tried, "candidate"), method(advice.method));
    vec![
        Block::Heading(heading),
        Block::Paragraph(Line::dotted([advice.platform.clone(), tried, "nothing was created".into()])),
        Block::List(warnings(&advice.warnings).collect()),
    ]
}

fn table(advice: &Advice, indexes: &[&AdvisedIndex]) -> Table {
    let columns = [
        Column::text("Index"),
        Column::text("Table").dispensable(2),
        Column::number("Saves"),
        Column::number("Of total").dispensable(1),
        Column::number("Queries"),
        Column::number("Size"),
    ];
    let rows = indexes.iter().map(|AdvisedIndex { index, gain, helps }| {
        let if_known = |text: String| if *gain > 0.0 { text } else { String::new() };
        [
            Tone::Name.of(&index.name),
            index.table.as_str().into(),
            Tone::Good.of(if_known(short(*gain))),
            if_known(percent(gain / advice.total.before.max(*gain))).into(),
            helps.len().to_string().into(),
            index.bytes.map(|bytes| size(bytes, advice.method)).unwrap_or_default().into(),
        ]
    });
    Table::new(columns, rows)
}

fn helped(queries: &[Helped]) -> Line {
    let told = queries.iter().take(TOLD_QUERIES).map(|query| match query.amount {
        Some(amount) => format!("{} {} → {}", query.id, short(amount.before), short(amount.after)),
        None => query.id.clone(),
    });
    let others = queries.len().checked_sub(TOLD_QUERIES).filter(|&others| others > 0);
    Line::dotted(told.chain(others.map(|others| format!("{others} more"))))
}

fn spare(index: &SpareIndex) -> Item {
    let named = Tone::Name.of(&index.name).plain(format!(" on {} {}", index.table, index.definition));
    match &index.served_by {
        Some(other) => {
            Item::new(Tone::Warn.of("redundant"), named.plain(format!(": {other} begins with the same keys")))
        }
        None => Item::new(Tone::Warn.of("unused"), named),
    }
}
