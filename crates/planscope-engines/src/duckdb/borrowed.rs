//! DuckDB over an application's own connection. It has no savepoints, so only what cannot write is ever run.

use planscope_core::Plan;

use super::catalog::{Catalog, ENTRIES};
use super::functions::{calls, is_doubtful};
use super::inspect::without_excerpt;
use crate::generic::{Description, Link, Plans, Sql};
use crate::{Error, Result};

pub const DESCRIPTION: Description = Description {
    version: super::VERSION,
    objection,
    plans: Plans::Measured { explain, analyze },
    ..Description::STANDARD
};

/// A table function may act as it is bound, and a PIVOT runs its source to find its columns.
fn objection(link: &mut Link, sql: &Sql) -> Result<Option<String>> {
    let catalog = Catalog::of(link.texts(ENTRIES)?);
    let reach = catalog.reach(&sql.text);
    let acts_early =
        |name: &&String| is_doubtful(&catalog, name) && (reach.pivots() || catalog.table_functions.contains(*name));
    Ok(reach.calls.iter().find(acts_early).map(|name| calls(name)))
}

fn explain(link: &mut Link, sql: &Sql) -> Result<Plan> {
    // The physical plan comes last, if the application has asked for all of them.
    let json = last_cell(link, "EXPLAIN (FORMAT json)", sql)?;
    link.read(&json)
}

fn analyze(link: &mut Link, sql: &Sql) -> Result<Plan> {
    let catalog = Catalog::of(link.texts(ENTRIES)?);
    if let Some(name) = catalog.reach(&sql.text).calls.iter().find(|name| is_doubtful(&catalog, name)) {
        return Err(Error::Refused(format!(
            "the statement was not run: {}. Leave out analyze to plan it",
            calls(name)
        )));
    }
    // `SET threads` would slow the application's other connections, and could not be undone in a failed transaction.
    let json = last_cell(link, "EXPLAIN (ANALYZE, FORMAT json)", sql)?;
    if super::has_no_profile(&json) { explain(link, sql).map(super::as_if_measured) } else { link.read(&json) }
}

fn last_cell(link: &mut Link, prefix: &str, sql: &Sql) -> Result<String> {
    link.last_cell(&sql.after(prefix)).map_err(without_excerpt)
}
