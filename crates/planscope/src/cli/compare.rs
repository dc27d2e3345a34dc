use std::path::PathBuf;

use super::Status;
use super::output::OutputArgs;
use super::thresholds::ThresholdArgs;
use crate::compare::{self, Increase, KeepPlans, Selection};
use crate::report::Report;
use crate::{Comparison, Result};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  planscope compare before.json after.json
  planscope compare before.json after.json --query-id q05
  planscope compare old-plans/ new-plans/ --output report.html

It exits 1 on a regression, a newly failing query or a plan that went missing.")]
pub struct Args {
    /// A run file, a plan file or a folder of plan files
    before: PathBuf,
    /// The same, after the change
    after: PathBuf,
    /// Show this one query in depth
    #[arg(long, value_name = "ID")]
    query_id: Option<String>,
    /// Add the trees of the queries that changed
    #[arg(long)]
    include_plans: bool,
    /// The dialect of plan files, where it is in doubt
    #[arg(long, value_name = "NAME")]
    platform: Option<String>,
    #[command(flatten)]
    thresholds: ThresholdArgs,
    /// Also fail when a query is clearly this much slower, such as 100%
    #[arg(long, value_name = "PERCENT")]
    max_time_increase: Option<Increase>,
    /// List only queries under this similarity, from 0 to 1, and fail if there are any
    #[arg(long, value_name = "SIMILARITY", value_parser = similarity)]
    plan_threshold: Option<f64>,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let keep_plans =
            if self.query_id.is_some() { KeepPlans::All } else { self.output.plans_to_keep(self.include_plans) };
        let max_time_increase = self.max_time_increase.map(|increase| increase.0);
        let options = compare::Options { keep_plans, max_time_increase, ..self.thresholds.options() };
        let selection = Selection { platform: self.platform.as_deref(), query_id: self.query_id.as_deref() };
        let mut comparison = compare::paths(&self.before, &self.after, selection, &options)?;
        if let Some(threshold) = self.plan_threshold {
            comparison = compare::less_similar_than(threshold, comparison);
        }
        let report = match (&self.query_id, &comparison) {
            (Some(_), Comparison { queries, .. }) if queries.len() == 1 => Report::Query(&queries[0]),
            _ => Report::Comparison(&comparison),
        };
        self.output.write_comparison(report, self.include_plans || self.query_id.is_some())?;
        Ok(Status::of_gate(comparison.summary.failing > 0))
    }
}

fn similarity(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (0.0..=1.0).contains(number)).ok_or("write a number from 0 to 1, such as 0.9")
}
