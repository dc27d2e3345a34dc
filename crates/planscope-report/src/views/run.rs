//! The closing table of a run.

use planscope_core::compare::Timing;
use planscope_core::limits::with_deep_stack;
use planscope_core::plan::Unit;
use planscope_core::run::{Phase, RunError};
use planscope_core::{Query, Run, Work};
use rayon::prelude::*;

use crate::document::{Block, Column, Document, Item, Line, Table, Tone};
use crate::words::number::{bar, counted, duration, grouped, short};

/// Plans that are loaded sooner than threads start.
const BATCH: usize = 256;

/// What a run found out about one query.
pub struct Figures {
    timing: Option<Timing>,
    pub work: Option<Work>,
    cost: Option<f64>,
}

impl Figures {
    fn of(query: &Query) -> Result<Self, RunError> {
        let plan = query.plan.as_ref().map(|plan| plan.load_tree()).transpose()?;
        let work = plan.as_ref().and_then(|plan| plan.work());
        let timing = Timing::of(&query.times_ms().collect::<Vec<_>>());
        Ok(Self { timing, work, cost: plan.filter(|_| work.is_none()).and_then(|plan| plan.cost()) })
    }
}

/// The figures of each query, in order.
pub fn figures(run: &Run) -> Result<Vec<Figures>, RunError> {
    run.queries.par_iter().with_min_len(BATCH).map(|query| with_deep_stack(|| Figures::of(query))).collect()
}

pub fn document(run: &Run, unit: Unit) -> Result<Document, RunError> {
    let figures = figures(run)?;
    let blocks =
        vec![Block::Heading(heading(run)), Block::Table(table(run, &figures, unit)), Block::List(reasons(run))];
    Ok(Document { blocks, conclusion: vec![Block::Paragraph(totals(run, &figures))] })
}

/// `postgresql 17.2`.
pub fn engine(platform: &str, version: Option<&str>) -> String {
    format!("{platform} {}", version.unwrap_or_default()).trim().to_owned()
}

pub fn stopped_early(reason: &str) -> Line {
    Tone::Warn.of(format!("Stopped early: {reason}"))
}

fn heading(run: &Run) -> Line {
    let data = run.benchmark.as_ref().map(|benchmark| format!("{} at scale {}", benchmark.name, benchmark.scale));
    let timed = run.procedure.as_ref().filter(|procedure| procedure.iterations > 0).map(|procedure| {
        let warmup = if procedure.warmup > 0 { counted(procedure.warmup, "warm-up") + ", " } else { String::new() };
        warmup + &counted(procedure.iterations, "timed run")
    });
    Line::dotted(
        [Some(engine(&run.platform, run.engine_version.as_deref())), data.or_else(|| run.target.clone()), timed]
            .into_iter()
            .flatten(),
    )
}

fn table(run: &Run, figures: &[Figures], unit: Unit) -> Table {
    let amount = |of: Unit, order| Column::number(of.title()).dispensable(if of == unit { 0 } else { order });
    let columns = [
        Column::text("Query"),
        Column::text("Phase").dispensable(1),
        Column::number("Median"),
        Column::number("Min").dispensable(2),
        Column::number("Max").dispensable(2),
        Column::number("Rows"),
        amount(Unit::Pages, 0),
        amount(Unit::Rows, 3),
        amount(Unit::Cells, 6),
        amount(Unit::NormalizedPages, 7),
        amount(Unit::Total, 0),
        Column::number("Est. cost").dispensable(4),
        Column::text("").dispensable(5),
        Column::text(""),
    ];
    let phased = run.queries.iter().any(|query| query.phase != Phase::Power);
    let most = figures.iter().filter_map(|figures| figures.work?.get(unit)).max().unwrap_or_default().max(1);
    let time = |tone: Tone, ms: Option<f64>| tone.of(ms.map(duration).unwrap_or_default());
    let count = |count: Option<u64>| Line::from(count.map(|count| short(count as f64)).unwrap_or_default());
    let rows = run.queries.iter().zip(figures).map(|(query, figures)| {
        let spread = figures.timing.filter(|timing| timing.runs > 1);
        let returned = query.result.as_ref().map(|result| result.rows);
        let work = figures.work;
        [
            Tone::Name.of(query.key()),
            if phased { query.phase.to_string().into() } else { Line::default() },
            time(Tone::Plain, figures.timing.map(|timing| timing.median_ms)),
            time(Tone::Dim, spread.map(|timing| timing.min_ms)),
            time(Tone::Dim, spread.map(|timing| timing.max_ms)),
            count(returned.or(query.executions.last().map(|execution| execution.rows))),
            count(work.and_then(|work| work.pages)),
            count(work.map(|work| work.rows)),
            count(work.and_then(|work| work.cells)),
            count(work.and_then(|work| work.normalized_pages)),
            count(work.map(|work| work.total)),
            figures.cost.map(short).unwrap_or_default().into(),
            Tone::Dim.of(bar(work.and_then(|work| work.get(unit)).unwrap_or_default() as f64 / most as f64, 12)),
            mishap(query).map(|(what, _)| what).unwrap_or_default(),
        ]
    });
    Table::new(columns, rows)
}

/// What kept a query from being measured, and why.
fn mishap(query: &Query) -> Option<(Line, &str)> {
    let kinds = [
        (Tone::Bad, "failed", &query.error),
        (Tone::Bad, "no plan", &query.capture_error),
        (Tone::Warn, "not executed", &query.not_executed),
    ];
    kinds.into_iter().find_map(|(tone, what, why)| Some((tone.of(what), why.as_deref()?)))
}

fn reasons(run: &Run) -> Vec<Item> {
    let reason = |query: &Query| {
        let (what, why) = mishap(query)?;
        let place = query.source.as_ref().map(|source| format!(" ({}:{})", source.file, source.line));
        let text = what.plain(": ").plain(why).with(Tone::Dim, place.unwrap_or_default());
        Some(Item::new(Tone::Name.of(query.key()), text))
    };
    run.queries.iter().filter_map(reason).collect()
}

fn totals(run: &Run, figures: &[Figures]) -> Line {
    let failed = run.queries.iter().filter(|query| query.failure().is_some()).count();
    let idle = run.queries.iter().filter(|query| query.failure().is_none() && query.not_executed.is_some()).count();
    let some =
        |tone: Tone, count: usize, what| (count > 0).then(|| tone.of(format!("{} {what}", grouped(count as u64))));
    let time = figures.iter().filter_map(|figures| Some(figures.timing?.median_ms)).reduce(|sum, ms| sum + ms);
    let work = figures.iter().filter_map(|figures| Some(figures.work?.total)).reduce(u64::saturating_add);
    let parts = [
        run.stopped.as_deref().map(stopped_early),
        Some(Tone::Strong.of(counted(run.queries.len(), "query"))),
        some(Tone::Bad, failed, "failed"),
        some(Tone::Warn, idle, "not executed"),
        time.map(|ms| format!("total time {}", duration(ms)).into()),
        work.map(|work| format!("total work {}", short(work as f64)).into()),
    ];
    Line::dotted(parts.into_iter().flatten())
}
