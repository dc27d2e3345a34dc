//! What creating or dropping indexes would do to some queries, with the database left as it is.

use std::collections::BTreeSet;

use planscope_core::compare;
use planscope_core::plan::Access;
use planscope_core::run::{Index, Relation};
pub use planscope_core::whatif::{Action, IndexFacts, Method, TriedIndex, WhatIf};
use planscope_core::{Node, Plan, Run};
use planscope_engines::sandbox::{CreateIndex, IndexShape, Needs, NewIndex, Sandbox};
use planscope_engines::{Session, sql};

use crate::run::{self, Capture, Progress};
use crate::{Error, Result, Workload};

/// The change to try. Drops come first, so an index can be redefined under its name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Proposal {
    /// One `CREATE INDEX` statement each.
    pub create: Vec<String>,
    /// Names of the database's indexes.
    pub drop: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// Really builds the indexes, and measures work and time.
    pub analyze: bool,
    /// Lets a server really build them, in a transaction that is rolled back.
    pub build: bool,
    pub compare: compare::Options,
}

/// Compares `workload` without and with the `proposal`.
pub fn whatif(
    session: Box<dyn Session>,
    workload: &Workload,
    proposal: &Proposal,
    options: &Options,
    progress: &mut dyn FnMut(Progress),
) -> Result<WhatIf> {
    if *proposal == Proposal::default() {
        return Err(Error::usage("there is no change to try. Give --index or --drop-index"));
    }
    let platform = session.platform();
    let statements =
        proposal.create.iter().map(|text| CreateIndex::parse(platform, text)).collect::<Result<Vec<_>, _>>()?;
    let mut sandbox = session.sandbox(Needs { measure: options.analyze, build: options.build })?;
    let tables = statements.iter().map(|index| Ok(sandbox.table(&index.table)?.key)).collect::<Result<Vec<_>>>()?;
    // DuckDB chooses an index only as the query runs.
    let measures = options.analyze || sandbox.method() == Method::Clone;
    let procedure = match measures {
        true => run::Options { warmup: 0, ..run::Options::default() },
        false => run::Options::untimed(Capture::Estimated),
    };

    let mut before = capture(&mut *sandbox, workload, &procedure, progress)?;
    let used = before.queries.iter().flat_map(|query| &query.relations).chain(&tables).cloned();
    before.relations = sandbox.describe(&Vec::from_iter(used.collect::<BTreeSet<_>>()))?;
    let mut trial = Trial { platform, sandbox: &mut *sandbox, relations: before.relations.clone(), tried: Vec::new() };
    for name in &proposal.drop {
        trial.drop(name)?;
    }
    for (done, (index, table)) in (0..).zip(statements.iter().zip(&tables)) {
        progress(Progress { activity: "indexing", subject: &index.name, done, total: tables.len() as u64 });
        trial.create(index, table)?;
    }
    let Trial { relations, tried, .. } = trial;
    let after = Run { relations, ..capture(&mut *sandbox, workload, &procedure, progress)? };

    let with_users = |(tried, parts): (TriedIndex, Vec<String>)| {
        let run = if tried.action == Action::Dropped { &before } else { &after };
        Ok(TriedIndex { used_by: users(run, &tried.index, &parts)?, ..tried })
    };
    let indexes = tried.into_iter().map(with_users).collect::<Result<_>>()?;

    let mut comparison = compare::runs(&before, &after, &options.compare)?;
    // The cause is the proposal.
    comparison.queries.iter_mut().for_each(|query| query.causes.clear());
    Ok(WhatIf { method: sandbox.method(), indexes, comparison })
}

/// A run in which at least one query has a plan.
fn capture(
    sandbox: &mut dyn Sandbox,
    workload: &Workload,
    procedure: &run::Options,
    progress: &mut dyn FnMut(Progress),
) -> Result<Run> {
    let run = run::on(sandbox.session(), workload, procedure, progress)?;
    if let Some(reason) = run.stopped {
        return Err(Error::usage(reason));
    }
    match run.queries.first().filter(|_| run.queries.iter().all(|query| query.plan.is_none())) {
        Some(first) => {
            let reason = first.failure().or(first.not_executed.as_deref()).unwrap_or_default();
            Err(Error::usage(format!("{} has no plan: {reason}", first.id)))
        }
        None => Ok(run),
    }
}

/// The changes so far, each with the names of its parts, and the tables as they would then be.
struct Trial<'a> {
    platform: &'static str,
    sandbox: &'a mut dyn Sandbox,
    relations: Vec<Relation>,
    tried: Vec<(TriedIndex, Vec<String>)>,
}

impl Trial<'_> {
    fn drop(&mut self, written: &str) -> Result<()> {
        let bare = planscope_core::expr::unquote(written);
        let known = || self.relations.iter().flat_map(|table| table.indexes.iter().map(move |index| (table, index)));
        let found = known().find(|(_, index)| index.name == bare);
        let found = found.or_else(|| known().find(|(_, index)| index.name.eq_ignore_ascii_case(&bare)));
        let (table, name) =
            found.map_or((String::new(), bare.to_string()), |(table, index)| (table.name.clone(), index.name.clone()));
        self.sandbox.drop_index(&name).map_err(|error| match error {
            planscope_engines::Error::Statement(_) if table.is_empty() => {
                Error::unknown("index", &name, known().map(|(_, index)| index.name.as_str()))
            }
            other => other.into(),
        })?;
        self.relations.iter_mut().for_each(|table| table.indexes.retain(|index| index.name != name));
        let index =
            IndexFacts { sql: format!("DROP INDEX {}", sql::identifier(&name)), name, table, ..IndexFacts::default() };
        self.tried
            .push((TriedIndex { action: Action::Dropped, index, used_by: Vec::new(), existing: None }, Vec::new()));
        Ok(())
    }

    fn create(&mut self, statement: &CreateIndex, key: &str) -> Result<()> {
        let table = self.relations.iter_mut().find(|table| table.key() == key);
        let table = table.ok_or_else(|| Error::usage(format!("{key} cannot have an index. Name a table")))?;
        let mut serving = shapes(self.platform, table).filter(|(_, shape)| shape.serves(&statement.shape)).peekable();
        let existing = serving.peek().map(|(index, _)| index.name.clone());
        let same =
            serving.find(|(index, shape)| shape.is_same_as(&statement.shape) && index.unique >= statement.unique);
        let same = same.map(|(index, _)| index.name.clone());
        drop(serving);
        let (action, existing, new) = match same {
            Some(name) => (Action::AlreadyExists, Some(name.clone()), NewIndex { name, ..NewIndex::default() }),
            None => {
                let new = self.sandbox.create_index(statement).map_err(|error| match error {
                    planscope_engines::Error::Statement(cause) => {
                        Error::usage(format!("`{}`: {cause}", statement.sql()))
                    }
                    other => other.into(),
                })?;
                let definition = statement.definition.clone();
                table.indexes.push(Index { name: new.name.clone(), definition, unique: statement.unique });
                (Action::Created, existing, new)
            }
        };
        let index = facts(statement, &table.name, &new);
        self.tried.push((TriedIndex { action, index, used_by: Vec::new(), existing }, new.parts));
        Ok(())
    }
}

pub(crate) fn facts(statement: &CreateIndex, table: &str, new: &NewIndex) -> IndexFacts {
    let (name, analyze) = (new.name.clone(), new.analyze.clone());
    IndexFacts { name, table: table.to_owned(), sql: statement.sql(), analyze, bytes: new.bytes }
}

pub(crate) fn shapes<'a>(platform: &'a str, table: &'a Relation) -> impl Iterator<Item = (&'a Index, IndexShape)> {
    table.indexes.iter().filter_map(move |index| Some((index, IndexShape::parse(platform, &index.definition)?)))
}

/// Whether `plan` reads the index, or one of its `parts`.
pub(crate) fn uses(plan: &Plan, index: &IndexFacts, parts: &[String]) -> bool {
    let reads = |node: &Node| match &node.index {
        Some(name) => *name == index.name || parts.contains(name),
        // DuckDB does not say which index it searches.
        None => {
            plan.platform == "duckdb"
                && node.access == Some(Access::Search)
                && node.table.as_ref() == Some(&index.table)
        }
    };
    plan.nodes().any(reads)
}

fn users(run: &Run, index: &IndexFacts, parts: &[String]) -> Result<Vec<String>> {
    let mut users = Vec::new();
    for (id, plan) in run.queries.iter().filter_map(|query| Some((&query.id, query.plan.as_ref()?))) {
        if uses(&*plan.load()?, index, parts) {
            users.push(id.clone());
        }
    }
    Ok(users)
}
