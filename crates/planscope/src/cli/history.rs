use std::path::PathBuf;

use super::Status;
use super::output::OutputArgs;
use super::thresholds::ThresholdArgs;
use crate::report::Report;
use crate::{Result, compare, history};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  planscope history
  planscope history nightly/ --query-id q05
  planscope history nightly/ --output history.html")]
pub struct Args {
    /// A folder with run files at any depth
    #[arg(default_value = "benchmark_runs")]
    folder: PathBuf,
    /// Only this query
    #[arg(long, value_name = "ID")]
    query_id: Option<String>,
    #[command(flatten)]
    thresholds: ThresholdArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let options = compare::Options { keep_plans: self.output.plans_to_keep(false), ..self.thresholds.options() };
        self.output.write(Report::History(&history::history(&self.folder, self.query_id.as_deref(), &options)?))?;
        Ok(Status::Fine)
    }
}
