//! Reads files as people save them, up to a limit.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use planscope_core::limits::MAX_PLAN_BYTES;
use planscope_core::{Run, read};

use super::refuse_location;
use crate::error::InFile;
use crate::{Error, Result};

/// A run of 200,000 plans takes about half of this.
pub const MAX_RUN_BYTES: u64 = 16 << 30;

/// 20,000 queries of a kilobyte take a third of this, and their tokens about a hundred times their size.
const MAX_WORKLOAD_BYTES: u64 = 64 << 20;

/// Enough of a file to tell a run by.
const START_BYTES: u64 = 64 << 10;

/// The text of a file, or of standard input for `-`. Only a run may be larger than a plan.
pub fn read_text(path: &Path) -> Result<String> {
    read_within(path, |start| {
        let start = read::decode(start);
        if Run::is_run_file(&start) || Run::is_benchbox(&start) { MAX_RUN_BYTES } else { MAX_PLAN_BYTES as u64 }
    })
}

pub fn read_workload(path: &Path) -> Result<String> {
    read_within(path, |_| MAX_WORKLOAD_BYTES)
}

/// Reads no further than the limit that the file's start gives, and not at all where its size shows it to be over.
fn read_within(path: &Path, limit_for: impl Fn(&[u8]) -> u64) -> Result<String> {
    refuse_location(path)?;
    let unreadable = |error: io::Error| Error::file(path, format!("{error}. Check the path"));
    let (mut source, size): (Box<dyn Read>, _) = if path == Path::new("-") {
        (Box::new(io::stdin()), 0)
    } else {
        let file = File::open(path).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        (Box::new(file), size)
    };
    let mut bytes = Vec::with_capacity(size.min(START_BYTES) as usize + 1);
    if source.by_ref().take(START_BYTES).read_to_end(&mut bytes).map_err(unreadable)? as u64 == START_BYTES {
        let limit = limit_for(&bytes);
        if size <= limit {
            bytes.try_reserve_exact(size.saturating_sub(START_BYTES) as usize + 1).in_file(path)?;
            source.take(limit + 1 - START_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
        }
        if size.max(bytes.len() as u64) > limit {
            return Err(Error::file(path, format!("it is over the limit of {} MiB. Split it", limit >> 20)));
        }
    }
    // Plain UTF-8 stays where it is, and so takes its memory only once.
    Ok(match String::from_utf8(bytes) {
        Ok(text) if !text.starts_with('\u{feff}') => text,
        other => read::decode(&other.map_or_else(|error| error.into_bytes(), String::into_bytes)).into_owned(),
    })
}
