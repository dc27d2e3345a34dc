//! The options that `check`, `accept` and `init` share.

use std::path::PathBuf;

use super::connection::ConnectionArgs;
use crate::Result;
use crate::gate::Config;
use crate::run::db_from_environment;

#[derive(clap::Args)]
pub struct SourceArgs {
    /// A SQLite or DuckDB file, or a URL such as postgresql://… [env, unless with --setup: PLANSCOPE_DB]
    #[arg(long, value_name = "TARGET")]
    db: Option<String>,
    /// Migrations and seed data that build a scratch database, in place of --db (repeatable)
    #[arg(long, value_name = "PATH")]
    setup: Vec<PathBuf>,
    /// A .sql file or a folder of them
    #[arg(long, value_name = "PATH")]
    workload: Option<PathBuf>,
    /// The folder of baselines [default: baselines]
    #[arg(long, value_name = "DIR")]
    baseline: Option<PathBuf>,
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

impl SourceArgs {
    /// An option outranks the environment, so `--setup` is never set aside for PLANSCOPE_DB.
    pub fn config(&self) -> Config {
        let db = self.db.clone().or_else(|| db_from_environment().filter(|_| self.setup.is_empty()));
        let (setup, workload, baseline) = (self.setup.clone(), self.workload.clone(), self.baseline.clone());
        Config { db, setup, workload, baseline, ..Config::default() }
    }
}

impl GateArgs {
    pub fn config(&self) -> Result<Config> {
        let (platform, analyze) = (self.connection.platform.clone(), self.no_analyze_plans.then_some(false));
        Ok(Config::find(self.config.as_deref())?.with(Config { platform, analyze, ..self.source.config() }))
    }
}
