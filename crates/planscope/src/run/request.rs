//! What a user asks to run, turned into a database and its queries.

use std::path::PathBuf;

use planscope_engines::{self as engines, Target};

use super::{Options, Progress, Schedule};
use crate::benchmark::{Benchmark, Kept, Place};
use crate::{Error, Result, Run, Workload};

/// A workload on a database, a benchmark, or a workload on a benchmark's data.
#[derive(Clone, Default)]
pub struct Request {
    /// A database file or URL. Without a benchmark, `PLANSCOPE_DB` stands in for it.
    pub db: Option<String>,
    pub platform: Option<String>,
    pub connection: engines::Options,
    pub benchmark: Option<Benchmark>,
    pub workload: Option<PathBuf>,
    /// The ids of the queries to run; all if empty.
    pub queries: Vec<String>,
    pub schedule: Schedule,
}

/// A database that is ready, and the queries for it.
pub struct Prepared {
    pub target: Target,
    pub connection: engines::Options,
    pub workload: Workload,
    /// The benchmark's database, which prints where it is kept.
    pub kept: Option<Kept>,
    schedule: Schedule,
}

impl Request {
    /// Reads the queries and then, for a benchmark, finds or loads its data.
    pub fn prepare(&self, progress: &mut dyn FnMut(Progress)) -> Result<Prepared> {
        self.prepare_naming(&[], progress)
    }

    /// The same, but an id that is no query's is refused before anything is loaded.
    pub fn prepare_naming(&self, ids: &[String], progress: &mut dyn FnMut(Progress)) -> Result<Prepared> {
        if self.benchmark.is_none() && self.workload.is_none() {
            return Err(Error::usage("there is nothing to run. Give --db and --workload, or --benchmark tpch"));
        }
        self.prepare_with(progress, |platform| {
            let own = self.workload.as_ref().map(|path| Workload::load(path, platform)).transpose()?;
            let workload = match self.benchmark {
                Some(benchmark) => benchmark.workload(platform, own, &self.queries, &self.schedule, &self.connection),
                None => self.schedule.spread(&own.unwrap_or_default().select(&self.queries)?),
            }?;
            workload.select(ids).map(|_| workload)
        })
    }

    /// The same, with the queries that `workload` gives for the platform.
    pub(super) fn prepare_with(
        &self,
        progress: &mut dyn FnMut(Progress),
        workload: impl FnOnce(&str) -> Result<Workload>,
    ) -> Result<Prepared> {
        let (platform, schedule) = (self.platform.as_deref(), self.schedule.clone());
        if let Some(benchmark) = self.benchmark {
            // Only `db` itself sends a benchmark to a database: PLANSCOPE_DB may well name production.
            let place = Place::named(self.db.as_deref(), platform)?;
            let workload = workload(place.platform().name)?;
            let kept = benchmark.keep(&place, &self.connection, progress)?;
            let (target, connection) = (kept.target.clone(), kept.connection.clone());
            return Ok(Prepared { target, connection, workload, kept: Some(kept), schedule });
        }
        let db = self.db.clone().or_else(db_from_environment);
        let db = db.ok_or_else(|| Error::usage("there is no database to run the queries on. Name one with --db"))?;
        let target = Target::parse(&db, platform)?;
        let workload = workload(target.platform.name)?;
        Ok(Prepared { target, connection: self.connection.clone(), workload, kept: None, schedule })
    }
}

/// CI systems set a variable to nothing where its secret is missing.
pub fn db_from_environment() -> Option<String> {
    std::env::var("PLANSCOPE_DB").ok().filter(|db| !db.is_empty())
}

impl Prepared {
    /// Runs the queries, phase by phase.
    pub fn run(&self, options: &Options, progress: &mut dyn FnMut(Progress)) -> Result<Run> {
        match &self.kept {
            Some(kept) => kept.run(&self.workload, &self.schedule, options, progress),
            None => super::run(&self.target, &self.connection, &self.workload, options, progress),
        }
    }
}
