use super::Status;
use super::connection::ConnectionArgs;
use super::output::OutputArgs;
use super::params::ParamArgs;
use super::thresholds::VerdictArgs;
use crate::explain::{self, Variant};
use crate::report::Report;
use crate::{Param, Result, Statement};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  planscope diff app.db --before \"SELECT * FROM users WHERE email = 'a'\" \\
                        --after \"SELECT * FROM users WHERE lower(email) = 'a'\"
  planscope diff old.db new.db --query 'SELECT * FROM users WHERE email = ?' -p a --analyze")]
pub struct Args {
    /// A SQLite or DuckDB file, or a URL such as postgresql://…
    target: String,
    /// The database after the change [default: the same one]
    after_target: Option<String>,
    /// The statement before the change
    #[arg(long, value_name = "SQL", allow_hyphen_values = true, required_unless_present = "query", requires = "after")]
    before: Option<String>,
    /// The statement after it
    #[arg(long, value_name = "SQL", allow_hyphen_values = true, requires = "before")]
    after: Option<String>,
    /// One statement for both databases
    #[arg(long, value_name = "SQL", allow_hyphen_values = true, requires = "after_target", conflicts_with = "before")]
    query: Option<String>,
    #[command(flatten)]
    params: ParamArgs,
    /// Values for the statement before, in place of --param
    #[arg(long = "before-param", value_name = "VALUE", allow_negative_numbers = true)]
    before_params: Vec<Param>,
    /// Values for the statement after, in place of --param
    #[arg(long = "after-param", value_name = "VALUE", allow_negative_numbers = true)]
    after_params: Vec<Param>,
    /// Run both and judge by their work, instead of only planning them
    #[arg(long)]
    analyze: bool,
    #[command(flatten)]
    verdict: VerdictArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let statement = |sql: Option<String>, params: Vec<Param>| {
            let sql = sql.or_else(|| self.query.clone()).unwrap_or_default();
            if params.is_empty() { self.params.statement(sql) } else { Statement { sql, params } }
        };
        let (old, new) = (statement(self.before, self.before_params), statement(self.after, self.after_params));
        let mut first = self.connection.open(&self.target)?;
        let mut second = self.connection.open(self.after_target.as_ref().unwrap_or(&self.target))?;
        let before = Variant { session: &mut *first, statement: &old };
        let after = Variant { session: &mut *second, statement: &new };
        let comparison = explain::diff(before, after, self.analyze, &self.verdict.thresholds.options())?;
        self.output.write(Report::Query(&comparison))?;
        Ok(self.verdict.status(comparison.fails_gate))
    }
}
