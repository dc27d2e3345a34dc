//! What creating or dropping indexes would do to some queries, with the database left as it is.

use std::collections::BTreeSet;

use planscope_core::compare;
use planscope_core::expr::unquote;
use planscope_core::plan::Access;
use planscope_core::run::{Index, Relation};
pub use planscope_core::whatif::{Action, IndexFacts, Method, TriedIndex, WhatIf};
use planscope_core::{Node, Plan, Run};
use planscope_engines::sandbox::{CreateIndex, IndexShape, Needs, NewIndex, Sandbox};
use planscope_engines::{self as engines, Session, sql};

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

    let with_users = |(tried, names): (TriedIndex, NewIndex)| {
        let run = if tried.action == Action::Dropped { &before } else { &after };
        Ok(TriedIndex { used_by: users(run, &names, &tried.index.table)?, ..tried })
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

/// The changes so far, each with the names that plans print for it, and the tables as they would then be.
struct Trial<'a> {
    platform: &'static str,
    sandbox: &'a mut dyn Sandbox,
    relations: Vec<Relation>,
    tried: Vec<(TriedIndex, NewIndex)>,
}

impl Trial<'_> {
    fn drop(&mut self, written: &str) -> Result<()> {
        let bare = unquote(written);
        let known = || self.relations.iter().flat_map(|table| table.indexes.iter().map(move |index| (table, index)));
        let found = known().find(|(_, index)| index.name == bare);
        let (table, dropped) = match found.or_else(|| known().find(|(_, index)| index.name.eq_ignore_ascii_case(&bare)))
        {
            Some((table, index)) => (table.name.clone(), with_parts(index, table, &self.relations)),
            None => (String::new(), NewIndex { name: bare.into(), ..NewIndex::default() }),
        };
        let name = dropped.name.clone();
        self.sandbox.drop_index(&name).map_err(|error| match error {
            engines::Error::Statement(_) if table.is_empty() && known().next().is_some() => {
                Error::unknown("index to drop called", &name, known().map(|(_, index)| index.name.as_str()))
            }
            other => other.into(),
        })?;
        self.relations.iter_mut().for_each(|table| table.indexes.retain(|index| index.name != name));
        let index =
            IndexFacts { sql: format!("DROP INDEX {}", sql::identifier(&name)), name, table, ..IndexFacts::default() };
        self.tried.push((TriedIndex { action: Action::Dropped, index, used_by: Vec::new(), existing: None }, dropped));
        Ok(())
    }

    fn create(&mut self, statement: &CreateIndex, key: &str) -> Result<()> {
        let at = self.relations.iter().position(|table| table.key() == key);
        let at = at.ok_or_else(|| Error::usage(format!("{key} cannot have an index. Name a table")))?;
        let table = &self.relations[at];
        let serving: Vec<_> =
            shapes(self.platform, table).filter(|(_, shape)| shape.serves(&statement.shape)).collect();
        let same =
            serving.iter().find(|(index, shape)| statement.shape.serves(shape) && index.unique >= statement.unique);
        let existing = same.or(serving.first()).map(|(index, _)| index.name.clone());
        let (action, new) = match same {
            Some((index, _)) => (Action::AlreadyExists, with_parts(index, table, &self.relations)),
            None => {
                (Action::Created, self.sandbox.create_index(statement).map_err(|error| rejected(statement, error))?)
            }
        };
        let index = facts(statement, &table.name, &new);
        if action == Action::Created {
            let (name, definition) = (new.name.clone(), statement.definition.clone());
            self.relations[at].indexes.push(Index { name, definition, unique: statement.unique });
        }
        self.tried.push((TriedIndex { action, index, used_by: Vec::new(), existing }, new));
        Ok(())
    }
}

fn rejected(statement: &CreateIndex, error: engines::Error) -> Error {
    let engines::Error::Statement(cause) = error else { return error.into() };
    let step = if cause.contains("already") { ". Choose another name, or add --drop-index" } else { "" };
    Error::usage(format!("`{}`: {cause}{step}", statement.sql()))
}

pub(crate) fn facts(statement: &CreateIndex, table: &str, new: &NewIndex) -> IndexFacts {
    let (name, analyze) = (new.name.clone(), new.analyze.clone());
    IndexFacts { name, table: table.to_owned(), sql: statement.sql(), analyze, bytes: new.bytes }
}

pub(crate) fn shapes<'a>(platform: &'a str, table: &'a Relation) -> impl Iterator<Item = (&'a Index, IndexShape)> {
    table.indexes.iter().filter_map(move |index| Some((index, IndexShape::parse(platform, &index.definition)?)))
}

/// Whether `plan` reads the index, or one of its parts.
pub(crate) fn uses(plan: &Plan, index: &NewIndex) -> bool {
    plan.nodes().filter_map(|node| node.index.as_ref()).any(|name| *name == index.name || index.parts.contains(name))
}

fn users(run: &Run, index: &NewIndex, table: &str) -> Result<Vec<String>> {
    // DuckDB does not say which index it searches.
    let searches = |node: &Node| node.access == Some(Access::Search) && node.table.as_deref() == Some(table);
    let mut users = Vec::new();
    for (id, plan) in run.queries.iter().filter_map(|query| Some((&query.id, query.plan.as_ref()?))) {
        let plan = plan.load()?;
        if uses(&plan, index) || run.platform == "duckdb" && plan.nodes().any(searches) {
            users.push(id.clone());
        }
    }
    Ok(users)
}

/// An index that the database has, with the indexes of its table's partitions that are defined alike.
pub(crate) fn with_parts(index: &Index, table: &Relation, relations: &[Relation]) -> NewIndex {
    let partitions = relations.iter().filter(|partition| partition.partition_of.as_ref() == Some(&table.name));
    let parts = partitions.flat_map(|partition| &partition.indexes).filter(|part| part.definition == index.definition);
    NewIndex { name: index.name.clone(), parts: parts.map(|part| part.name.clone()).collect(), ..NewIndex::default() }
}
