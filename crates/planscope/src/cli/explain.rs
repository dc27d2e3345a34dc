use super::Status;
use super::connection::ConnectionArgs;
use super::output::OutputArgs;
use super::params::ParamArgs;
use crate::report::Report;
use crate::{Result, explain};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  planscope explain app.db 'SELECT * FROM orders WHERE customer_id = ?' -p 42
  planscope explain postgresql://localhost/shop 'SELECT count(*) FROM orders' --analyze")]
pub struct Args {
    /// A SQLite or DuckDB file, or a URL such as postgresql://…
    target: String,
    /// One statement
    #[arg(allow_hyphen_values = true)]
    sql: String,
    #[command(flatten)]
    params: ParamArgs,
    /// Run the query and count its work, instead of only planning it
    #[arg(long)]
    analyze: bool,
    #[command(flatten)]
    connection: ConnectionArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let statement = self.params.statement(self.sql);
        let plan = explain::explain(&mut *self.connection.open(&self.target)?, &statement, self.analyze)?;
        self.output.write(Report::Plan(&plan))?;
        Ok(Status::Fine)
    }
}
