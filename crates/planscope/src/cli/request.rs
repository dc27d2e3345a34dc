//! The options of `run` and `sweep` that choose the database and the queries.

use std::path::PathBuf;

use super::connection::ConnectionArgs;
use super::terminal;
use crate::Result;
use crate::benchmark::{Benchmark, Name};
use crate::run::{Prepared, Progress, Request, Schedule};

#[derive(clap::Args)]
#[command(next_help_heading = "What to run")]
pub struct RequestArgs {
    /// A SQLite or DuckDB file, or a URL such as postgresql://… [env, unless with --benchmark: PLANSCOPE_DB]
    #[arg(long, value_name = "TARGET")]
    db: Option<String>,
    /// A .sql file or a folder of them
    #[arg(long, value_name = "PATH")]
    workload: Option<PathBuf>,
    /// Run only these queries
    #[arg(long, value_name = "ID,…", value_delimiter = ',')]
    queries: Vec<String>,
    /// Generate this benchmark's data, keep it, and run its queries, or those of --workload
    #[arg(long, value_name = "NAME", ignore_case = true)]
    benchmark: Option<Name>,
    /// The scale factor; 1 is about a gigabyte [default: 0.01]
    #[arg(long, value_name = "N", requires = "benchmark")]
    scale: Option<f64>,
    /// Draw TPC-H's parameters from this seed, instead of using the validation parameters
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    connection: ConnectionArgs,
}

impl RequestArgs {
    pub fn request(&self) -> Result<Request> {
        let scale = self.scale.unwrap_or(Benchmark::DEFAULT_SCALE);
        Ok(Request {
            db: self.db.clone(),
            platform: self.connection.platform.clone(),
            connection: self.connection.options(),
            benchmark: self.benchmark.map(|name| Benchmark::new(name, scale)).transpose()?,
            workload: self.workload.clone(),
            queries: self.queries.clone(),
            schedule: Schedule { seed: self.seed, ..Schedule::default() },
        })
    }
}

/// Shows a load's progress, and then where the benchmark's data is kept.
pub fn prepare(job: impl FnOnce(&mut dyn FnMut(Progress)) -> Result<Prepared>) -> Result<Prepared> {
    let prepared = terminal::with_progress(job)?;
    prepared.kept.iter().for_each(terminal::note);
    Ok(prepared)
}
