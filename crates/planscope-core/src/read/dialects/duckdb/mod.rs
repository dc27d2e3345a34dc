//! DuckDB and MotherDuck. Every format is first read into [`Operator`]s, which one piece of code then interprets.

mod expressions;
mod json;
mod operators;
mod text;

use std::borrow::Cow;

use super::Dialect;
use crate::Plan;
use crate::read::{ReadError, Source};

pub const DIALECT: Dialect = Dialect { names: &["duckdb", "motherduck"], recognises, read };

/// An operator as DuckDB printed it.
#[derive(Debug, Default)]
struct Operator<'a> {
    name: Cow<'a, str>,
    /// Each heading with its lines.
    details: Vec<(Cow<'a, str>, Vec<Cow<'a, str>>)>,
    estimated_rows: Option<f64>,
    rows: Option<f64>,
    rows_scanned: Option<f64>,
    time_ms: Option<f64>,
    children: Vec<Operator<'a>>,
}

impl Operator<'_> {
    fn detail(&self, heading: &str) -> Option<&str> {
        self.details.iter().find(|(known, _)| known == heading)?.1.first().map(AsRef::as_ref)
    }
}

fn no_profile() -> ReadError {
    ReadError::EngineError("DuckDB kept no profile, as when it has nothing to run. Leave out ANALYZE".to_owned())
}

fn recognises(source: &Source) -> bool {
    match source {
        Source::Json(value) => json::recognises(value),
        Source::Text(text) => text::recognises(text),
        _ => false,
    }
}

fn read(source: &Source) -> Result<Vec<Plan>, ReadError> {
    match source {
        Source::Json(value) => json::read(value),
        Source::Text(text) => text::read(text),
        _ => Ok(Vec::new()),
    }
}
