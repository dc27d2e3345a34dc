//! Turns EXPLAIN output into a [`Plan`], with no platform named and no connection.

mod bare;
pub(crate) mod benchbox;
mod boxes;
mod dialects;
mod error;
mod fill;
mod fragments;
mod framing;
mod indented;
mod inline;
pub(crate) mod json;
mod lists;
mod numbers;
mod paths;
mod repeats;
mod stacked;
mod table;
mod whole;
mod xml;

use std::borrow::Cow;

pub use dialects::{DIALECTS, Dialect, sqlite};
pub use error::ReadError;
use framing::Document;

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
    let mut plans = plans_or_excerpts(text, platform)?;
    let missing = plans.iter_mut().find_map(|plan| plan.incomplete.take());
    missing.map_or(Ok(plans), |missing| Err(ReadError::Truncated(missing)))
}

/// The one plan in `text`.
pub fn plan(text: &str, platform: Option<&str>) -> Result<Plan, ReadError> {
    let [plan] = plans(text, platform)?.try_into().map_err(|all: Vec<_>| ReadError::Several(all.len()))?;
    Ok(plan)
}

/// Like [`plans`], but lets through a plan that someone shortened on purpose, marked [`Plan::incomplete`].
/// It is fit to be shown, and not to be compared.
pub fn plans_or_excerpts(text: &str, platform: Option<&str>) -> Result<Vec<Plan>, ReadError> {
    if text.len() > MAX_PLAN_BYTES {
        return Err(ReadError::TooLarge);
    }
    let mut reader = Reader { named: platform.map(Dialect::named).transpose()?, plans: Vec::new() };
    let text = framing::clean(text);
    limits::with_deep_stack(|| framing::unframe(&text)?.iter().try_for_each(|document| reader.document(document)))?;
    if reader.plans.is_empty() {
        return Err(framing::engine_error(&text).map_or(ReadError::NotAPlan, ReadError::EngineError));
    }
    Ok(reader.plans)
}

struct Reader {
    named: Option<&'static Dialect>,
    plans: Vec<Plan>,
}

impl Reader {
    fn document(&mut self, document: &Document) -> Result<(), ReadError> {
        let Some(table) = &document.table else { return self.text(&document.text, document) };
        if !self.source(&Source::Table(table), &document.text, document)? {
            // Some clients put a label beside the plan.
            table.rows.iter().filter_map(|row| row.last()).try_for_each(|cell| self.text(cell, document))?;
        }
        Ok(())
    }

    /// Reads plain text, or one JSON or XML document after another.
    fn text(&mut self, mut text: &str, document: &Document) -> Result<(), ReadError> {
        while !text.trim_ascii_start().is_empty() {
            let start = text.trim_ascii_start();
            let (source, rest) = if json::begins(start) {
                let parsed = json::first(start);
                if let Some(escaped) = parsed.is_err().then(|| json::escape_conditions(start)).flatten() {
                    return self.text(&escaped, document);
                }
                parsed.map(|(value, rest)| (Source::Json(value), rest))?
            } else if start.starts_with('<') {
                xml::first(start).map(|(document, rest)| (Source::Xml(document), rest))?
            } else {
                // Words before a document must not be taken for the plan, nor a document for lines of text.
                let (words, rest) = text.split_at(start_of_markup(text).unwrap_or(text.len()));
                (Source::Text(words), rest)
            };
            self.source(&source, &text[..text.len() - rest.len()], document)?;
            text = rest;
        }
        Ok(())
    }

    /// Adds the plans in `source`, and says whether it had any.
    fn source(&mut self, source: &Source, raw: &str, document: &Document) -> Result<bool, ReadError> {
        let dialect = self.named.or_else(|| DIALECTS.iter().find(|dialect| (dialect.recognises)(source)));
        let plans = dialect.map_or(Ok(Vec::new()), |dialect| (dialect.read)(source))?;
        let found = !plans.is_empty();
        let raw = if plans.len() > repeats::MAX_SHARERS { "" } else { raw };
        for mut plan in plans {
            check_size(&plan)?;
            if plan.raw.is_empty() {
                raw.clone_into(&mut plan.raw);
            }
            if matches!(source, Source::Text(_)) {
                whole::check(&mut plan, document.closed)?;
            }
            plan.execution_time_ms = plan.execution_time_ms.or(document.duration_ms);
            self.plans.push(plan);
        }
        Ok(found)
    }
}

/// Where the first line of `text` stands that begins a JSON or XML plan.
fn start_of_markup(text: &str) -> Option<usize> {
    let tags = ["<?xml ", "<explain ", "<ShowPlanXML ", "<dsql_query "];
    let mut starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
    starts.find(|&at| json::begins(&text[at..]) || tags.iter().any(|tag| text[at..].starts_with(tag)))
}

/// Refuses, before anything is built, a plan whose text has the `key` that begins each operator too often.
pub(crate) fn check_count(text: &str, key: &str) -> Result<(), ReadError> {
    let is_long = text.len() > MAX_NODES * key.len();
    if is_long && memchr::memmem::find_iter(text.as_bytes(), key).nth(MAX_NODES).is_some() {
        return Err(ReadError::TooManyNodes);
    }
    Ok(())
}

pub(crate) fn check_size(plan: &Plan) -> Result<(), ReadError> {
    match plan.nodes().count() {
        nodes if nodes > MAX_NODES => Err(ReadError::TooManyNodes),
        nodes if nodes > MAX_DEPTH && plan.root.depth() > MAX_DEPTH => Err(ReadError::TooDeep),
        _ => Ok(()),
    }
}
