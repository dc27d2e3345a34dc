//! Runs a benchmark on its loaded database.

use std::fmt;

use planscope_core::run::{BenchmarkRecord, Phase, names_match};
use planscope_engines::{self as engines, Target};
use planscope_tpc::tpch;

use super::{Benchmark, Name, file, remote, server};
use crate::run::{self, Capture, Options, Schedule};
use crate::{Progress, Result, Run, Workload};

/// A benchmark's database, loaded and ready.
#[derive(Clone, Debug)]
pub struct Kept {
    pub benchmark: Benchmark,
    pub target: Target,
    /// The options to open it with, which on a server lead to its schema.
    pub connection: engines::Options,
    /// Its schema, on a server.
    pub schema: Option<String>,
    /// It was loaded just now.
    pub is_new: bool,
}

impl Kept {
    /// Runs a workload of [`Benchmark::workload`]. Maintenance comes last and changes only a copy of the data.
    pub fn run(
        &self,
        workload: &Workload,
        schedule: &Schedule,
        options: &Options,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Run> {
        workload.select(&options.capture_only)?;
        let (writes, reads) = workload.entries.iter().cloned().partition(|entry| entry.phase == Phase::Maintenance);
        let (reads, writes) = (Workload { entries: reads }, Workload { entries: writes });
        let mut run = run::run(&self.target, &self.connection, &reads, &within(options, &reads), progress)?;
        if !writes.entries.is_empty() && run.stopped.is_none() {
            match self.maintain(&writes, &Options { allow_writes: true, ..within(options, &writes) }, progress) {
                Ok(mut maintained) => {
                    maintained.relations.retain(|new| run.relations.iter().all(|known| known.key() != new.key()));
                    run.relations.append(&mut maintained.relations);
                    run.queries.append(&mut maintained.queries);
                    run.stopped = maintained.stopped;
                }
                Err(error) => run.stopped = Some(error.to_string()),
            }
        }
        // TPC-H's power phase runs in an order of its own, and is looked up by number.
        if self.benchmark.name == Name::Tpch {
            let power = run.queries.iter().take_while(|query| query.stream == 0 && query.source.is_none());
            let power = power.filter(|query| query.phase == Phase::Power).count();
            run.queries[..power].sort_by(|a, b| a.id.cmp(&b.id));
        }
        let Benchmark { name, scale } = self.benchmark;
        run.benchmark = Some(BenchmarkRecord { name: name.to_string(), scale, seed: schedule.seed });
        Ok(run)
    }

    fn maintain(&self, writes: &Workload, options: &Options, progress: &mut dyn FnMut(Progress)) -> Result<Run> {
        progress(Progress::new("copying", "the data to maintain", 0, 1));
        let sets = tpch::refresh_sets(self.benchmark.scale);
        let job =
            |target: &Target, connection: &engines::Options| run::run(target, connection, writes, options, progress);
        match &self.schema {
            Some(schema) => server::with_copy(self, schema, &sets, job),
            None => file::with_copy(self, &sets, job),
        }
    }
}

/// `options` for one part of a workload, which may hold none of the queries whose plans are wanted.
fn within(options: &Options, part: &Workload) -> Options {
    let mut narrowed = options.clone();
    narrowed.capture_only.retain(|id| part.entries.iter().any(|entry| names_match(&entry.id, id)));
    if narrowed.capture_only.is_empty() && !options.capture_only.is_empty() {
        narrowed.capture = Capture::Off;
    }
    narrowed
}

/// Where it is, and how to remove it.
impl fmt::Display for Kept {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {} ", if self.is_new { "Loaded" } else { "Using" }, self.benchmark)?;
        out.write_str(if self.is_new { "into " } else { "in " })?;
        match &self.schema {
            Some(schema) => match self.target.platform.name {
                "postgresql" => write!(out, "schema {schema}. To remove it: DROP SCHEMA {schema} CASCADE"),
                "trino" | "starburst" => write!(out, "{schema}, which the server generates"),
                _ => write!(out, "database {schema}. To remove it: {}", remote::removal(&self.target, schema)),
            },
            None => self.target.fmt(out),
        }
    }
}
