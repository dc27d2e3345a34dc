//! PostgreSQL's EXPLAIN. Every format fills the same drafts, which [`tree`] turns into a plan.

mod accounting;
pub(super) mod draft;
mod expressions;
mod lines;
mod markup;
mod operators;
mod structured;
pub(super) mod text;
mod title;
mod tree;
mod wrapping;

use super::{Dialect, ReadError, Source};
use crate::Plan;
use crate::read::json::{self, Value};

const PLATFORM: &str = "postgresql";

pub const DIALECT: Dialect = Dialect { names: &[PLATFORM, "postgres"], recognises, read };

fn recognises(source: &Source) -> bool {
    match source {
        Source::Json(value) => structured::recognises(value) || cells(value).next().is_some(),
        Source::Xml(document) => markup::is_xml(document),
        Source::Text(text) => markup::is_yaml(text) || lines::recognises(text),
        _ => false,
    }
}

/// The result's one column, where a driver or a web console exported its rows as JSON objects.
fn cells<'v, 'a>(rows: &'v Value<'a>) -> impl Iterator<Item = &'v Value<'a>> {
    json::items(rows).iter().map_while(|row| structured::field(row, "QUERY PLAN"))
}

fn read(source: &Source) -> Result<Vec<Plan>, ReadError> {
    match source {
        Source::Json(value) => match cells(value).next() {
            None => structured::read(value),
            Some(Value::Str(_)) => {
                crate::read::plans(&cells(value).map(json::text).collect::<Vec<_>>().join("\n"), Some(PLATFORM))
            }
            Some(plan) => structured::read(plan),
        },
        Source::Xml(document) => markup::read_xml(document),
        Source::Text(text) if markup::is_yaml(text) => markup::read_yaml(text),
        Source::Text(text) => text::read(text, PLATFORM, text::operator),
        _ => Ok(Vec::new()),
    }
}
