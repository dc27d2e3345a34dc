//! Makes a workload of what an application really ran.

mod example;
mod folder;
mod log;
mod recording;
mod text;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::PathBuf;

use planscope_core::Statement;
use planscope_core::run::Param;
use planscope_engines::{Session, sql};

pub use folder::{Saved, save};
pub use recording::Recording;

use self::text::Text;
use crate::error::survivable;
use crate::workload::Entry;
use crate::{Error, Result, Workload};

const PLATFORM: &str = "postgresql";

/// Which statements to keep, and how much of them.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Keep only this many statements, the most called.
    pub limit: Option<usize>,
    /// Leave out statements with fewer calls.
    pub min_calls: u64,
    /// Replace every value with a placeholder.
    pub no_values: bool,
    /// Take from a log only the statements of this database.
    pub database: Option<String>,
}

/// What was found. [`save`] writes it.
#[derive(Clone, Debug, Default)]
pub struct Collection {
    /// One entry for each distinct statement, the most called first.
    pub workload: Workload,
    /// What was left out that a user might miss, and why.
    pub warnings: Vec<String>,
}

/// The statements that the server has counted. One that it can no longer plan is left out.
pub fn from_server(session: &mut dyn Session, options: &Options) -> Result<Collection> {
    let (mut tally, mut hidden) = (Tally::default(), 0);
    for recorded in session.recorded_statements()? {
        match recorded.sql {
            Some(sql) => tally.add(&sql, &[], recorded.calls, options),
            None => hidden += 1,
        }
    }
    let mut collection = Collection::default();
    if hidden > 0 {
        let advice = "Grant pg_read_all_stats to this user to collect them";
        collection
            .warnings
            .push(format!("the server hides {hidden} of the statements, which other users ran. {advice}"));
    }
    for entry in tally.ranked(options) {
        if Some(collection.workload.entries.len()) == options.limit {
            break;
        }
        match survivable(session.plan(&entry.statement))? {
            Ok(_) => collection.workload.entries.push(entry),
            Err(error) => collection.warnings.push(format!("left out {}, which cannot be planned: {error}", entry.id)),
        }
    }
    Ok(collection)
}

/// The statements in PostgreSQL's logs, each with the values of the first call that shows them.
pub fn from_logs(paths: &[PathBuf], options: &Options) -> Result<Collection> {
    let (mut tally, mut found) = (Tally::default(), false);
    for path in paths {
        log::read(path, options.database.as_deref(), &mut |sql, params| {
            found = true;
            tally.add(sql, params, 1, options);
        })?;
    }
    if !found {
        let scope = options.database.as_ref().map(|name| format!(" for the database `{name}`")).unwrap_or_default();
        return Err(Error::usage(format!(
            "the log holds no statement{scope}. It must be uncompressed and in English, from a server with \
             log_statement = 'all' or log_min_duration_statement set"
        )));
    }
    let mut entries = tally.ranked(options);
    entries.truncate(options.limit.unwrap_or(usize::MAX));
    Ok(Collection { workload: Workload { entries }, warnings: Vec::new() })
}

/// Calls by the shape of their statement.
#[derive(Default)]
struct Tally(HashMap<String, Entry>);

impl Tally {
    fn add(&mut self, script: &str, params: &[Param], calls: u64, options: &Options) {
        for piece in sql::split(PLATFORM, script).unwrap_or_default() {
            let Some(text) = Text::on(PLATFORM, piece.sql) else { continue };
            let example = || text.example(params, options.no_values);
            let new = |shape: &String| Entry { id: text.id(&piece, shape), statement: example(), ..Entry::default() };
            let entry = self.0.entry(text.shape()).or_insert_with_key(new);
            entry.calls = Some(entry.calls.unwrap_or(0).saturating_add(calls));
            if entry.statement.params.is_empty()
                && !params.is_empty()
                && let Some(with_values) = Some(example()).filter(|it| !it.params.is_empty())
            {
                entry.statement = with_values;
            }
        }
    }

    fn ranked(self, options: &Options) -> Vec<Entry> {
        let mut entries: Vec<_> = self.0.into_values().filter(|entry| entry.calls >= Some(options.min_calls)).collect();
        entries.sort_by_cached_key(|entry| (Reverse(entry.calls), entry.id.clone()));
        entries
    }
}

/// What two statements share if they differ only in values, layout and comments.
fn shape(platform: &str, statement: &Statement) -> Option<String> {
    Text::on(platform, &statement.sql).map(|text| text.shape())
}

/// A few hex digits that stand for `text`. Among 5,000 statements on one table, two share them once in 20 million times.
fn short_hash(text: &str) -> String {
    Statement::new(text).digest()[..12].to_owned()
}
