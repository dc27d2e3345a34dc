//! Workflow commands that GitHub Actions turns into annotations on a pull request.

use std::io::{self, Write};

use planscope_core::Comparison;

use super::{Level, place, remarks};
use crate::document::printable;
use crate::words::verdict;

pub fn write(comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    for warning in &comparison.warnings {
        writeln!(out, "::warning title=planscope::{}", data(&printable(warning)))?;
    }
    for (level, query) in remarks(&comparison.queries) {
        let command = match level {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Note => "notice",
        };
        let place = place(query).map(|(file, line)| format!("file={},line={line},", property(&file)));
        let title = property(&format!("planscope: {} {}", query.id, query.verdict));
        writeln!(out, "::{command} {}title={title}::{}", place.unwrap_or_default(), data(&verdict::message(query)))?;
    }
    writeln!(out, "{}", verdict::headline(&comparison.summary))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&printable(text)).replace(':', "%3A").replace(',', "%2C")
}
