//! Plans, runs and comparisons in each output format.
//!
//! A view (in `views`) says what a report holds, as a `Document` of headings, lists, tables and drawings. Text and
//! Markdown each draw any document, and keep users' text harmless. What several formats say is worded in `words`.

mod ci;
mod csv;
mod document;
mod html;
mod json;
mod markdown;
mod text;
mod tree;
mod views;
mod words;

use std::io::{self, BufWriter, Write};

use planscope_core::compare::KeepPlans;
use planscope_core::limits::with_deep_stack;
use planscope_core::plan::Unit;
use planscope_core::series::{History, Sweep};
use planscope_core::whatif::{Advice, WhatIf};
use planscope_core::{Comparison, Plan, QueryComparison, Run};
use strum::{Display, EnumString};

use document::Document;
pub use document::printable;
pub use views::platforms::PlatformStatus;

/// Something to show.
#[derive(Clone, Copy, Debug)]
pub enum Report<'a> {
    /// One plan, for `show-plan` and `explain`.
    Plan(&'a Plan),
    /// Several plans from one file, or one query's plan in each stream, each under its id.
    Plans(&'a [(String, Plan)]),
    /// The closing table of `run`.
    Run(&'a Run),
    /// Every query, for `compare` and `check`. Those with a `detail` show their trees.
    Comparison(&'a Comparison),
    /// One query in depth, for `diff` and `compare --query-id`.
    Query(&'a QueryComparison),
    /// What other indexes would do: to the one query that is given, or else to the whole workload.
    WhatIf(&'a WhatIf, Option<&'a QueryComparison>),
    /// The indexes that a workload should have.
    Advice(&'a Advice),
    /// Each query through a folder of runs.
    History(&'a History),
    /// An experiment's iterations.
    Sweep(&'a Sweep),
    /// Which platforms are ready, for `platforms`.
    Platforms(&'a [PlatformStatus]),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Format {
    #[default]
    #[strum(to_string = "text", serialize = "tree", serialize = "terminal")]
    Text,
    Summary,
    Json,
    #[strum(to_string = "markdown", serialize = "md")]
    Markdown,
    Html,
    Csv,
    Junit,
    Sarif,
    /// Annotations for GitHub Actions.
    Github,
}

/// How much to show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Style {
    /// Columns that text may fill.
    pub width: usize,
    /// ANSI colours in text.
    pub colour: bool,
    /// One line for each operator.
    pub compact: bool,
    /// Conditions, keys and the engine's other details.
    pub properties: bool,
    /// Levels of a tree to show.
    pub max_depth: Option<usize>,
    /// Which figure of work tables show.
    pub unit: Unit,
    /// Of the plans that a comparison kept, those to show. A page always draws them all.
    pub plans: KeepPlans,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            width: 120,
            colour: false,
            compact: false,
            properties: true,
            max_depth: None,
            unit: Unit::Total,
            plans: KeepPlans::All,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{subject} cannot be written as {format}. Choose text, json, markdown or html")]
    Unsupported { subject: &'static str, format: Format },
    #[error(transparent)]
    Run(#[from] planscope_core::run::RunError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Report<'_> {
    pub fn write(self, format: Format, style: &Style, out: &mut dyn Write) -> Result<(), Error> {
        let mut out = BufWriter::new(out);
        with_deep_stack(|| self.write_buffered(format, style, &mut out))?;
        Ok(out.flush()?)
    }

    pub fn to_text(self, format: Format, style: &Style) -> Result<String, Error> {
        let mut bytes = Vec::new();
        self.write(format, style, &mut bytes)?;
        Ok(String::from_utf8(bytes).map_err(io::Error::other)?)
    }

    /// The HTML report as one element that carries all it needs, for a notebook's `_repr_html_`.
    pub fn embed(self) -> Result<String, Error> {
        with_deep_stack(|| Ok(self.page(&Style::default())?.framed()))
    }

    fn write_buffered(self, format: Format, style: &Style, out: &mut dyn Write) -> Result<(), Error> {
        let written = match (format, self) {
            (Format::Json, _) => json::write(self, style, out),
            (Format::Text, _) => text::write(&self.document(format, style)?, style, out),
            (Format::Summary, _) => text::write(&self.summary(style)?, style, out),
            (Format::Markdown, _) => {
                let style = Style { width: markdown::WIDTH, ..style.clone() };
                let is_comment = matches!(self, Self::Comparison(_) | Self::WhatIf(_, None));
                let limit = if is_comment { markdown::COMMENT_BYTES } else { usize::MAX };
                markdown::write(&self.document(format, &style)?, limit, out)
            }
            (Format::Html, _) => self.page(style)?.write(out),
            (Format::Csv, Self::Run(run)) => csv::run(run, &views::run::figures(run)?, out),
            (Format::Csv, Self::Comparison(comparison)) => csv::comparison(comparison, out),
            (Format::Csv, Self::History(history)) => csv::history(history, out),
            (Format::Csv, Self::Sweep(sweep)) => csv::sweep(sweep, out),
            (Format::Junit, Self::Comparison(comparison)) => ci::junit::write(comparison, out),
            (Format::Sarif, Self::Comparison(comparison)) => ci::sarif::write(comparison, out),
            (Format::Github, Self::Comparison(comparison)) => ci::github::write(comparison, out),
            _ => return Err(Error::Unsupported { subject: self.subject(), format }),
        };
        Ok(written?)
    }

    fn document(self, format: Format, style: &Style) -> Result<Document, Error> {
        Ok(match self {
            Self::Plan(plan) => views::plan::tree("", plan, style),
            Self::Plans(plans) => views::plan::each(plans, |id, plan| views::plan::tree(id, plan, style)),
            Self::Run(run) => views::run::document(run, style.unit)?,
            Self::Comparison(comparison) => views::comparison::document(comparison, style, format == Format::Markdown),
            Self::Query(query) => views::query::document(query, style),
            Self::WhatIf(whatif, only) => views::whatif::document(whatif, only, style, format == Format::Markdown),
            Self::Advice(advice) => views::advice::document(advice),
            Self::History(history) => views::history::document(history, style),
            Self::Sweep(sweep) => views::sweep::document(sweep, style),
            Self::Platforms(platforms) => views::platforms::document(platforms),
        })
    }

    fn page(self, style: &Style) -> Result<html::Page, Error> {
        Ok(match self {
            Self::Plan(plan) => html::plan(plan),
            Self::Plans(plans) => html::plans(plans),
            Self::Comparison(comparison) => html::comparison(comparison, style.unit, &[]),
            Self::Query(query) => html::query(query, &[]),
            Self::WhatIf(whatif, Some(only)) => html::query(only, &[views::whatif::tried(whatif, true)]),
            Self::WhatIf(whatif, None) => {
                html::comparison(&whatif.comparison, style.unit, &[views::whatif::tried(whatif, false)])
            }
            Self::History(history) => html::history(history, style.unit),
            Self::Sweep(sweep) => html::sweep(sweep, style.unit),
            _ => html::Page::of_document(&self.document(Format::Html, style)?),
        })
    }

    fn summary(self, style: &Style) -> Result<Document, Error> {
        Ok(match self {
            Self::Plan(plan) => views::plan::summary("", plan),
            Self::Plans(plans) => views::plan::each(plans, views::plan::summary),
            Self::Comparison(comparison) => views::comparison::conclusion(comparison).into(),
            Self::Query(query) => views::query::summary(query),
            _ => match self.document(Format::Summary, style)? {
                whole if whole.conclusion.is_empty() => whole,
                whole => whole.conclusion.into(),
            },
        })
    }

    fn subject(self) -> &'static str {
        match self {
            Self::Plan(_) | Self::Plans(_) => "a plan",
            Self::Run(_) => "a run",
            Self::Query(_) => "a single query",
            _ => "this report",
        }
    }
}
