//! The first view of a comparison: the verdict, a table of the queries, and a chart.

use std::collections::BTreeSet;

use askama::Template;
use planscope_core::plan::Unit;
use planscope_core::{Comparison, Plan, QueryComparison};

use super::{Html, Page, anchor, blocks, chart, packed, query};
use crate::document::Block;
use crate::words::number::short;
use crate::words::verdict::{self, Measure};

/// The factors of change that a bar can span: it is full at the largest change, within these bounds.
const BAR_SPAN: (f64, f64) = (4.0, 1000.0);

/// Rows that are laid out before the reader asks for all. Thousands would hold up the first paint.
const FIRST_ROWS: usize = 200;

#[derive(Template)]
#[template(path = "overview.html", whitespace = "minimize")]
struct Overview<'a> {
    comparison: &'a Comparison,
    premise: Html,
    warnings: Html,
    rows: Vec<Row<'a>>,
    /// The name of the figure in the table, if any query has one.
    measure: Option<&'static str>,
    has_calls: bool,
    chart: Html,
}

struct Row<'a> {
    query: &'a QueryComparison,
    measure: Option<Measure>,
    /// The logarithm of the change, from -1 to 1.
    bar: f64,
}

/// `premise` says what was compared, where that is not two runs.
pub fn comparison(comparison: &Comparison, unit: Unit, premise: &[Block]) -> Page {
    let queries = &comparison.queries;
    let growths = queries.iter().filter_map(|query| Some(Measure::in_unit(query, unit)?.growth().abs()));
    let span = growths.fold(0.0, f64::max).clamp(BAR_SPAN.0.ln(), BAR_SPAN.1.ln());
    let overview = Html::of(&Overview {
        comparison,
        premise: blocks(premise),
        warnings: blocks(&[Block::List(verdict::warnings(&comparison.warnings).collect())]),
        rows: queries.iter().map(|query| Row::new(query, unit, span)).collect(),
        measure: Measure::leading(queries, unit),
        has_calls: queries.iter().any(|query| query.calls.is_some()),
        chart: chart::before_and_after(queries, unit),
    });
    Page { title: verdict::headline(&comparison.summary), views: packed::after(overview, queries, query::view) }
}

impl<'a> Row<'a> {
    fn new(query: &'a QueryComparison, unit: Unit, span: f64) -> Self {
        let measure = Measure::in_unit(query, unit);
        Self { query, measure, bar: measure.map_or(0.0, |measure| (measure.growth() / span).clamp(-1.0, 1.0)) }
    }

    /// The first thing to know about the query, without the figures at its end: the row has its own.
    fn remark(&self) -> Option<&str> {
        let remark = verdict::remark(self.query)?;
        Some(remark.rsplit_once(" (").filter(|(_, figures)| figures.contains('→')).map_or(remark, |(words, _)| words))
    }

    /// The tables that the query reads, by which the filter finds it.
    fn tables(&self) -> String {
        let plans = self.query.detail.iter().flat_map(|detail| detail.plans.after.iter().chain(&detail.plans.before));
        let tables: BTreeSet<_> = plans.flat_map(Plan::nodes).filter_map(|node| node.table.as_deref()).collect();
        Vec::from_iter(tables).join(" ")
    }
}
