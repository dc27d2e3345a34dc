use super::connection::setting;
use super::output::OutputArgs;
use super::request::{self, RequestArgs};
use super::thresholds::ThresholdArgs;
use super::{Status, terminal};
use crate::report::Report;
use crate::run::Prepared;
use crate::sweep::{self, Options};
use crate::{Error, Result, compare};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  planscope sweep --benchmark tpch --iterations 10
  planscope sweep --db postgresql://localhost/shop --workload queries --between ANALYZE
  planscope sweep --db postgresql://localhost/shop --workload queries \\
      --vary max_parallel_workers_per_gather=0,1,2,4 --output sweep.csv")]
pub struct Args {
    /// How often each query is timed and measured
    #[arg(long, value_name = "N", default_value_t = Options::default().iterations, value_parser = clap::value_parser!(u32).range(1..))]
    iterations: u32,
    /// Untimed executions of each query on a new connection; none where they are billed
    #[arg(long, value_name = "N", default_value_t = Options::default().warmup)]
    warmup: u32,
    /// Repeat the iterations at each of these values of a setting, interleaved
    #[arg(long, value_name = "KEY=V1,V2,…", value_parser = values)]
    vary: Option<(String, Vec<String>)>,
    /// SQL to execute and commit between iterations, such as ANALYZE
    #[arg(long, value_name = "SQL")]
    between: Option<String>,
    #[command(flatten)]
    request: RequestArgs,
    #[command(flatten)]
    thresholds: ThresholdArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let request = self.request.request()?;
        let Prepared { target, connection, workload, .. } = request::prepare(|progress| request.prepare(progress))?;
        let compare = compare::Options { keep_plans: self.output.plans_to_keep(false), ..self.thresholds.options() };
        let options = Options {
            iterations: self.iterations,
            warmup: self.warmup,
            vary: self.vary,
            between: self.between,
            compare,
        };
        let sweep =
            terminal::with_progress(|progress| sweep::sweep(&target, &connection, &workload, &options, progress))?;
        self.output.write(Report::Sweep(&sweep))?;
        let mut points = sweep.queries.iter().flat_map(|query| &query.levels).flat_map(|level| &level.track.points);
        match &sweep.stopped {
            Some(reason) => Err(Error::usage(format!("the sweep stopped early: {reason}"))),
            None if points.any(|point| point.error.is_some()) => {
                Err(Error::usage("a query failed; the report says why"))
            }
            None => Ok(Status::Fine),
        }
    }
}

fn values(text: &str) -> Result<(String, Vec<String>), &'static str> {
    let (key, values) = setting(text)?;
    Ok((key, values.split(',').map(|value| value.trim().to_owned()).collect()))
}
