//! Raw figures for a spreadsheet.

use std::io::{self, Write};

use planscope_core::plan::Unit;
use planscope_core::series::{History, Point, Sweep};
use planscope_core::{Comparison, Run, Work};

use crate::document::printable;
use crate::views::run::Figures;
use crate::views::sweep::levels;
use crate::views::track::amount;

/// The titles of [`amounts`].
const AMOUNTS: &str = "work pages row_operations cells normalized_pages";

fn amounts(work: Option<Work>) -> [Option<u64>; 5] {
    [Unit::Total, Unit::Pages, Unit::Rows, Unit::Cells, Unit::NormalizedPages].map(|unit| work?.get(unit))
}

/// Every timed execution, warm-up included, beside the work that capture measured for its query.
pub fn run(run: &Run, figures: &[Figures], out: &mut dyn Write) -> io::Result<()> {
    let rows = run.queries.iter().zip(figures).flat_map(|(query, figures)| {
        query.executions.iter().map(|it| {
            (text(&query.id), it.phase, it.stream, it.iteration, it.warmup, it.time_ms, it.rows, amounts(figures.work))
        })
    });
    write(&format!("query_id phase stream iteration warmup time_ms rows {AMOUNTS}"), rows, out)
}

/// One row for each query.
pub fn comparison(comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    let rows = comparison.queries.iter().map(|query| {
        let (before, after) = query.work.map(|work| (work.before, work.after)).unzip();
        let work: Vec<_> = amounts(before).into_iter().zip(amounts(after)).collect();
        let cost = query.cost.map(|cost| (cost.before, cost.after)).unzip();
        let similarity = query.similarity.map(|similarity| similarity.overall);
        let change = query.changes.first().map(|change| text(&change.message));
        (text(&query.id), query.verdict, query.basis, work, cost, similarity, query.calls, change)
    });
    let pairs: String = AMOUNTS.split(' ').chain(["cost"]).map(|name| format!("{name}_before {name}_after ")).collect();
    write(&format!("query_id verdict basis {pairs}similarity calls main_change"), rows, out)
}

fn point_titles() -> String {
    format!("plan time_ms {AMOUNTS} cost error")
}

fn figures(point: &Point) -> impl serde::Serialize + use<> {
    (point.plan, point.time_ms, amounts(point.work), point.cost, point.error.as_deref().map(text))
}

/// One row for each query in each run.
pub fn history(history: &History, out: &mut dyn Write) -> io::Result<()> {
    let rows = history.queries.iter().flat_map(|track| {
        track.points.iter().map(|point| {
            let run = &history.runs[point.run];
            (text(&track.id), text(&run.name), run.started_at.as_deref().map(text), figures(point))
        })
    });
    write(&format!("query_id run started_at {}", point_titles()), rows, out)
}

/// One row for each query, value and iteration.
pub fn sweep(sweep: &Sweep, out: &mut dyn Write) -> io::Result<()> {
    let rows = levels(sweep).flat_map(|(id, level)| {
        let track = &level.track;
        let relative = track.relative(|point| point.time_ms).into_iter().zip(track.relative(amount(Unit::Total)));
        let value = level.value.as_deref().map(text);
        let row =
            move |(point, relative): (&Point, _)| (text(id), value.clone(), point.run + 1, figures(point), relative);
        track.points.iter().zip(relative).map(row)
    });
    write(&format!("query_id value iteration {} relative_time relative_work", point_titles()), rows, out)
}

/// Spaces separate the `titles`.
fn write(titles: &str, rows: impl Iterator<Item = impl serde::Serialize>, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    // The kind survives, so that the caller still recognises a closed pipe.
    let unwrap = |error: csv::Error| match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    };
    writer.write_record(titles.split(' ')).map_err(unwrap)?;
    for row in rows {
        writer.serialize(row).map_err(unwrap)?;
    }
    writer.flush()
}

/// A cell of users' text. An apostrophe keeps a spreadsheet from running it as a formula.
fn text(text: &str) -> String {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.into_owned() }
}
