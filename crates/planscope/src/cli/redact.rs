use std::path::PathBuf;

use super::Status;
use super::output;
use crate::report::{Format, Report, Style};
use crate::{Error, Result, input, redact};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  planscope redact plan.txt > shared.json
  planscope redact before.json --names --output shared-before.json

Each literal gives way to a stand-in that is made with a secret key, so equal values stay equal and nobody else can \
guess them. Comments, raw EXPLAIN, error texts and paths are dropped. Row counts and table sizes stay.")]
pub struct Args {
    /// A run file, a plan file, a folder of plan files, or `-` for standard input
    file: PathBuf,
    /// Also replace the names of tables, columns, indexes, functions and queries
    #[arg(long)]
    names: bool,
    /// A long secret, for files that are redacted on different machines [default: one made for you, and kept]
    #[arg(long, value_name = "SECRET", env = "PLANSCOPE_REDACT_KEY", hide_env_values = true)]
    key: Option<String>,
    /// The dialect of a plan file, where it is in doubt
    #[arg(long, value_name = "NAME")]
    platform: Option<String>,
    /// Write to this file instead
    #[arg(short, long, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        if self.output.canonicalize().is_ok_and(|output| self.file.canonicalize().is_ok_and(|file| file == output)) {
            return Err(Error::file(
                &self.output,
                "it is the original, which could not be restored. Name another file",
            ));
        }
        let run = input::open(&self.file, self.platform.as_deref())?;
        let key = self.key.filter(|key| !key.is_empty()).map_or_else(redact::own_key, Ok)?;
        let redacted = redact::run(&run, &key, self.names)?;
        output::write(Report::Run(&redacted), Format::Json, &Style::default(), &self.output)?;
        Ok(Status::Fine)
    }
}
