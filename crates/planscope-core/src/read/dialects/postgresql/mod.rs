//! PostgreSQL's EXPLAIN. Every format fills the same drafts, which [`tree`] turns into a plan.

mod accounting;
pub(super) mod draft;
mod expressions;
mod lines;
mod operators;
mod structured;
pub(super) mod text;
mod tree;

use super::{Dialect, ReadError, Source};
use crate::Plan;

const PLATFORM: &str = "postgresql";

pub const DIALECT: Dialect = Dialect { names: &[PLATFORM, "postgres"], recognises, read };

fn recognises(source: &Source) -> bool {
    match source {
        Source::Json(value) => structured::recognises(value),
        Source::Text(text) => lines::recognises(text),
        _ => false,
    }
}

fn read(source: &Source) -> Result<Vec<Plan>, ReadError> {
    match source {
        Source::Json(value) => structured::read(value),
        Source::Text(text) => text::read(text, PLATFORM, text::operator),
        _ => Ok(Vec::new()),
    }
}
