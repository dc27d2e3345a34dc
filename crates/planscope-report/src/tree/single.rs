//! One plan as a tree, with its estimates, its rows and where the work went.

use planscope_core::{Node, Plan};

use super::Outline;
use super::canvas::Canvas;
use crate::Style;
use crate::document::{Column, Line, Table, Tone};
use crate::words::node::{clauses, discarded, expected_rows, misestimated, never_ran, title};
use crate::words::number::{bar, duration, percent, short};

/// Shares of the work from which a node is marked as hot, and as warm. At most three and ten nodes can be.
const HOT: f64 = 0.3;
const WARM: f64 = 0.1;

pub fn draw(plan: &Plan, style: &Style) -> Vec<Line> {
    let outline = Outline::new(plan);
    let words: Vec<_> = outline.entries.iter().map(|entry| (title(entry.node), details(entry.node, style))).collect();
    let widest = words.iter().flat_map(|(title, details)| details.iter().chain([title])).map(Line::width).max();
    let figures = figures(&outline);
    let header = !figures.columns.is_empty();
    let canvas = Canvas::new(&outline, figures, widest.unwrap_or_default(), style.width, style);
    let shown = words.iter().enumerate().filter(|&(at, _)| canvas.shows(at));
    let nodes = shown.flat_map(|(at, (title, details))| canvas.node(at, title, details));
    let is_marked = plan.nodes().enumerate().any(|(at, node)| canvas.shows(at) && misestimated(node));
    let key = is_marked.then(|| Tone::Warn.of("!").with(Tone::Dim, " far from the actual rows"));
    header.then(|| canvas.header("Operator")).into_iter().chain(nodes).chain(key).collect()
}

fn details(node: &Node, style: &Style) -> Vec<Line> {
    if style.compact || !style.properties {
        return Vec::new();
    }
    let clauses = clauses(node).into_iter().map(|(word, text)| clause(word, &text));
    let others = node.properties.iter().map(|(key, value)| format!("{key}: {value}"));
    let others = Line::dotted(discarded(node).into_iter().chain(others).map(|text| Tone::Dim.of(text)));
    clauses.chain((!others.is_empty()).then_some(others)).collect()
}

pub fn clause(word: &str, text: &str) -> Line {
    Tone::Dim.of(word).plain(" ").plain(text)
}

fn figures(outline: &Outline) -> Table {
    let columns = [
        Column::number("Cost").dispensable(1),
        Column::number("Est."),
        Column::number("Rows"),
        Column::number("Loops").dispensable(3),
        Column::number("Time").dispensable(5),
        Column::number("Pages").dispensable(4),
        Column::number("Work"),
        Column::text("").dispensable(2),
    ];
    let figure = |value: Option<f64>| Line::from(value.map(short).unwrap_or_default());
    let rows = outline.entries.iter().enumerate().map(|(at, entry)| {
        let node = entry.node;
        let actual = node.actual.filter(|_| !never_ran(node));
        let share = outline.share(at).filter(|share| *share > 0.0);
        let heat = match share.unwrap_or_default() {
            HOT.. => Tone::Bad,
            WARM.. => Tone::Warn,
            _ => Tone::Dim,
        };
        let estimate = expected_rows(node).map(short).unwrap_or_default();
        [
            figure(node.estimate.cost),
            if misestimated(node) { Tone::Warn.of(format!("!{estimate}")) } else { estimate.into() },
            figure(actual.map(|actual| actual.rows.round())),
            figure(actual.and_then(|actual| actual.loops).filter(|loops| *loops > 1.0)),
            actual.and_then(|actual| actual.own_time_ms).map(duration).unwrap_or_default().into(),
            figure(actual.and_then(|actual| actual.own_pages).filter(|pages| *pages > 0).map(|pages| pages as f64)),
            heat.of(share.map(percent).unwrap_or_default()),
            heat.of(bar(share.unwrap_or_default(), 8)),
        ]
    });
    let mut table = Table::new(columns, rows);
    if outline.entries.iter().all(|entry| entry.node.actual.is_none()) {
        table.columns.iter_mut().filter(|column| column.title == "Est.").for_each(|column| column.title = "Est. rows");
    }
    table
}
