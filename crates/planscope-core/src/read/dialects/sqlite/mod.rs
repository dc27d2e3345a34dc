//! SQLite's `EXPLAIN QUERY PLAN`, as rows or as the shell's tree, in the wording before 3.36 and since.

mod access;
mod steps;
mod tree;

use super::Dialect;
use crate::read::{ReadError, Source};
use crate::{Node, Plan};

pub use steps::Row;

pub(super) const DIALECT: Dialect = Dialect { names: &["sqlite"], recognises: steps::recognises, read };

fn read(source: &Source) -> Result<Vec<Plan>, ReadError> {
    let plan = |steps: &Vec<_>| Ok(Plan::new("sqlite", tree::build(steps, &mut |_, _, _| {})?));
    steps::of_source(source)?.iter().map(plan).collect()
}

/// The plan in the rows that a connection returned.
///
/// SQLite prints an alias where there is one. `identify` gets each loop's row id, printed name and node, and may set
/// the node's `op`, `table`, `alias` and `label` to what that name stands for.
pub fn plan_of_rows(rows: &[Row], mut identify: impl FnMut(i64, &str, &mut Node)) -> Result<Plan, ReadError> {
    let steps = steps::of_rows(rows.iter().copied())?;
    Ok(Plan { raw: steps::draw(&steps), ..Plan::new("sqlite", tree::build(&steps, &mut identify)?) })
}

#[cfg(test)]
mod tests;
