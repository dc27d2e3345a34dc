//! What creating or dropping indexes would do to some queries, with the database left as it is.

mod trial;

use std::collections::BTreeSet;

use planscope_core::plan::Access;
pub use planscope_core::whatif::{Action, IndexFacts, Method, TriedIndex, WhatIf};
use planscope_core::{Node, Run, compare};
use planscope_engines::Session;
use planscope_engines::sandbox::{CreateIndex, Needs, NewIndex, Sandbox};

use self::trial::Trial;
use crate::indexes::uses;
use crate::run::{self, Capture};
use crate::{Error, Progress, Result, Workload};

/// The change to try. Drops come first, so an index can be redefined under its name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Proposal {
    /// One `CREATE INDEX` statement each.
    pub create: Vec<String>,
    /// Names of the database's indexes.
    pub drop: Vec<String>,
}

/// By default queries are only planned, and no index is built on a server.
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
    for (done, (index, table)) in statements.iter().zip(&tables).enumerate() {
        progress(Progress::new("indexing", &index.name, done, tables.len()));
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

fn capture(
    sandbox: &mut dyn Sandbox,
    workload: &Workload,
    procedure: &run::Options,
    progress: &mut dyn FnMut(Progress),
) -> Result<Run> {
    run::planned(run::on(sandbox.session(), workload, procedure, progress)?, |query| query.id.clone())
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
