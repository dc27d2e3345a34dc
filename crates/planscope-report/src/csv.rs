//! Raw figures for a spreadsheet.

use std::io::{self, Write};

use planscope_core::{Comparison, Run};

use crate::document::printable;

/// Every timed execution, warm-up included.
pub fn run(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let rows = run.queries.iter().flat_map(|query| {
        query
            .executions
            .iter()
            .map(|it| (text(&query.id), it.phase, it.stream, it.iteration, it.warmup, it.time_ms, it.rows))
    });
    write(&["query_id", "phase", "stream", "iteration", "warmup", "time_ms", "rows"], rows, out)
}

/// One row for each query.
pub fn comparison(comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    let rows = comparison.queries.iter().map(|query| {
        let work = query.work.map(|work| (work.before.total, work.after.total)).unzip();
        let cost = query.cost.map(|cost| (cost.before, cost.after)).unzip();
        let similarity = query.similarity.map(|similarity| similarity.overall);
        let change = query.changes.first().map(|change| text(&change.message));
        (text(&query.id), query.verdict, query.basis, work, cost, similarity, query.calls, change)
    });
    let titles = "query_id verdict basis work_before work_after cost_before cost_after similarity calls main_change";
    write(&titles.split(' ').collect::<Vec<_>>(), rows, out)
}

pub fn write(
    titles: &[&str],
    rows: impl Iterator<Item = impl serde::Serialize>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    // The kind survives, so that the caller still recognises a closed pipe.
    let unwrap = |error: csv::Error| match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    };
    writer.write_record(titles).map_err(unwrap)?;
    for row in rows {
        writer.serialize(row).map_err(unwrap)?;
    }
    writer.flush()
}

/// A cell of users' text. An apostrophe keeps a spreadsheet from running it as a formula.
pub fn text(text: &str) -> String {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.into_owned() }
}
