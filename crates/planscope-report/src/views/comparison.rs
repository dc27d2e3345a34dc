//! Every query of a comparison: a table, what there is to say about each, and the verdict.

use std::collections::BTreeMap;

use planscope_core::compare::Basis;
use planscope_core::plan::Unit;
use planscope_core::words::list;
use planscope_core::{Comparison, QueryComparison, Verdict};

use super::query::trees;
use crate::Style;
use crate::document::{Block, Column, Document, Item, Line, Table, Tone};
use crate::words::number::{counted, short, signed};
use crate::words::verdict::{self, Measure};

/// Unchanged queries that are still listed one by one. More would push those that matter off the screen.
const LISTED_UNCHANGED: usize = 30;

/// Changes told for each query. They are ranked by the work that they explain, and `--query-id` tells all.
const TOLD_CHANGES: usize = 5;

const MISMATCHES: &str = "T/P/S";

/// What a table shows.
#[derive(Clone, Copy, Default)]
struct Layout {
    /// The similarity in words too.
    bands: bool,
    remarks: bool,
    unit: Unit,
}

/// On a page, the unchanged queries are folded away, and the table has room for each query's main change.
pub fn document(comparison: &Comparison, style: &Style, on_page: bool) -> Document {
    let (quiet, notable): (Vec<_>, Vec<_>) = comparison.queries.iter().partition(|query| is_quiet(query));
    let basis = verdict::common_basis(&comparison.queries);
    let unchanged = counted(quiet.len(), "unchanged query");
    let lists_all = !on_page && quiet.len() <= LISTED_UNCHANGED;
    let listed = if lists_all { [&notable[..], &quiet].concat() } else { notable.clone() };
    let plain = Layout { unit: style.unit, ..Layout::default() };
    let mut main = table(&listed, basis, Layout { bands: true, remarks: on_page, ..plain });
    if !on_page && main.fit(style.width).len() < main.columns.len() {
        main = table(&listed, basis, plain);
    }
    let has_mismatches = main
        .fit(if on_page { usize::MAX } else { style.width })
        .iter()
        .any(|&(at, _)| main.columns[at].title == MISMATCHES);
    let footnotes = [
        (!on_page && !lists_all && !notable.is_empty()).then(|| format!("Not listed: {unchanged}.")),
        has_mismatches.then(|| format!("{MISMATCHES}: mismatches of type, property and structure.")),
    ];
    let footnotes = Tone::Dim.of(footnotes.into_iter().flatten().collect::<Vec<_>>().join(" "));
    let mut blocks = vec![Block::Table(main), Block::Paragraph(footnotes)];
    let told = notable.iter().chain(quiet.iter().filter(|query| style.shows_plans(query)));
    blocks.extend(told.map(|query| section(query, style)));
    blocks.push(Block::List(shared_warnings(quiet.iter().copied().filter(|query| !style.shows_plans(query)))));
    if on_page {
        blocks.push(Block::Section(unchanged.into(), vec![Block::Table(table(&quiet, basis, plain))]));
    }
    Document { blocks, conclusion: conclusion(comparison) }
}

fn is_quiet(query: &QueryComparison) -> bool {
    query.verdict == Verdict::Unchanged && !query.fails_gate && query.changes.is_empty() && query.violations.is_empty()
}

pub fn conclusion(comparison: &Comparison) -> Vec<Block> {
    let summary = &comparison.summary;
    let (sign, tone) = if summary.failing > 0 { ("✗", Tone::Bad) } else { ("✓", Tone::Good) };
    vec![
        Block::Heading(tone.of(format!("{sign} {}", verdict::headline(summary)))),
        Block::Paragraph(Line::dotted([verdict::tally(summary), verdict::grounds(comparison)])),
        Block::List(verdict::warnings(&comparison.warnings).collect()),
    ]
}

/// The basis has a column only where the queries do not share one, which the conclusion would name.
fn table(queries: &[&QueryComparison], basis: Option<Basis>, layout: Layout) -> Table {
    let before = match (basis, layout.unit) {
        (Some(Basis::Measured), Unit::Total) => "Work before",
        (Some(Basis::Measured), Unit::Pages) => "Pages before",
        (Some(Basis::Measured), Unit::Rows) => "Row ops before",
        (Some(Basis::Measured), Unit::Cells) => "Cells before",
        (Some(Basis::Measured), Unit::NormalizedPages) => "Norm. pages before",
        (Some(Basis::Estimated), _) => "Cost before",
        _ => "Before",
    };
    let columns = [
        Column::text("Query"),
        Column::text("Verdict"),
        Column::text("Basis").dispensable(1),
        Column::number(before),
        Column::number("After"),
        Column::number("Change"),
        Column::number("Calls").dispensable(3),
        Column::number("Impact").dispensable(2),
        Column::text("Similarity").dispensable(4),
        Column::number(MISMATCHES).dispensable(5),
        Column::text("What changed"),
    ];
    let rows = queries.iter().map(|query| {
        let (measure, similarity) = (Measure::in_unit(query, layout.unit), query.similarity);
        let cell = |tone: Tone, text: Option<String>| tone.of(text.unwrap_or_default());
        let tone = verdict::sign(query.verdict).1;
        let mismatches = similarity.map(|similarity| {
            let (types, properties) = (similarity.type_mismatches, similarity.property_mismatches);
            format!("{types}/{properties}/{}", similarity.structure_mismatches)
        });
        let band = similarity.filter(|_| layout.bands).map(|similarity| format!(" {}", similarity.band()));
        let unexpected = query.fails_gate && tone != Tone::Bad;
        [
            Tone::Name.of(&query.id),
            verdict::label(query.verdict).with(Tone::Bad, if unexpected { " ✗" } else { "" }),
            cell(Tone::Plain, query.basis.filter(|_| basis.is_none()).map(|basis| basis.to_string())),
            cell(Tone::Plain, measure.map(|measure| short(measure.before))),
            cell(Tone::Plain, measure.map(|measure| short(measure.after))),
            cell(tone, measure.map(Measure::change)),
            cell(Tone::Plain, query.calls.map(|calls| short(calls as f64))),
            cell(tone, verdict::impact(query).map(signed)),
            cell(Tone::Plain, similarity.map(|similarity| format!("{:>4}", verdict::score(similarity.overall))))
                .then(&cell(Tone::Dim, band)),
            cell(Tone::Dim, mismatches),
            verdict::remark(query).filter(|_| layout.remarks).unwrap_or_default().into(),
        ]
    });
    Table::new(columns, rows)
}

fn section(query: &QueryComparison, style: &Style) -> Block {
    let title = Line::dotted([verdict::signed_outcome(query), verdict::context(query)]);
    let mut blocks = vec![Block::List(verdict::notes(query, TOLD_CHANGES))];
    blocks.extend(style.shows_plans(query).then(|| trees(query, &style.indented())));
    Block::Section(title, blocks)
}

/// Each warning about unchanged queries once, however many of them it concerns.
fn shared_warnings<'a>(quiet: impl Iterator<Item = &'a QueryComparison>) -> Vec<Item> {
    let mut concerned: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for query in quiet {
        query.warnings.iter().for_each(|warning| concerned.entry(warning).or_default().push(&query.id));
    }
    let item =
        |(warning, ids): (&str, Vec<&str>)| Item::new(Tone::Warn.of("warning"), format!("{}: {warning}", list(&ids)));
    concerned.into_iter().map(item).collect()
}
