use std::path::{Path, PathBuf};

use super::output::FormatArgs;
use super::request::{self, RequestArgs};
use super::{Status, terminal};
use crate::compare::{self, Pair};
use crate::report::Report;
use crate::run::{self, Options, Request, Schedule};
use crate::{Error, Result, Run, files, input};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  planscope run --benchmark tpch
  planscope run --platform duckdb --benchmark tpch --scale 1
  planscope run --db postgresql://localhost/shop --workload queries/ --output before.json

It exits 2 if a query or its capture failed; the run is saved all the same.")]
pub struct Args {
    /// Repeat this run's queries, parameters, seed and settings, and say how the database differs
    #[arg(long, value_name = "FILE", conflicts_with_all = ["workload", "benchmark", "seed", "phases", "streams"])]
    replay: Option<PathBuf>,
    /// Executions of each query before those that count [default: 1; 0 where they are billed]
    #[arg(long, value_name = "N")]
    warmup: Option<u32>,
    /// Timed executions of each query [default: 3; 1 where they are billed]
    #[arg(long, value_name = "N")]
    iterations: Option<u32>,
    /// power, throughput, maintenance, or combined for all three [default: power]
    #[arg(long, value_name = "PHASE,…", value_delimiter = ',')]
    phases: Vec<String>,
    /// How many connections the throughput phase runs at once [default: 2]
    #[arg(long, value_name = "N")]
    streams: Option<u32>,
    /// Execute the workload's writes, once each, and commit them. Otherwise they are only planned
    #[arg(long)]
    allow_writes: bool,
    /// Where the run goes [default: benchmark_runs/<platform>_<time>/results.json]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    request: RequestArgs,
    #[command(flatten)]
    capture: CaptureArgs,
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
    /// Execute each read once more to measure its work (the default, unless that is billed)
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
        files::ensure_writable(&self.output.clone().unwrap_or_else(|| Path::new(RUNS_FOLDER).join(run::RESULTS_FILE)))?;
        let request = self.request.request()?;
        let request =
            Request { schedule: Schedule::new(&self.phases, self.streams, request.schedule.seed)?, ..request };
        let recorded = self.replay.as_deref().map(|path| input::open(path, None)).transpose()?;
        let prepared = request::prepare(|progress| match &recorded {
            Some(recorded) => request.replay(recorded, progress),
            None => request.prepare_naming(self.capture.plan_config.as_deref().unwrap_or_default(), progress),
        })?;
        let options = self.options(recorded.as_ref().map_or(Options::usual_on(prepared.target.platform), Options::of));
        let run = terminal::with_progress(|progress| prepared.run(&options, progress))?;
        if let Some(recorded) = &recorded {
            tell_differences(recorded, &run);
        }
        self.finish(&run)
    }

    /// What was asked for, and `defaults` for the rest.
    fn options(&self, defaults: Options) -> Options {
        let plans = &self.capture;
        let analyze = (plans.analyze_plans || plans.no_analyze_plans).then_some(plans.analyze_plans);
        Options {
            capture_only: plans.plan_config.clone().unwrap_or_default(),
            allow_writes: self.allow_writes,
            ..defaults.with(self.warmup, self.iterations, !plans.no_capture_plans, analyze)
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

fn tell_differences(recorded: &Run, replayed: &Run) {
    let differences = compare::differences(Pair { before: recorded, after: replayed });
    terminal::note(if differences.is_empty() {
        "The database's version, settings, schema and sizes are as recorded."
    } else {
        "The database differs from the recorded one:"
    });
    differences.iter().for_each(|difference| terminal::note(format_args!("  {}", difference.message)));
}

fn captured_queries(text: &str) -> Result<Vec<String>, &'static str> {
    let ids = text.strip_prefix("queries:").filter(|ids| !ids.is_empty()).ok_or("write queries:ID,ID")?;
    Ok(ids.split(',').map(|id| id.trim().to_owned()).collect())
}
