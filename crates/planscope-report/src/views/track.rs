//! What a history and a sweep both say about one query's series of runs.

use planscope_core::QueryComparison;
use planscope_core::plan::Unit;
use planscope_core::series::{Point, Track};

use crate::document::{Block, Item, Line, Tone};
use crate::words::verdict;

/// Points that a sparkline shows: the latest ones.
const SPARKLINE_POINTS: usize = 24;

/// Changes told for each event. They are ranked by the work that they explain.
const TOLD_CHANGES: usize = 3;

/// A point's work in `unit`.
pub fn amount(unit: Unit) -> impl Fn(&Point) -> Option<f64> + Copy {
    move |point| Some(point.work?.get(unit)? as f64)
}

fn latest(track: &Track) -> &[Point] {
    &track.points[track.points.len().saturating_sub(SPARKLINE_POINTS)..]
}

/// Scaled from zero, so that a figure that hardly moves draws a flat line.
pub fn sparkline(track: &Track, figure: impl Fn(&Point) -> Option<f64>) -> Line {
    let most = latest(track).iter().filter_map(&figure).fold(f64::MIN_POSITIVE, f64::max);
    let glyph = |point| match figure(point) {
        Some(value) => ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][(value / most * 7.0).round() as usize % 8],
        None if point.error.is_some() => '✗',
        None => ' ',
    };
    latest(track).iter().map(glyph).collect::<String>().trim_end().into()
}

pub fn plan_letter(point: &Point) -> char {
    point.plan.map_or('·', |plan| ('A'..='Z').nth(plan).unwrap_or('?'))
}

/// A letter for each run's plan, as in `AABAB`, where there is more than one plan.
pub fn plan_letters(track: &Track) -> Line {
    if track.plans < 2 {
        return Line::default();
    }
    Line::from(latest(track).iter().map(plan_letter).collect::<String>())
        .with(Tone::Warn, if track.flaps { " flaps" } else { "" })
}

/// What happened at one moment, which `when` names.
pub fn event(when: &str, comparison: &QueryComparison) -> Block {
    let title = Line::dotted([verdict::signed_outcome(comparison), Tone::Dim.of(when)]);
    let mut notes = verdict::notes(comparison, TOLD_CHANGES);
    if notes.is_empty() {
        notes.push(Item::new("", Tone::Dim.of("the plan kept its shape")));
    }
    Block::Section(title, vec![Block::List(notes)])
}
