//! An experiment: the spread of time beside the spread of work, for each query and each value of the setting.

use planscope_core::compare::TimeChange;
use planscope_core::plan::Unit;
use planscope_core::series::{Level, Point, Spread, Sweep};

use super::run::{engine, stopped_early};
use super::track::{amount, event, plan_letters, sparkline};
use crate::Style;
use crate::document::{Block, Column, Document, Item, Line, Table, Tone};
use crate::words::number::{counted, duration, short};

pub fn document(sweep: &Sweep, style: &Style) -> Document {
    let unit = shown_unit(sweep, style.unit);
    let mut blocks = vec![Block::Heading(heading(sweep)), Block::Table(table(sweep, unit))];
    for (id, level) in levels(sweep) {
        let at = sweep.setting.as_ref().zip(level.value.as_ref()).map(|(key, value)| format!("{key} = {value}"));
        blocks
            .extend(level.notable_step().map(|step| event(&format!("at {}", at.as_deref().unwrap_or_default()), step)));
        for it in &level.track.events {
            let when = Line::dotted([format!("iteration {}", it.run + 1), at.clone().unwrap_or_default()]);
            blocks.push(event(when.text(), &it.comparison));
        }
        if let Some(error) = level.track.points.first().and_then(|point| point.error.as_ref()) {
            blocks.push(Block::List(vec![Item::new(Tone::Name.of(id), Tone::Bad.of("failed: ").plain(error))]));
        }
    }
    if sweep.setting.is_none() {
        blocks.push(Block::Section("Each iteration as a multiple of the first".into(), vec![relative(sweep, unit)]));
    }
    let conclusion = stopped(sweep).into_iter().chain([Block::Heading(headline(sweep, unit).into())]);
    Document { blocks, conclusion: conclusion.collect() }
}

pub fn stopped(sweep: &Sweep) -> Option<Block> {
    sweep.stopped.as_deref().map(stopped_early).map(Block::Paragraph)
}

pub fn levels(sweep: &Sweep) -> impl Iterator<Item = (&str, &Level)> {
    sweep.queries.iter().flat_map(|query| query.levels.iter().map(|level| (query.id.as_str(), level)))
}

/// Pages where the engine counts them, unless another unit was asked for.
pub fn shown_unit(sweep: &Sweep, asked: Unit) -> Unit {
    let has_pages = levels(sweep).any(|(_, level)| level.track.spread(amount(Unit::Pages)).is_some());
    if asked == Unit::Total && has_pages { Unit::Pages } else { asked }
}

fn time(point: &Point) -> Option<f64> {
    point.time_ms
}

pub fn heading(sweep: &Sweep) -> Line {
    let engine = engine(&sweep.platform, sweep.engine_version.as_deref());
    let iterations = levels(sweep).map(|(_, level)| level.track.points.len()).max().unwrap_or_default();
    let varied = sweep.setting.as_ref().map(|setting| format!("varying {setting}"));
    Line::dotted([engine, counted(iterations, "iteration"), varied.unwrap_or_default()])
}

fn table(sweep: &Sweep, unit: Unit) -> Table {
    let columns = [
        Column::text("Query"),
        Column::number("Value"),
        Column::number("Time"),
        Column::number("Spread"),
        Column::text("").dispensable(3),
        Column::number(unit.title()),
        Column::number("Spread"),
        Column::text("").dispensable(3),
        Column::number("Work").dispensable(2),
        Column::text("Time vs. previous (95%)").dispensable(1),
        Column::text("Plans"),
    ];
    let rows = levels(sweep).map(|(id, level @ Level { value, track, step })| {
        let median = |spread: Option<Spread>, show: fn(f64) -> String| {
            Line::from(spread.map(|it| show(it.median)).unwrap_or_default())
        };
        let varied = |spread: Option<Spread>| Line::from(spread.map(|it| range(it.range())).unwrap_or_default());
        let (times, amounts) = (track.spread(time), track.spread(amount(unit)));
        [
            Tone::Name.of(id),
            value.clone().unwrap_or_default().into(),
            median(times, duration),
            varied(times),
            sparkline(track, time),
            median(amounts, short),
            varied(amounts),
            sparkline(track, amount(unit)),
            median(track.spread(amount(Unit::Total)).filter(|_| unit != Unit::Total), short),
            step.as_ref().and_then(|step| step.time_change).map(interval).unwrap_or_default(),
            Line::dotted([Tone::Warn.of(if level.has_new_plan() { "new plan" } else { "" }), plan_letters(track)]),
        ]
    });
    Table::new(columns, rows)
}

/// Only a figure that never moved is `0`.
pub fn range(share: f64) -> String {
    match share * 100.0 {
        0.0 => "0".into(),
        percent if percent < 9.95 => format!("{:.1}%", percent.max(0.1)),
        percent => format!("{}%", short(percent.round())),
    }
}

fn interval(change: TimeChange) -> Line {
    let TimeChange { ratio, low, high } = change;
    let figure = if change.is_significant() { format!("×{ratio:.2}") } else { "noise".into() };
    Line::from(figure).with(Tone::Dim, format!(" ({low:.2}–{high:.2})"))
}

fn relative(sweep: &Sweep, unit: Unit) -> Block {
    let row = |ratios: Vec<Option<f64>>| {
        ratios
            .iter()
            .map(|ratio| ratio.map_or("   –".into(), |ratio| format!("{ratio:.2}")))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let items = levels(sweep).flat_map(|(id, Level { track, .. })| {
        let name = unit.title().to_lowercase();
        let moved = track.spread(amount(unit)).is_some_and(|spread| spread.range() > 0.0);
        let times = track
            .spread(time)
            .map(|_| Item::new(Tone::Name.of(id).with(Tone::Dim, " time"), row(track.relative(time))));
        let amounts = moved.then(|| {
            Item::new(Tone::Name.of(id).with(Tone::Dim, format!(" {name}")), row(track.relative(amount(unit))))
        });
        times.into_iter().chain(amounts)
    });
    Block::List(items.collect())
}

/// Sets the widest spread of time beside the widest spread of work.
pub fn headline(sweep: &Sweep, unit: Unit) -> String {
    let widest = |figure: &dyn Fn(&Point) -> Option<f64>| {
        levels(sweep).filter_map(|(_, level)| Some(level.track.spread(figure)?.range())).reduce(f64::max)
    };
    let name = unit.title().to_lowercase();
    match (widest(&time).map(range), widest(&amount(unit))) {
        (Some(time), Some(0.0)) => format!("Between iterations, time varied by up to {time} and {name} did not move"),
        (Some(time), Some(work)) => {
            format!("Between iterations, time varied by up to {time} and {name} by up to {}", range(work))
        }
        (Some(time), None) => format!("Between iterations, time varied by up to {time}"),
        (None, _) => "No query was executed".into(),
    }
}
