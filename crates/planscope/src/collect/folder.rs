//! Writes a collected workload beside what a folder holds already.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{Options, PLATFORM, shape, short_hash};
use crate::workload::{Entry, sql_files};
use crate::{Error, Result, Workload, files};

/// Begins a file's first line, which ends in a hash of the other lines, so that an edit shows.
const STAMP: &str = "-- collected: ";

/// What became of each statement's file.
#[derive(Clone, Debug, Default)]
pub struct Saved {
    pub added: Vec<PathBuf>,
    /// Collected before. Each has the new count of calls, and keeps its values, so that its baseline still holds.
    pub updated: Vec<PathBuf>,
    /// Written or edited by a person, and so left as they were.
    pub kept: Vec<PathBuf>,
}

/// Writes one file for each statement into `folder`. Nothing is removed, and no edited file is touched.
pub fn save(workload: &Workload, folder: &Path, options: &Options) -> Result<Saved> {
    save_for(PLATFORM, workload, folder, options)
}

pub(super) fn save_for(platform: &str, workload: &Workload, folder: &Path, options: &Options) -> Result<Saved> {
    if folder.is_file() {
        return Err(Error::file(folder, "it is a file. Name a folder for the workload"));
    }
    // By shape, so that a query is still known after its file has been renamed.
    let mut known = HashMap::new();
    for file in if folder.exists() { sql_files(folder)? } else { Vec::new() } {
        for entry in Workload::load(&file, platform).unwrap_or_default().entries {
            known.extend(shape(platform, &entry.statement).map(|shape| (shape, (file.clone(), entry))));
        }
    }
    let mut saved = Saved::default();
    for entry in &workload.entries {
        let fresh = (folder.join(format!("{}.sql", entry.id)), entry.clone());
        let (file, mut written) =
            shape(platform, &entry.statement).and_then(|shape| known.remove(&shape)).unwrap_or(fresh);
        let before = file.exists().then(|| files::read_text(&file)).transpose()?.map(|text| text.replace("\r\n", "\n"));
        if before.as_ref().is_some_and(|text| is_edited(text)) {
            saved.kept.push(file);
            continue;
        }
        written.calls = entry.calls;
        if options.no_values || written.statement.params.is_empty() && !entry.statement.params.is_empty() {
            written.statement = entry.statement.clone();
        }
        let text = render(&written);
        if before.as_ref() != Some(&text) {
            files::write_atomically(&file, |out| out.write_all(text.as_bytes()))?;
        }
        if before.is_some() { &mut saved.updated } else { &mut saved.added }.push(file);
    }
    Ok(saved)
}

fn is_edited(text: &str) -> bool {
    text.split_once('\n').is_none_or(|(first, rest)| first.strip_prefix(STAMP) != Some(&short_hash(rest)))
}

fn render(Entry { id, statement, calls, .. }: &Entry) -> String {
    let params: String = statement.params.iter().map(|param| format!("-- param: {param}\n")).collect();
    let sql = statement.sql.replace("\r\n", "\n");
    let calls = calls.map(|calls| format!("-- calls: {calls}\n")).unwrap_or_default();
    let body = format!("-- name: {id}\n{calls}{params}{sql};\n");
    format!("{STAMP}{}\n{body}", short_hash(&body))
}
