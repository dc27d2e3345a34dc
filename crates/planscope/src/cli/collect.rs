use std::path::PathBuf;

use planscope_core::words::counted;

use super::connection::ConnectionArgs;
use super::{Status, terminal};
use crate::run::db_from_environment;
use crate::{Error, Result, collect};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  planscope collect --db postgresql://localhost/shop --limit 100
  planscope collect --log postgresql.log --output queries")]
pub struct Args {
    /// The database whose pg_stat_statements to read [env: PLANSCOPE_DB]
    #[arg(long, value_name = "TARGET")]
    db: Option<String>,
    /// Logs to read instead, as stderr, csvlog or jsonlog; - is standard input
    #[arg(long, value_name = "FILE", num_args = 1..)]
    log: Vec<PathBuf>,
    /// Take only this database's statements from the logs
    #[arg(long, value_name = "NAME", requires = "log")]
    database: Option<String>,
    /// The workload's folder
    #[arg(long, short, visible_alias = "workload", value_name = "DIR", default_value = "queries")]
    output: PathBuf,
    /// Keep only the most called statements
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Leave out statements with fewer calls
    #[arg(long, value_name = "N", default_value_t = 1)]
    min_calls: u64,
    /// Write placeholders in place of all values, which may be personal data
    #[arg(long)]
    no_values: bool,
    #[command(flatten)]
    connection: ConnectionArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let Self { db, log, database, output, limit, min_calls, no_values, connection } = self;
        crate::files::ensure_room_in(&output)?;
        let options = collect::Options { limit, min_calls, no_values, database };
        let collection = match db.or_else(db_from_environment) {
            _ if !log.is_empty() => collect::from_logs(&log, &options)?,
            Some(db) => collect::from_server(&mut *connection.open(&db)?, &options)?,
            None => return Err(Error::usage("there is nothing to collect from. Give --db URL or --log FILE")),
        };
        collection.warnings.iter().for_each(terminal::warning);
        let entries = &collection.workload.entries;
        if entries.is_empty() {
            return Err(Error::usage("no query of a table was found. Run the application first, or lower --min-calls"));
        }
        let saved = collect::save(&collection.workload, &output, &options)?;
        for file in &saved.kept {
            terminal::warning(format_args!(
                "{} has edits, and is left as it is. Remove it to collect it again",
                file.display()
            ));
        }
        let calls = entries.iter().filter_map(|entry| entry.calls).fold(0, u64::saturating_add);
        terminal::note(format_args!(
            "Collected {} with {} into {}: {} new, {} updated.",
            counted(entries.len() as f64, "statement"),
            counted(calls as f64, "call"),
            output.display(),
            saved.added.len(),
            saved.updated.len(),
        ));
        Ok(Status::Fine)
    }
}
