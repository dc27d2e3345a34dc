use super::gate::SourceArgs;
use super::{Status, terminal};
use crate::Result;
use crate::gate::{self, CONFIG_FILE, Config};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  planscope init --setup migrations --setup seed.sql --workload queries
  planscope init --db postgresql://localhost/shop_test --workload queries")]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// The engine of the scratch database: sqlite or duckdb [default: sqlite]
    #[arg(long, value_name = "NAME")]
    platform: Option<String>,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let config = Config { platform: self.platform, ..self.source.config() };
        let named = gate::init(config)?;
        let first = if named { "" } else { "name the database there or in PLANSCOPE_DB, then " };
        terminal::note(format_args!(
            "Wrote {CONFIG_FILE}. Next, {first}run `planscope accept` and commit the baselines."
        ));
        Ok(Status::Fine)
    }
}
