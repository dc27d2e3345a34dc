use std::path::PathBuf;

use super::Status;
use super::connection::ConnectionArgs;
use super::output::OutputArgs;
use super::params::ParamArgs;
use super::terminal::with_progress;
use super::thresholds::VerdictArgs;
use crate::compare::{self, KeepPlans};
use crate::report::Report;
use crate::whatif::{self, Proposal};
use crate::{Result, Workload, explain};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  planscope whatif app.db --query 'SELECT * FROM orders WHERE customer_id = ?' -p 42 \\
                          --index 'CREATE INDEX by_customer ON orders (customer_id)'
  planscope whatif app.db --workload queries --drop-index orders_status --analyze")]
pub struct Args {
    /// A SQLite or DuckDB file, or a PostgreSQL URL
    target: String,
    /// One statement
    #[arg(long, value_name = "SQL", allow_hyphen_values = true, required_unless_present = "workload")]
    query: Option<String>,
    #[command(flatten)]
    params: ParamArgs,
    /// A .sql file or a folder of them, to see who gains and who loses
    #[arg(long, value_name = "PATH", conflicts_with_all = ["query", "params"])]
    workload: Option<PathBuf>,
    /// One CREATE INDEX statement (repeatable)
    #[arg(long = "index", value_name = "DDL", required_unless_present = "drop")]
    create: Vec<String>,
    /// An index to do without (repeatable)
    #[arg(long = "drop-index", value_name = "NAME")]
    drop: Vec<String>,
    /// Really build the indexes, on a clone where the database is a file, and measure work and time
    #[arg(long)]
    analyze: bool,
    /// Let PostgreSQL really build or drop them in a transaction that is rolled back. That locks the tables meanwhile
    #[arg(long)]
    build: bool,
    #[command(flatten)]
    verdict: VerdictArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let session = self.connection.open(&self.target)?;
        let workload = match &self.workload {
            Some(path) => Workload::load(path, session.platform())?,
            None => explain::alone(&*session, &self.params.statement(self.query.unwrap_or_default()))?,
        };
        let proposal = Proposal { create: self.create, drop: self.drop };
        let keep_plans = if self.workload.is_some() { self.output.plans_to_keep(true) } else { KeepPlans::All };
        let compare = compare::Options { keep_plans, ..self.verdict.thresholds.options() };
        let options = whatif::Options { analyze: self.analyze, build: self.build, compare };
        let outcome = with_progress(|progress| whatif::whatif(session, &workload, &proposal, &options, progress))?;
        self.output
            .write(Report::WhatIf(&outcome, outcome.comparison.queries.first().filter(|_| self.workload.is_none())))?;
        Ok(self.verdict.status(outcome.comparison.summary.failing > 0))
    }
}
