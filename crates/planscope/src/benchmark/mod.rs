//! Generated benchmarks: their databases, which are loaded once and kept, and their queries.

mod file;
mod files;
mod load;
mod parquet;
mod queries;
mod remote;
mod scratch;
mod server;

use std::fmt;
use std::path::PathBuf;

use planscope_core::run::{BenchmarkRecord, Phase, names_match};
use planscope_engines::{self as engines, Platform, Target};
use planscope_tpc::{Table, tpcds, tpch};
use strum::{Display, EnumString};

use crate::run::{self, Capture, Options, Progress, Schedule};
use crate::{Error, Result, Run, Workload};

pub use file::CACHE_VARIABLE;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, clap::ValueEnum)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Name {
    Tpch,
    Tpcds,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Benchmark {
    name: Name,
    scale: f64,
}

/// Where a benchmark's database is kept.
#[derive(Clone)]
pub enum Place {
    /// In the user's cache folder, or in `folder`.
    Cache { platform: &'static Platform, folder: Option<PathBuf> },
    /// In a file that planscope makes, or in a schema of its own on a server.
    Database(Target),
}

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

impl Benchmark {
    /// About 10 MB of TPC-H, which loads and runs in seconds.
    pub const DEFAULT_SCALE: f64 = 0.01;

    pub fn new(name: Name, scale: f64) -> Result<Self> {
        let (least, most) = match name {
            Name::Tpch => (tpch::MIN_SCALE, tpch::MAX_SCALE),
            Name::Tpcds => (tpcds::MIN_SCALE, tpcds::MAX_SCALE),
        };
        if !(least..=most).contains(&scale) {
            return Err(Error::usage(format!("{name} has no scale {scale}. Choose one from {least} to {most}")));
        }
        Ok(Self { name, scale })
    }

    pub fn named(name: &str, scale: f64) -> Result<Self> {
        Self::new(name.parse().map_err(|_| Error::unknown("benchmark", name, ["tpch", "tpcds"]))?, scale)
    }

    /// Finds the benchmark's database, or loads it. One that is found is used as it is, changed or not.
    pub fn keep(
        self,
        place: &Place,
        connection: &engines::Options,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Kept> {
        let target = match (place, place.platform().name) {
            _ if place.platform().reads_files() => return parquet::keep(self, place, connection, progress),
            (Place::Database(target), "postgresql") => return server::keep(self, target, connection, progress),
            (Place::Database(target), name) if remote::PLATFORMS.contains(&name) => {
                return remote::keep(self, target, connection, progress);
            }
            (Place::Database(target), "sqlite" | "duckdb") => target.clone(),
            (Place::Cache { platform, folder }, "sqlite" | "duckdb") => {
                file::in_cache(self, platform, folder.as_deref(), connection)?
            }
            (_, name) if name == "postgresql" || remote::PLATFORMS.contains(&name) => {
                return Err(Error::usage(format!("{name} needs a server. Name it with --db {name}://…")));
            }
            (_, other) => {
                let advice = "Load the data yourself, and run the queries with --workload";
                return Err(Error::usage(format!("planscope cannot load a benchmark into {other}. {advice}")));
            }
        };
        let is_new = file::keep(self, &target, connection, progress)?;
        Ok(Kept { benchmark: self, target, connection: connection.clone(), schema: None, is_new })
    }

    fn tables(self) -> Vec<Table> {
        match self.name {
            Name::Tpch => tpch::tables(self.scale),
            Name::Tpcds => tpcds::tables(self.scale).unwrap_or_default(),
        }
    }

    /// A name for its file or schema, such as `tpch_0_01`.
    fn slug(self) -> String {
        format!("{}_{}", self.name, self.scale).replace('.', "_")
    }
}

impl Place {
    /// The place that `--db` and `--platform` name. With neither, it is SQLite in the cache folder.
    pub fn named(db: Option<&str>, platform: Option<&str>) -> Result<Self> {
        let Some(db) = db else {
            return Ok(Self::Cache { platform: Platform::named(platform.unwrap_or("sqlite"))?, folder: None });
        };
        // A file that is yet to be made has no header to be told by. `host=…` is PostgreSQL's other way to name a server.
        let is_server = db.contains("://") || db.contains('=') || db.starts_with("md:");
        let is_new_file = !is_server && !std::path::Path::new(db).exists();
        let by_name = is_new_file.then(|| if db.ends_with(".duckdb") { "duckdb" } else { "sqlite" });
        Ok(Self::Database(Target::parse(db, platform.or(by_name))?))
    }

    pub fn platform(&self) -> &'static Platform {
        match self {
            Self::Cache { platform, .. } => platform,
            Self::Database(target) => target.platform,
        }
    }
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
        progress(Progress { activity: "copying", subject: "the data to maintain", done: 0, total: 1 });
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

impl fmt::Display for Benchmark {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let name = if self.name == Name::Tpch { "TPC-H" } else { "TPC-DS" };
        write!(out, "{name} at scale {}", self.scale)
    }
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
