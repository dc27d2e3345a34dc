use std::path::PathBuf;

use super::Status;
use super::connection::ConnectionArgs;
use super::output::OutputArgs;
use super::terminal::with_progress;
use crate::report::Report;
use crate::{Result, Workload, advise};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  planscope advise app.db --workload queries
  planscope advise postgresql://localhost/shop --workload queries.sql --max-indexes 3")]
pub struct Args {
    /// A SQLite file or a PostgreSQL URL
    target: String,
    /// A .sql file or a folder of them
    #[arg(long, value_name = "PATH")]
    workload: PathBuf,
    /// Propose no more than this many
    #[arg(long, value_name = "N")]
    max_indexes: Option<usize>,
    /// Judge by measured work on PostgreSQL too, as on SQLite. It needs --build
    #[arg(long)]
    analyze: bool,
    /// Let PostgreSQL really build the candidates in a transaction that is rolled back. That blocks writers meanwhile
    #[arg(long)]
    build: bool,
    #[command(flatten)]
    connection: ConnectionArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let session = self.connection.open(&self.target)?;
        let workload = Workload::load(&self.workload, session.platform())?;
        let options = advise::Options { max_indexes: self.max_indexes, analyze: self.analyze, build: self.build };
        let advice = with_progress(|progress| advise::advise(session, &workload, &options, progress))?;
        self.output.write(Report::Advice(&advice))?;
        Ok(Status::Fine)
    }
}
