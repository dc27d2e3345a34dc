//! A run as a JSON file.

use std::io::{BufRead, Write};

use serde::{Deserialize, Serialize};

use super::Run;
use super::outline::{Fetch, Outline};
use crate::ReadError;

/// The version of the run file's layout. A file of any released version must keep opening.
pub const FORMAT_VERSION: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("the run file is damaged: {0}. Restore it, or make it again with `planscope run`")]
    Damaged(#[from] serde_json::Error),
    #[error("the BenchBox file is damaged: {0}. Restore it")]
    Benchbox(serde_json::Error),
    #[error("the file has format version {0}, and this planscope reads up to {FORMAT_VERSION}. Upgrade planscope")]
    TooNew(u32),
    #[error("a stored plan cannot be read: {0}")]
    Plan(#[from] ReadError),
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Run"))]
pub(super) struct Written<'a> {
    format_version: u32,
    #[serde(flatten)]
    run: &'a Run,
}

#[derive(Deserialize)]
struct Header {
    format_version: u32,
}

impl Run {
    /// Whether `text` is a run file, whole or not, as opposed to an engine's plan.
    pub fn is_run_file(text: &str) -> bool {
        // Inside a JSON string the quotes would be escaped, so this finds only a key.
        text.trim_start().starts_with('{') && memchr::memmem::find(text.as_bytes(), b"\"format_version\":").is_some()
    }

    /// Reads a run file. Its plans stay unbuilt until they are loaded.
    pub fn from_json(text: &str) -> Result<Self, RunError> {
        // Our own writer puts the version first, which spares a second pass over the text.
        if !Self::is_as_written(text.as_bytes()) {
            let Header { format_version } = serde_json::from_str(text)?;
            if format_version > FORMAT_VERSION {
                return Err(RunError::TooNew(format_version));
            }
        }
        Ok(serde_json::from_str(text)?)
    }

    /// Whether a file that begins with `start` is a run file of this version, laid out as planscope writes it.
    pub fn is_as_written(start: &[u8]) -> bool {
        start.starts_with(format!("{{\n  \"format_version\": {FORMAT_VERSION},").as_bytes())
    }

    /// Reads a run file and leaves its plans there. When one is loaded, `fetch` reads it.
    pub fn from_lines(lines: impl BufRead, fetch: &Fetch) -> Result<Self, RunError> {
        let outline = Outline::of_run(lines, fetch).map_err(serde_json::Error::io)?;
        let mut run = Self::from_json(&crate::read::decode(&outline.json))?;
        run.queries.iter_mut().filter_map(|query| query.plan.as_mut()).for_each(|plan| plan.find_in(&outline));
        Ok(run)
    }

    pub fn write_json(&self, mut out: impl Write) -> std::io::Result<()> {
        serde_json::to_writer_pretty(&mut out, &Written { format_version: FORMAT_VERSION, run: self })?;
        out.write_all(b"\n")
    }
}
