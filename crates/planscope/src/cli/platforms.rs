use std::path::PathBuf;

use planscope_engines::{Options, PLATFORMS, Readiness};

use super::Status;
use super::output::FormatArgs;
use crate::Result;
use crate::report::{PlatformStatus, Report};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  planscope platforms\n  planscope platforms --driver ./libduckdb.so")]
pub struct Args {
    /// Try this DuckDB library
    #[arg(long, value_name = "PATH")]
    driver: Option<PathBuf>,
    #[command(flatten)]
    format: FormatArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let statuses = PLATFORMS.iter().map(|platform| {
            let driver = self.driver.clone().filter(|_| matches!(platform.name, "duckdb" | "motherduck"));
            let options = Options { driver, ..Options::default() };
            let (ready, detail) = match platform.readiness(&options) {
                Readiness::Ready(with) => (true, with),
                Readiness::Needs(step) => (false, step),
            };
            PlatformStatus { name: platform.name, ready, detail, tested: platform.tested.words() }
        });
        self.format.print(Report::Platforms(&statuses.collect::<Vec<_>>()))?;
        Ok(Status::Fine)
    }
}
