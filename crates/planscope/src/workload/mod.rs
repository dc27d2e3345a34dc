//! The queries to run: a `.sql` file, or a folder of them.

mod parse;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use planscope_core::run::{Location, Phase, names_match};
use planscope_core::{Query, Statement};

use crate::{Error, Result, files};

/// Statements with their ids, in the order in which they run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Workload {
    pub entries: Vec<Entry>,
}

/// One statement of a workload.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    pub id: String,
    pub statement: Statement,
    pub source: Option<Location>,
    /// How often the application runs it.
    pub calls: Option<u64>,
    pub phase: Phase,
    /// Zero outside the throughput phase, whose streams count from one.
    pub stream: u32,
}

impl Workload {
    /// Reads a file or a folder, by the rules for quotes and comments of `platform`.
    pub fn load(path: &Path, platform: &str) -> Result<Self> {
        let mut entries = Vec::new();
        for file in sql_files(path)? {
            entries.extend(parse::entries(&files::read_workload(&file)?, &file, &files::id_of(&file, path), platform)?);
        }
        if entries.is_empty() {
            return Err(Error::file(path, "it holds no SQL statement. A workload is a .sql file or a folder of them"));
        }
        ensure_distinct(&entries)?;
        Ok(Self { entries })
    }

    /// Only the queries with these ids, in the workload's order; all of them if none is named.
    pub fn select(&self, ids: &[String]) -> Result<Self> {
        let wanted: HashSet<_> = ids.iter().map(|id| self.find(id)).collect::<Result<_>>()?;
        let entries = self.entries.iter().filter(|entry| ids.is_empty() || wanted.contains(entry.id.as_str()));
        Ok(Self { entries: entries.cloned().collect() })
    }

    /// The id that a person means by `id`.
    fn find(&self, id: &str) -> Result<&str> {
        let ids = || self.entries.iter().map(|entry| entry.id.as_str());
        let found = ids().find(|known| *known == id).or_else(|| ids().find(|known| names_match(known, id)));
        found.ok_or_else(|| Error::unknown("query", id, ids()))
    }
}

/// `path` itself, or the `.sql` files below it.
pub(crate) fn sql_files(path: &Path) -> Result<Vec<std::path::PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    Ok(files::files_under(path)?.into_iter().filter(|file| files::has_extension(file, "sql")).collect())
}

/// Ids become file names, which some file systems compare without case.
fn ensure_distinct(entries: &[Entry]) -> Result<()> {
    let mut seen = HashMap::new();
    for entry in entries {
        if let Some(first) = seen.insert(entry.id.to_lowercase(), entry) {
            let at =
                |entry: &Entry| entry.source.as_ref().map(|at| format!("{}:{}", at.file, at.line)).unwrap_or_default();
            let (id, first, second) = (&entry.id, at(first), at(entry));
            return Err(Error::usage(format!("two queries are named `{id}`, at {first} and {second}. Rename one")));
        }
    }
    Ok(())
}

impl From<&Entry> for Query {
    fn from(entry: &Entry) -> Self {
        let Entry { id, statement, source, calls, phase, stream } = entry.clone();
        Self { id, statement, source, calls, phase, stream, ..Self::default() }
    }
}

impl From<&Query> for Entry {
    fn from(query: &Query) -> Self {
        let Query { id, statement, source, calls, phase, stream, .. } = query;
        let (id, statement, source) = (id.clone(), statement.clone(), source.clone());
        Self { id, statement, source, calls: *calls, phase: *phase, stream: *stream }
    }
}
