pub(super) mod benchmark;

use std::path::{Path, PathBuf};

use self::benchmark::{BenchmarkArgs, PhaseArgs};
use super::connection::ConnectionArgs;
use super::output::FormatArgs;
use super::{Status, terminal};
use crate::benchmark::{Benchmark, Place};
use crate::report::Report;
use crate::run::{self, Capture, Options, Schedule};
use crate::{Error, Result, Run, Workload, files};

/// Time a workload or a benchmark, capture its plans, and save them as a run
#[derive(clap::Args)]
#[command(after_help = "Examples:
  planscope run --benchmark tpch
  planscope run --platform duckdb --benchmark tpch --scale 1
  planscope run --db postgresql://localhost/shop --workload queries/ --output before.json

It exits 2 if a query or its capture failed; the run is saved all the same.")]
pub struct Args {
    /// A SQLite or DuckDB file, or a URL such as postgresql://… [env, unless with --benchmark: PLANSCOPE_DB]
    #[arg(long, value_name = "TARGET")]
    db: Option<String>,
    /// A .sql file or a folder of them
    #[arg(long, value_name = "PATH")]
    workload: Option<PathBuf>,
    /// Run only these queries
    #[arg(long, value_name = "ID,…", value_delimiter = ',')]
    queries: Vec<String>,
    /// Executions of each query before those that count
    #[arg(long, value_name = "N", default_value_t = Options::default().warmup)]
    warmup: u32,
    /// Timed executions of each query
    #[arg(long, value_name = "N", default_value_t = Options::default().iterations)]
    iterations: u32,
    /// Execute the workload's writes, once each, and commit them. Otherwise they are only planned
    #[arg(long)]
    allow_writes: bool,
    /// Where the run goes [default: benchmark_runs/<platform>_<time>/results.json]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    benchmark: BenchmarkArgs,
    #[command(flatten)]
    phases: PhaseArgs,
    #[command(flatten)]
    capture: CaptureArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
    #[command(flatten)]
    format: FormatArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Plans")]
struct CaptureArgs {
    /// Capture plans (the default)
    #[arg(long, overrides_with = "no_capture_plans")]
    capture_plans: bool,
    /// Only time the queries
    #[arg(long)]
    no_capture_plans: bool,
    /// Execute each read once more to measure its work (the default)
    #[arg(long, overrides_with = "no_analyze_plans")]
    analyze_plans: bool,
    /// Take estimated plans, and execute nothing for them
    #[arg(long)]
    no_analyze_plans: bool,
    /// Capture only these queries' plans
    #[arg(long, value_name = "queries:ID,…", value_parser = captured_queries)]
    plan_config: Option<std::vec::Vec<String>>,
    /// Accepted and not needed: the normalized fingerprint is always recorded
    #[arg(long)]
    normalize_plan_literals: bool,
}

/// Where runs go unless `--output` says otherwise.
const RUNS_FOLDER: &str = "benchmark_runs";

impl Args {
    pub fn run(self) -> Result<Status> {
        self.output.as_deref().map(files::ensure_replaceable).transpose()?;
        let schedule = self.phases.schedule(self.benchmark.seed)?;
        let run = match self.benchmark.benchmark()? {
            Some(benchmark) => self.run_benchmark(benchmark, &schedule)?,
            None => self.run_workload(&schedule)?,
        };
        self.finish(&run)
    }

    fn run_workload(&self, schedule: &Schedule) -> Result<Run> {
        let db = self.db.clone().or_else(|| std::env::var("PLANSCOPE_DB").ok().filter(|db| !db.is_empty()));
        let (Some(db), Some(workload)) = (db, &self.workload) else {
            return Err(Error::usage("there is nothing to run. Give --db and --workload, or --benchmark tpch"));
        };
        let target = self.connection.target(&db)?;
        let workload = schedule.spread(&Workload::load(workload, target.platform.name)?.select(&self.queries)?)?;
        let (connection, options) = (self.connection.options(), self.options());
        terminal::with_progress(|progress| run::run(&target, &connection, &workload, &options, progress))
    }

    /// Only `--db` itself sends a benchmark to a database: PLANSCOPE_DB may well name production.
    fn run_benchmark(&self, benchmark: Benchmark, schedule: &Schedule) -> Result<Run> {
        let place = Place::named(self.db.as_deref(), self.connection.platform.as_deref())?;
        let (platform, connection, options) = (place.platform().name, self.connection.options(), self.options());
        let own = self.workload.as_ref().map(|path| Workload::load(path, platform)).transpose()?;
        let workload = benchmark.workload(platform, own, &self.queries, schedule, &connection)?;
        workload.select(&options.capture_only)?;
        let kept = terminal::with_progress(|progress| benchmark.keep(&place, &connection, progress))?;
        terminal::note(&kept);
        terminal::with_progress(|progress| kept.run(&workload, schedule, &options, progress))
    }

    fn options(&self) -> Options {
        let capture = match (self.capture.no_capture_plans, self.capture.no_analyze_plans) {
            (true, _) => Capture::Off,
            (false, true) => Capture::Estimated,
            (false, false) => Capture::Measured,
        };
        let capture_only = self.capture.plan_config.clone().unwrap_or_default();
        Options {
            warmup: self.warmup,
            iterations: self.iterations,
            capture,
            capture_only,
            allow_writes: self.allow_writes,
        }
    }

    /// Prints the table even if the run cannot be saved, and saves it even if the table cannot be printed.
    fn finish(&self, run: &Run) -> Result<Status> {
        let saved = match &self.output {
            Some(path) => run::save(run, path).map(|()| path.clone()),
            None => run::save_in(run, Path::new(RUNS_FOLDER)),
        };
        self.format.print(Report::Run(run))?;
        terminal::note(format_args!("Saved {}", saved?.display()));
        let failed = run.queries.iter().filter(|query| query.failure().is_some()).count();
        match &run.stopped {
            Some(reason) => Err(Error::usage(format!("the run stopped early, and keeps what was measured: {reason}"))),
            None if failed > 0 => Err(Error::usage(format!("{failed} of {} queries failed", run.queries.len()))),
            None => Ok(Status::Fine),
        }
    }
}

fn captured_queries(text: &str) -> Result<Vec<String>, &'static str> {
    let ids = text.strip_prefix("queries:").filter(|ids| !ids.is_empty()).ok_or("write queries:ID,ID")?;
    Ok(ids.split(',').map(|id| id.trim().to_owned()).collect())
}
