//! Each query through a folder of runs.

use planscope_core::series::{History, Point, Step, Track};

use super::track::{amount, event, plan_letters, sparkline};
use crate::Style;
use crate::document::{Block, Column, Document, Line, Table, Tone};
use crate::words::number::{change, counted, short};

pub fn document(history: &History, style: &Style) -> Document {
    let columns = [
        Column::text("Query"),
        Column::text(style.unit.title()),
        Column::number("First").dispensable(1),
        Column::number("Last"),
        Column::number("Change"),
        Column::text("Plans"),
    ];
    let rows = history.queries.iter().map(|track| {
        let measured = track.points.iter().any(|point| point.work.is_some());
        let figure = |point: &Point| if measured { amount(style.unit)(point) } else { point.cost };
        let ends = track.points.iter().find_map(figure).zip(track.points.iter().rev().find_map(figure));
        let cell =
            |text: fn(f64, f64) -> String| Line::from(ends.map(|(first, last)| text(first, last)).unwrap_or_default());
        let trend =
            sparkline(track, figure).with(Tone::Dim, if measured || ends.is_none() { "" } else { " estimated" });
        [
            Tone::Name.of(&track.id),
            trend,
            cell(|first, _| short(first)),
            cell(|_, last| short(last)),
            cell(change),
            plan_letters(track),
        ]
    });
    let mut blocks = vec![Block::Table(Table::new(columns, rows))];
    let events = history.queries.iter().flat_map(|track| &track.events);
    blocks.extend(events.map(|it| event(&when(&history.runs[it.run]), &it.comparison)));
    Document { blocks, conclusion: vec![Block::Heading(headline(history).into())] }
}

/// `2027-01-02 18:30 UTC, nightly/tuesday`.
pub fn when(step: &Step) -> String {
    match step.started_at.as_deref().and_then(|time| time.get(..16)) {
        Some(time) => format!("{} UTC, {}", time.replace('T', " "), step.name),
        None => step.name.clone(),
    }
}

pub fn headline(history: &History) -> String {
    let those = |wanted: fn(&Track) -> bool| history.queries.iter().filter(|track| wanted(track)).count();
    let all = format!("{} over {}", counted(history.queries.len(), "query"), counted(history.runs.len(), "run"));
    match (those(|track| track.plans > 1), those(|track| track.flaps)) {
        (0, _) => format!("{all}: no plan changed"),
        (changed, 0) => format!("{all}: {changed} changed plan"),
        (changed, flapping) => format!("{all}: {changed} changed plan, {flapping} flapping"),
    }
}
