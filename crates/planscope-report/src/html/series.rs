//! The pages for a history and for a sweep: each query's time beside its work, with its plan changes marked.

use askama::Template;
use planscope_core::QueryComparison;
use planscope_core::plan::Unit;
use planscope_core::series::{History, Level, Point, Spread, Step, Sweep, Track};

use super::trend::{LABEL_CHARS, Stop, Trend};
use super::{Html, Page, anchor, blocks, packed, query};
use crate::document::{Block, Line};
use crate::views::track::{amount, plan_letter, plan_letters};
use crate::views::{history, sweep};
use crate::words::number::{change, duration, short};
use crate::words::verdict;

/// Queries whose charts are on the first view. It covers TPC-H; the others are a click away.
const CHARTED_QUERIES: usize = 24;

/// One query's measurements along one axis.
struct Series<'a> {
    id: &'a str,
    plans: Line,
    /// What the axis counts, and its stops.
    axis: &'a str,
    stops: Vec<Moment<'a>>,
    events: Vec<Event<'a>>,
}

struct Moment<'a> {
    label: String,
    points: &'a [Point],
    new_plan: Option<(String, String)>,
}

struct Event<'a> {
    anchor: String,
    when: String,
    comparison: &'a QueryComparison,
}

#[derive(Template)]
#[template(path = "series.html", whitespace = "minimize")]
struct Overview<'a> {
    headline: &'a str,
    context: Line,
    notices: Html,
    cards: Vec<Html>,
    others: &'a [Series<'a>],
}

#[derive(Template)]
#[template(path = "series_card.html", whitespace = "minimize")]
struct Card<'a> {
    series: &'a Series<'a>,
    trends: Vec<Trend>,
    /// Present when the card is a view of its own.
    anchor: Option<String>,
}

/// A few words on how a figure moved over a series.
type Remark<'a> = &'a (dyn Fn(&Series, &dyn Fn(&Point) -> Option<f64>) -> Option<String> + Sync);

pub fn history(history: &History, unit: Unit) -> Page {
    // Generated names differ only at their end, which an axis has no room for.
    let label = |run: usize| {
        let Step { name, started_at, .. } = &history.runs[run];
        let time = started_at.as_deref().and_then(|time| time.get(5..16)).filter(|_| name.len() > LABEL_CHARS);
        time.map_or_else(|| name.clone(), |time| time.replace('T', " "))
    };
    let along_runs = |track| Series::along(track, "run", label, |run| history::when(&history.runs[run]));
    let series: Vec<_> = history.queries.iter().map(along_runs).collect();
    let span = history.runs.first().zip(history.runs.last());
    let context = span.map(|(first, last)| format!("From {} to {}", history::when(first), history::when(last)));
    let first_to_last: Remark = &|series, figure| {
        let values = || series.stops.iter().flat_map(|stop| stop.points).filter_map(figure);
        Some(format!("first to last: {}", change(values().next()?, values().next_back()?)))
    };
    page(&history::headline(history), context.unwrap_or_default().into(), &[], &series, unit, first_to_last)
}

pub fn sweep(sweep: &Sweep, unit: Unit) -> Page {
    let unit = sweep::shown_unit(sweep, unit);
    let iteration = |run: usize| format!("iteration {}", run + 1);
    let mut series: Vec<_> = match &sweep.setting {
        Some(setting) => sweep.queries.iter().map(|query| Series::across(&query.id, setting, &query.levels)).collect(),
        None => sweep::levels(sweep)
            .map(|(_, level)| Series::along(&level.track, "iteration", |run| (run + 1).to_string(), iteration))
            .collect(),
    };
    series.sort_by_key(|series| series.events.is_empty());
    let spread: Remark = &|series, figure| {
        let points = series.stops.iter().map(|stop| stop.points.iter().filter_map(figure));
        // Where no setting is varied, each stop is one iteration.
        let widest = match sweep.setting {
            Some(_) => points.filter_map(Spread::of).map(|spread| spread.range()).reduce(f64::max)?,
            None => Spread::of(points.flatten())?.range(),
        };
        Some(format!("spread between iterations: {}", sweep::range(widest)))
    };
    page(&sweep::headline(sweep, unit), sweep::heading(sweep), sweep::stopped(sweep).as_slice(), &series, unit, spread)
}

fn page(headline: &str, context: Line, notices: &[Block], series: &[Series], unit: Unit, remark: Remark) -> Page {
    let card = |series: &Series, anchor| Html::of(&Card { series, trends: series.trends(unit, remark), anchor });
    let (charted, others) = series.split_at(series.len().min(CHARTED_QUERIES));
    let cards = charted.iter().map(|series| card(series, None)).collect();
    let overview = Html::of(&Overview { headline, context, notices: blocks(notices), cards, others });

    let events = series.iter().flat_map(|series| series.events.iter().map(move |event| (series, Some(event))));
    let views: Vec<_> = events.chain(series.iter().map(|series| (series, None))).collect();
    let view = |&(series, event): &(&Series, Option<&Event>)| match event {
        Some(event) => query::moment(event.comparison, event.anchor.clone(), &event.when),
        None => (anchor(series.id), card(series, Some(anchor(series.id)))),
    };
    Page { title: headline.to_owned(), views: packed::after(overview, &views, view) }
}

impl<'a> Series<'a> {
    /// One stop for each run of a track.
    fn along(track: &'a Track, axis: &'a str, label: impl Fn(usize) -> String, when: impl Fn(usize) -> String) -> Self {
        let mut series =
            Self { id: &track.id, plans: plan_letters(track), axis, stops: Vec::new(), events: Vec::new() };
        let mut events = track.events.iter().peekable();
        let mut plan = None;
        for point in &track.points {
            let event = events.next_if(|event| event.run == point.run);
            let anchor = event.map(|event| series.note(when(point.run), &event.comparison));
            let is_new = plan.is_some() && point.plan.is_some() && plan != point.plan;
            let new_plan = anchor.filter(|_| is_new).map(|anchor| (plan_letter(point).to_string(), anchor));
            series.stops.push(Moment { label: label(point.run), points: std::slice::from_ref(point), new_plan });
            plan = point.plan.or(plan);
        }
        series
    }

    /// One stop for each value of a setting, with all of its iterations.
    fn across(id: &'a str, setting: &'a str, levels: &'a [Level]) -> Self {
        let mut series = Self { id, plans: Line::default(), axis: setting, stops: Vec::new(), events: Vec::new() };
        for level @ Level { value, track, .. } in levels {
            let label = value.clone().unwrap_or_default();
            let anchor = level.notable_step().map(|step| series.note(format!("at {setting} = {label}"), step));
            for event in &track.events {
                series.note(format!("iteration {} at {setting} = {label}", event.run + 1), &event.comparison);
            }
            let new_plan = anchor.filter(|_| level.has_new_plan()).map(|anchor| ("changed".into(), anchor));
            series.stops.push(Moment { label, points: &track.points, new_plan });
        }
        series
    }

    /// Adds an event, and gives its anchor.
    fn note(&mut self, when: String, comparison: &'a QueryComparison) -> String {
        let anchor = format!("{}@{}", anchor(self.id), self.events.len() + 1);
        self.events.push(Event { anchor: anchor.clone(), when, comparison });
        anchor
    }

    fn trends(&self, unit: Unit, remark: Remark) -> Vec<Trend> {
        let trend = |title: &str, figure: &dyn Fn(&Point) -> Option<f64>, show| {
            let stop = |moment: &Moment| Stop {
                label: moment.label.clone(),
                values: moment.points.iter().filter_map(figure).collect(),
                new_plan: moment.new_plan.clone(),
            };
            let title = format!("{title} by {}", self.axis);
            Trend::new(&title, remark(self, figure).unwrap_or_default(), self.stops.iter().map(stop).collect(), show)
        };
        let in_unit = |unit: Unit| trend(unit.title(), &amount(unit), short);
        let part = if unit == Unit::Total { None } else { in_unit(unit) };
        let work = in_unit(Unit::Total).or_else(|| trend("Estimated cost", &|point| point.cost, short));
        [trend("Time", &|point| point.time_ms, duration), part, work].into_iter().flatten().collect()
    }

    /// Why the query failed in its latest run, if it did.
    fn error(&self) -> Option<&str> {
        self.stops.last()?.points.last()?.error.as_deref()
    }
}
