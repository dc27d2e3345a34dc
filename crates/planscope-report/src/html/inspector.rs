//! All that is known about a node, beside the same for its partner.

use std::collections::BTreeMap;

use askama::Template;

use super::Html;
use crate::tree::Outline;
use crate::words::node::{self, clauses};
use crate::words::number::{duration, grouped, percent, short};

/// The sheet that opens when a node is selected.
#[derive(Template)]
#[template(path = "sheet.html", whitespace = "suppress")]
struct Sheet<'a> {
    nodes: Vec<Option<usize>>,
    rows: Vec<Row<'a>>,
}

struct Row<'a> {
    name: &'a str,
    /// One for each plan.
    values: Vec<String>,
}

/// The sheet for one node of each plan, where a plan may have none.
pub fn sheet(sides: &[(&Outline, Option<usize>)]) -> Html {
    let blank = || vec![String::new(); sides.len()];
    // An engine's property may have the name of a fact, such as `rows`, so the two are kept apart.
    let (mut rows, mut properties) = (Vec::<Row>::new(), BTreeMap::new());
    for (side, &(outline, at)) in sides.iter().enumerate() {
        let Some(at) = at else { continue };
        // A row that the first side lacked goes after the last that both have, which keeps like with like.
        let mut next = 0;
        for (name, value) in facts(outline, at) {
            let place = rows.iter().position(|row| row.name == name).unwrap_or_else(|| {
                rows.insert(next, Row { name, values: blank() });
                next
            });
            rows[place].values[side] = value;
            next = place + 1;
        }
        for (name, value) in &outline.entries[at].node.properties {
            properties.entry(name.as_str()).or_insert_with(blank)[side].clone_from(value);
        }
    }
    rows.extend(properties.into_iter().map(|(name, values)| Row { name, values }));
    Html::of(&Sheet { nodes: sides.iter().map(|&(_, at)| at).collect(), rows })
}

impl Row<'_> {
    fn differs(&self) -> bool {
        self.values.iter().any(|value| *value != self.values[0])
    }
}

fn facts(outline: &Outline, at: usize) -> impl Iterator<Item = (&'static str, String)> {
    let entry = &outline.entries[at];
    let (node, actual) = (entry.node, entry.node.actual);
    let whole = |count: f64| grouped(count.round() as u64);
    let share = outline.share(at).map(|share| format!(" ({})", percent(share))).unwrap_or_default();
    let identity = [("operator", Some(node::title(node).text().to_owned())), ("schema", node.schema.clone())];
    let figures = [
        ("work", entry.work.map(|work| whole(work) + &share)),
        ("rows", actual.map(|actual| whole(actual.rows))),
        ("estimated rows", node::expected_rows(node).map(whole)),
        ("rows discarded", actual.map(|actual| actual.rows_removed).filter(|rows| *rows > 0.0).map(whole)),
        ("loops", actual.and_then(|actual| actual.loops).map(whole)),
        ("pages", actual.and_then(|actual| actual.own_pages).map(grouped)),
        ("own time", actual.and_then(|actual| actual.own_time_ms).map(duration)),
        ("estimated cost", node.estimate.cost.map(short)),
        ("output", Some(node.output.join(", ")).filter(|columns| !columns.is_empty())),
    ];
    let clauses = clauses(node).into_iter().map(|(word, text)| (word, Some(text)));
    let known = identity.into_iter().chain(clauses).chain(figures);
    known.filter_map(|(name, value)| Some((name, value?)))
}
