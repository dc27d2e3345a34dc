//! A benchmark in a SQLite or DuckDB file.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use planscope_engines::{self as engines, Platform, Session, Target};
use planscope_tpc::Table;
use tempfile::TempPath;

use super::scratch::Scratch;
use super::{Benchmark, Kept, load, place};
use crate::error::InFile;
use crate::{Error, Progress, Result};

pub fn in_cache(
    benchmark: Benchmark,
    platform: &'static Platform,
    folder: Option<&Path>,
    connection: &engines::Options,
) -> Result<Target> {
    let below = if platform.name == "sqlite" {
        format!("sqlite/{}.db", benchmark.slug())
    } else {
        // An older DuckDB cannot open what a newer one wrote.
        let session = Target::file(platform, Path::new(":memory:")).open(connection)?;
        let series: Vec<_> = session.engine_version().split('.').take(2).collect();
        format!("duckdb-{}/{}.duckdb", series.join("."), benchmark.slug())
    };
    Ok(Target::file(platform, &place::in_cache(folder, &below)?))
}

/// Loads the file if it is missing, and says whether it did. The file gets its name only once it is complete.
pub fn keep(
    benchmark: Benchmark,
    target: &Target,
    connection: &engines::Options,
    progress: &mut dyn FnMut(Progress),
) -> Result<bool> {
    let path = target.path();
    if path == Path::new(":memory:") {
        return Err(Error::usage("a benchmark is kept in a file. Name one, or leave out --db"));
    }
    Scratch::sweep_beside(path);
    if !path.exists() {
        // An engine would replay the log of a file that was deleted into the new one.
        if let Some(log) = logs_of(path).find(|log| log.exists()) {
            return Err(Error::file(&log, "it was left by a database that is gone. Delete it, and run again"));
        }
        let scratch = Scratch::beside(path)?;
        let loading = Target::file(target.platform, &scratch.file);
        fill(&loading, connection, |session| {
            load::fill(session, &benchmark.tables(), progress)?;
            load::mark(session, &benchmark.slug())
        })?;
        File::options().write(true).open(&scratch.file).and_then(|file| file.sync_all()).in_file(path)?;
        match TempPath::try_from_path(&scratch.file).in_file(path)?.persist_noclobber(path) {
            Ok(()) => return Ok(true),
            // Another run got there first.
            Err(failed) if failed.error.kind() == ErrorKind::AlreadyExists => {}
            Err(failed) => return Err(Error::file(path, failed.error)),
        }
    }
    if load::is_marked(&mut *load::open_to_look(target, connection)?, load::MARKER, &benchmark.slug())? {
        return Ok(false);
    }
    let advice = "Name a file that does not exist yet, or leave out --db";
    Err(Error::file(path, format!("planscope did not make it for {benchmark}, and leaves it alone. {advice}")))
}

/// Does `job` on a copy of the kept file that also holds `extra`, and then removes the copy.
pub fn with_copy<T>(
    kept: &Kept,
    extra: &[Table],
    job: impl FnOnce(&Target, &engines::Options) -> Result<T>,
) -> Result<T> {
    let path = kept.target.path();
    let scratch = Scratch::beside(path)?;
    let logs = logs_of(path).zip(logs_of(&scratch.file)).filter(|(log, _)| log.exists());
    for (from, to) in logs.chain([(path.to_owned(), scratch.file.clone())]) {
        fs::copy(&from, &to).in_file(&to)?;
    }
    let copy = Target::file(kept.target.platform, &scratch.file);
    fill(&copy, &kept.connection, |session| load::fill(session, extra, &mut |_| {}))?;
    job(&copy, &kept.connection)
}

/// Does `job` on a scratch file, and leaves everything in the file and nothing in a log.
fn fill(file: &Target, connection: &engines::Options, job: impl FnOnce(&mut dyn Session) -> Result<()>) -> Result<()> {
    let (before, after) = match file.platform.name {
        // A scratch file that fails is thrown away, so it needs no journal.
        "sqlite" => ("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN", "COMMIT"),
        // DuckDB would cache all that it writes, up to most of the machine's memory. It needs a few row groups.
        _ => ("SET memory_limit = '512MB'; BEGIN", "COMMIT; CHECKPOINT"),
    };
    let mut session = file.open(&load::own(connection))?;
    session.script(before)?;
    job(&mut *session)?;
    Ok(session.script(after)?)
}

/// Where SQLite and DuckDB keep changes that are not yet in the file.
fn logs_of(path: &Path) -> impl Iterator<Item = PathBuf> {
    ["-wal", "-journal", ".wal"].into_iter().map(move |suffix| {
        let mut log = path.as_os_str().to_owned();
        log.push(suffix);
        log.into()
    })
}
