//! The options that say how much worse is too much.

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
