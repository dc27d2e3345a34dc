//! The options that `check`, `accept` and `init` share.

use std::path::PathBuf;

use super::connection::ConnectionArgs;
use crate::Result;
use crate::gate::Config;

#[derive(Clone, clap::Args)]
pub struct SourceArgs {
    /// A SQLite or DuckDB file, or a URL such as postgresql://…
    #[arg(long, value_name = "TARGET", env = "PLANSCOPE_DB", hide_env_values = true)]
    pub db: Option<String>,
    /// Migrations and seed data that build a scratch database, in place of --db (repeatable)
    #[arg(long, value_name = "PATH")]
    pub setup: Vec<PathBuf>,
    /// A .sql file or a folder of them
    #[arg(long, value_name = "PATH")]
    pub workload: Option<PathBuf>,
    /// The folder of baselines [default: baselines]
    #[arg(long, value_name = "DIR")]
    pub baseline: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct GateArgs {
    /// Only these queries [default: all]
    #[arg(value_name = "ID")]
    pub ids: Vec<String>,
    /// The configuration, which these options override [default: planscope.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    source: SourceArgs,
    /// Judge by estimated plans, and execute nothing
    #[arg(long)]
    no_analyze_plans: bool,
    #[command(flatten)]
    pub connection: ConnectionArgs,
}

impl GateArgs {
    pub fn config(&self) -> Result<Config> {
        let SourceArgs { db, setup, workload, baseline } = self.source.clone();
        let (platform, analyze) = (self.connection.platform.clone(), self.no_analyze_plans.then_some(false));
        let given = Config { db, platform, setup, workload, baseline, analyze, ..Config::default() };
        Ok(Config::find(self.config.as_deref())?.with(given))
    }
}
