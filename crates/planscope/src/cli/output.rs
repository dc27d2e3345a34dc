//! The options that choose a report's format, and where the report goes.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anstream::AutoStream;
use clap::builder::{PathBufValueParser, TypedValueParser};

use crate::compare::KeepPlans;
use crate::plan::Unit;
use crate::report::{self, Format, Report, Style};
use crate::{Error, Result, files};

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct FormatArgs {
    /// text, json or markdown; where they fit also summary, html, csv, junit, sarif or github
    #[arg(long, value_parser = format)]
    format: Option<Format>,
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    #[command(flatten)]
    format: FormatArgs,
    /// Write to this file instead, in the format that its extension suggests unless one is named
    #[arg(short, long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(writable))]
    output: Option<PathBuf>,
    /// Also write this format to this file (repeatable; `-` is standard output)
    #[arg(long = "report", value_name = "FORMAT=FILE", value_parser = extra_report)]
    reports: Vec<(Format, PathBuf)>,
    /// One line for each operator
    #[arg(long)]
    compact: bool,
    /// Leave out conditions, keys and other details
    #[arg(long)]
    no_properties: bool,
    /// Show only this many levels of a plan
    #[arg(long, value_name = "LEVELS")]
    max_depth: Option<usize>,
    /// What tables count: work, pages, rows, cells or normalized-pages. Verdicts always go by work
    #[arg(long, default_value = "work", hide_default_value = true)]
    unit: Unit,
}

impl FormatArgs {
    pub fn chosen(&self) -> Option<Format> {
        if self.json { Some(Format::Json) } else { self.format }
    }

    pub fn print(&self, report: Report) -> Result<()> {
        write(report, self.chosen().unwrap_or_default(), &terminal_style(), Path::new("-"))
    }
}

impl OutputArgs {
    /// A page draws every query's plans; the other formats show those that changed, on request.
    pub fn plans_to_keep(&self, include_plans: bool) -> KeepPlans {
        match (self.destinations().any(|(format, _)| format == Format::Html), include_plans) {
            (true, _) => KeepPlans::All,
            (false, true) => KeepPlans::Changed,
            (false, false) => KeepPlans::None,
        }
    }

    pub fn write(&self, report: Report) -> Result<()> {
        self.write_comparison(report, true)
    }

    /// Plans that were kept only for a page stay out of the other formats.
    pub fn write_comparison(&self, report: Report, include_plans: bool) -> Result<()> {
        let style = Style {
            plans: if include_plans { KeepPlans::Changed } else { KeepPlans::None },
            compact: self.compact,
            properties: !self.no_properties,
            max_depth: self.max_depth,
            unit: self.unit,
            ..terminal_style()
        };
        self.destinations().try_for_each(|(format, path)| write(report, format, &style, path))
    }

    fn destinations(&self) -> impl Iterator<Item = (Format, &Path)> {
        let path = self.output.as_deref().unwrap_or(Path::new("-"));
        let suggested = || match path.extension()?.to_str()? {
            "xml" => Some(Format::Junit),
            extension => extension.parse().ok(),
        };
        let main = (self.format.chosen().or_else(suggested).unwrap_or_default(), path);
        std::iter::once(main).chain(self.reports.iter().map(|(format, path)| (*format, path.as_path())))
    }
}

fn terminal_style() -> Style {
    let columns = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let measured = || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
    Style { width: columns.or_else(measured).unwrap_or(Style::default().width), ..Style::default() }
}

pub fn write(report: Report, format: Format, style: &Style, path: &Path) -> Result<()> {
    if path == Path::new("-") {
        let colour = AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
        return to_stdout(|out| report.write(format, &Style { colour, ..style.clone() }, out));
    }
    files::ensure_writable(path)?;
    let text = report.to_text(format, style)?;
    files::write_atomically(path, |out| out.write_all(text.as_bytes()))
}

/// A reader that has seen enough, as `head` has, is no error, and leaves the exit status to the verdict.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> Result<(), report::Error>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| Ok(out.flush()?)) {
        Err(report::Error::Io(error)) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

fn format(name: &str) -> Result<Format, &'static str> {
    name.parse().map_err(|_| "choose from text, summary, json, markdown, html, csv, junit, sarif and github")
}

fn extra_report(text: &str) -> Result<(Format, PathBuf)> {
    let (name, path) =
        text.split_once('=').ok_or_else(|| Error::usage("write FORMAT=FILE, such as junit=plans.xml"))?;
    Ok((format(name).map_err(Error::usage)?, writable(path.into())?))
}

/// Tried as the arguments are read, so that no long job is done for nothing.
fn writable(path: PathBuf) -> Result<PathBuf> {
    if path == Path::new("-") { Ok(path) } else { files::ensure_writable(&path).map(|()| path) }
}
