//! The options that say how much worse is too much.

use super::Status;
use crate::compare::{self, Increase};

#[derive(clap::Args)]
#[command(next_help_heading = "Verdict")]
pub struct ThresholdArgs {
    /// The growth in work past which a query has regressed, such as 50% [default: 30%]
    #[arg(long, value_name = "PERCENT")]
    pub max_work_increase: Option<Increase>,
}

impl ThresholdArgs {
    pub fn options(&self) -> compare::Options {
        let defaults = compare::Options::default();
        let max_work_increase = self.max_work_increase.map_or(defaults.max_work_increase, |increase| increase.0);
        compare::Options { max_work_increase, ..defaults }
    }
}

// For the commands that gate only on request.
#[derive(clap::Args)]
pub struct VerdictArgs {
    #[command(flatten)]
    pub thresholds: ThresholdArgs,
    /// Exit 1 if a query is worse after the change
    #[arg(long, help_heading = "Verdict")]
    fail_on_regression: bool,
}

impl VerdictArgs {
    pub fn status(&self, regressed: bool) -> Status {
        Status::of_gate(self.fail_on_regression && regressed)
    }
}
