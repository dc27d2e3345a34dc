//! Generated benchmarks: their databases, which are loaded once and kept, and their queries.

mod csv_files;
mod file;
mod kept;
mod load;
mod parquet;
mod place;
mod queries;
mod remote;
mod scratch;
mod server;

use std::fmt;

use planscope_engines as engines;
use planscope_tpc::{Table, tpcds, tpch};
use strum::{Display, EnumString};

pub use kept::Kept;
pub use place::{CACHE_VARIABLE, Place};

use crate::{Error, Progress, Result};

/// The benchmarks that planscope generates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, clap::ValueEnum)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Name {
    Tpch,
    Tpcds,
}

/// A benchmark at one scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Benchmark {
    name: Name,
    scale: f64,
}

impl Benchmark {
    /// About 10 MB of TPC-H, which loads and runs in seconds.
    pub const DEFAULT_SCALE: f64 = 0.01;

    /// Scale 1 is about a gigabyte.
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

    /// The same, from `tpch` or `tpcds`.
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

impl fmt::Display for Benchmark {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let name = if self.name == Name::Tpch { "TPC-H" } else { "TPC-DS" };
        write!(out, "{name} at scale {}", self.scale)
    }
}
