//! The fewest indexes that cut a workload's work the most. Nothing is created in the database.

mod candidates;
mod queries;
mod search;
mod summary;
mod usage;

use std::collections::{BTreeSet, HashMap};

use planscope_core::run::{Relation, RelationKind};
pub use planscope_core::whatif::{Advice, AdvisedIndex, Helped, SpareIndex};
use planscope_engines::sandbox::Needs;
use planscope_engines::sql::identifier;
use planscope_engines::{self as engines, Effect, Session};

use crate::error::survivable;
use crate::indexes::shapes;
use crate::{Error, Progress, Result, Workload};
use candidates::Candidates;
use queries::{Meter, Query};
use search::Search;
use usage::Table;

/// By default there is no limit, and no index is built on a server.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Advises no more indexes than this.
    pub max_indexes: Option<usize>,
    /// Measures work on a server too, which needs `build`. On SQLite, work is always measured.
    pub analyze: bool,
    /// Lets a server really build the candidates, in a transaction that is rolled back.
    pub build: bool,
}

/// Advises indexes for `workload`, none of which makes one of its queries worse.
pub fn advise(
    session: Box<dyn Session>,
    workload: &Workload,
    options: &Options,
    progress: &mut dyn FnMut(Progress),
) -> Result<Advice> {
    let platform = session.platform();
    if !matches!(platform, "sqlite" | "postgresql") {
        return Err(Error::usage(format!(
            "there is no index advice for {platform}, only for SQLite and PostgreSQL. `planscope whatif` tries one index"
        )));
    }
    // SQLite's planner prints no costs.
    let measures = options.analyze || platform == "sqlite";
    let sandbox = session.sandbox(Needs { measure: measures, build: options.build })?;
    let mut meter = Meter { sandbox, measures, table_rows: HashMap::new() };
    let Baseline { queries, relations, mut warnings } = Baseline::take(&mut meter, workload, progress)?;
    let candidates = candidates_for(platform, &mut meter, &queries, &relations)?;

    let existing =
        relations.iter().flat_map(|table| shapes(platform, table).map(|(_, shape)| (table.key(), shape))).collect();
    let most_indexes = options.max_indexes.unwrap_or(usize::MAX);
    let mut search =
        Search { meter, queries, chosen: Vec::new(), existing, most_indexes, refusals: Vec::new(), progress };
    let tried = search.run(&candidates)?;
    if let Some((name, error)) = search.refusals.first() {
        warnings.push(format!(
            "{} of {tried} candidates could not be tried, such as {name}: {error}",
            search.refusals.len()
        ));
    }
    Ok(summary::advice(platform, &search, &relations, tried, warnings))
}

/// The workload as it is, without the statements that fail or have no plan.
struct Baseline {
    queries: Vec<Query>,
    relations: Vec<Relation>,
    warnings: Vec<String>,
}

impl Baseline {
    fn take(meter: &mut Meter, workload: &Workload, progress: &mut dyn FnMut(Progress)) -> Result<Self> {
        let inspections: Vec<_> =
            workload.entries.iter().map(|it| meter.sandbox.session().inspect(&it.statement)).collect();
        let used: BTreeSet<_> =
            inspections.iter().flatten().flat_map(|inspection| inspection.relations.clone()).collect();
        let relations = meter.sandbox.describe(&Vec::from_iter(used))?;
        meter.table_rows = relations.iter().filter_map(|table| Some((table.name.clone(), table.rows?))).collect();
        let (mut queries, mut warnings) = (Vec::new(), Vec::new());
        for (done, (entry, inspection)) in workload.entries.iter().zip(inspections).enumerate() {
            progress(Progress::new("capturing", &entry.id, done, workload.entries.len()));
            let query = inspection.and_then(|inspection| match inspection.effect {
                Effect::Utility { reason } => Err(engines::Error::Refused(reason)),
                effect => meter.first_look(entry, effect, inspection.relations),
            });
            match survivable(query)? {
                Ok(query) => queries.push(query),
                Err(error) => warnings.push(format!("{} is left out: {error}", entry.id)),
            }
        }
        match warnings.first().filter(|_| queries.is_empty()) {
            Some(first) => Err(Error::usage(format!("no query of the workload has a plan. {first}"))),
            None => Ok(Self { queries, relations, warnings }),
        }
    }
}

fn candidates_for(platform: &str, meter: &mut Meter, queries: &[Query], relations: &[Relation]) -> Result<Candidates> {
    let mut tables = Vec::new();
    for relation in relations.iter().filter(|it| it.kind == RelationKind::Table && it.partition_of.is_none()) {
        let sql_name =
            relation.schema.iter().chain([&relation.name]).map(|part| identifier(part)).collect::<Vec<_>>().join(".");
        // A virtual or foreign table can have no index.
        if let Ok(table) = survivable(meter.sandbox.table(&sql_name))? {
            tables.push(Table { key: table.key, name: relation.name.clone(), sql_name, columns: table.columns });
        }
    }
    let names = relations.iter().flat_map(|table| &table.indexes).map(|index| index.name.to_lowercase()).collect();
    let mut candidates = Candidates { names, ..Candidates::default() };
    for (at, query) in queries.iter().enumerate() {
        let views = relations.iter().filter(|view| view.kind == RelationKind::View && query.uses(&view.key()));
        let texts: Vec<_> = std::iter::once(&query.statement.sql)
            .chain(views.map(|view| &view.definition))
            .map(String::as_str)
            .collect();
        let used: Vec<_> = tables.iter().filter(|table| query.uses(&table.key)).collect();
        for (table, usage) in used.iter().zip(usage::of(platform, &texts, &used)) {
            candidates.add_for(at, table, &usage);
        }
    }
    Ok(candidates)
}
