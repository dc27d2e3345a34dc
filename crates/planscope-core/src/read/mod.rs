//! Turns EXPLAIN output into a [`Plan`], with no platform named and no connection.

mod boxes;
mod dialects;
mod error;
mod fill;
mod fragments;
mod framing;
mod indented;
mod inline;
pub(crate) mod json;
mod loops;
mod numbers;
mod stacked;
mod table;

use std::borrow::Cow;

pub use dialects::{DIALECTS, Dialect, sqlite};
pub use error::ReadError;

use crate::Plan;
use crate::limits::{self, MAX_DEPTH, MAX_NODES, MAX_PLAN_BYTES};

/// Raised whenever a released reader would build another tree from the same text, so that stored plans are read again.
pub const READER_VERSION: u32 = 1;

/// One engine's output without the client's framing, parsed once for all dialects to look at.
enum Source<'a> {
    Json(json::Value<'a>),
    Xml(roxmltree::Document<'a>),
    /// A result of several columns. One of a single column arrives as its bare text.
    Table(&'a table::Table),
    Text(&'a str),
}

/// The text in a file's bytes: UTF-8, or UTF-16 after a byte-order mark.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Every plan in `text`. A `platform` settles which dialect it is in.
pub fn plans(text: &str, platform: Option<&str>) -> Result<Vec<Plan>, ReadError> {
    if text.len() > MAX_PLAN_BYTES {
        return Err(ReadError::TooLarge);
    }
    let named = platform.map(Dialect::named).transpose()?;
    limits::with_deep_stack(|| {
        let mut plans = Vec::new();
        for document in framing::unframe(text) {
            plans.extend(read_document(&document, named)?);
        }
        if plans.is_empty() { Err(ReadError::NotAPlan) } else { Ok(plans) }
    })
}

/// The one plan in `text`.
pub fn plan(text: &str, platform: Option<&str>) -> Result<Plan, ReadError> {
    let [plan] = plans(text, platform)?.try_into().map_err(|all: Vec<_>| ReadError::Several(all.len()))?;
    Ok(plan)
}

fn read_document(text: &str, named: Option<&Dialect>) -> Result<Vec<Plan>, ReadError> {
    let source = Source::parse(text)?;
    let Some(dialect) = named.or_else(|| DIALECTS.iter().find(|dialect| (dialect.recognises)(&source))) else {
        return Ok(Vec::new());
    };
    let mut plans = (dialect.read)(&source)?;
    for plan in &mut plans {
        if plan.root.depth() > MAX_DEPTH {
            return Err(ReadError::TooDeep);
        }
        if plan.nodes().count() > MAX_NODES {
            return Err(ReadError::TooManyNodes);
        }
        if plan.raw.is_empty() {
            text.clone_into(&mut plan.raw);
        }
    }
    Ok(plans)
}

impl<'a> Source<'a> {
    fn parse(text: &'a str) -> Result<Self, ReadError> {
        let start = text.trim_start();
        if start.trim_start_matches(['[', ' ', '\t', '\r', '\n']).starts_with('{') {
            json::deserialize(start).map(Self::Json)
        } else if start.starts_with('<') {
            roxmltree::Document::parse(start).map(Self::Xml).map_err(|error| ReadError::Malformed(error.to_string()))
        } else {
            Ok(Self::Text(text))
        }
    }
}
