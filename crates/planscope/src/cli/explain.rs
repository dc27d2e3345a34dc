use planscope_core::run::Param;

use super::Status;
use super::connection::ConnectionArgs;
use super::output::OutputArgs;
use crate::report::Report;
use crate::{Result, Statement, explain};

/// Show one statement's plan on a live database, and what deserves a look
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
    /// A value for the next placeholder, or NAME=VALUE for a named one (repeatable)
    #[arg(short, long = "param", value_name = "VALUE", allow_negative_numbers = true)]
    params: Vec<Param>,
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
        let statement = Statement { sql: self.sql, params: self.params };
        let plan = explain::explain(&mut *self.connection.open(&self.target)?, &statement, self.analyze)?;
        self.output.write(Report::Plan(&plan))?;
        Ok(Status::Fine)
    }
}
