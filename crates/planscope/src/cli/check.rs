use super::gate::GateArgs;
use super::output::OutputArgs;
use super::thresholds::ThresholdArgs;
use super::{Status, terminal};
use crate::gate::Gate;
use crate::report::Report;
use crate::{Result, Verdict};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  planscope check
  planscope check --setup migrations --setup seed.sql --workload queries
  planscope check --report markdown=plans.md --report junit=plans.xml --report github=-

It exits 1 if a query regressed, failed, broke a rule or has no baseline.")]
pub struct Args {
    /// Add the trees of the queries that changed
    #[arg(long)]
    include_plans: bool,
    #[command(flatten)]
    gate: GateArgs,
    #[command(flatten)]
    thresholds: ThresholdArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let mut config = self.gate.config()?;
        config.rules.max_work_increase = self.thresholds.max_work_increase.or(config.rules.max_work_increase);
        let mut gate = Gate::open(config, &self.gate.connection.options())?;
        let keep_plans = self.output.plans_to_keep(self.include_plans);
        let comparison = terminal::with_progress(|progress| gate.check(&self.gate.ids, keep_plans, progress))?;
        self.output.write_comparison(Report::Comparison(&comparison), self.include_plans)?;
        let failed = comparison.summary.failing > 0;
        if comparison.queries.iter().any(|query| query.fails_gate && query.verdict == Verdict::Regressed) {
            terminal::note("If a regression is the price of a wanted change, record it with `planscope accept ID`.");
        }
        Ok(Status::of_gate(failed))
    }
}
