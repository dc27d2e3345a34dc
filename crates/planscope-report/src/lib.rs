//! Plans, runs and comparisons in each output format.

mod json;

use std::io::{self, BufWriter, Write};

use planscope_core::limits::with_deep_stack;
use planscope_core::{Comparison, Plan, QueryComparison, Run};
use strum::{Display, EnumString};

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
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Format {
    /// For a terminal, with ANSI colours that the caller's stream removes where they are not wanted.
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
    /// One line for each operator.
    pub compact: bool,
    /// Conditions, keys and the engine's other details.
    pub properties: bool,
    /// Levels of a tree to show.
    pub max_depth: Option<usize>,
}

impl Default for Style {
    fn default() -> Self {
        Self { width: 120, compact: false, properties: true, max_depth: None }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{subject} cannot be written as {format}. Choose text, json or markdown")]
    Unsupported { subject: &'static str, format: Format },
    #[error(transparent)]
    Run(#[from] planscope_core::run::RunError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Report<'_> {
    pub fn write(self, _format: Format, _style: &Style, out: &mut dyn Write) -> Result<(), Error> {
        let mut out = BufWriter::new(out);
        with_deep_stack(|| json::write(self, &mut out))?;
        Ok(out.flush()?)
    }
}
