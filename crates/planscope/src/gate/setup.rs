//! A scratch database, built from a project's migrations and seed data.

use std::path::{Path, PathBuf};

use planscope_engines::{Options, Permission, Platform, ScratchFolder, Target};

use crate::error::InFile;
use crate::workload::sql_files;
use crate::{Error, Result, files};

/// Removed when it is dropped.
pub struct Scratch {
    pub target: Target,
    _folder: ScratchFolder,
}

impl Scratch {
    pub fn build(platform: &str, setup: &[PathBuf], connection: &Options) -> Result<Self> {
        let platform = Platform::named(platform)?;
        if !matches!(platform.name, "sqlite" | "duckdb") {
            let name = platform.name;
            return Err(Error::usage(format!(
                "setup needs sqlite or duckdb. On {name}, migrate a test database and give --db"
            )));
        }
        let folder = ScratchFolder::temporary().in_file(&std::env::temp_dir())?;
        let target = Target::file(platform, &folder.path().join("scratch.db"));
        let mut session = target.open(&Options { permission: Permission::Own, ..connection.clone() })?;
        for path in setup {
            let scripts = sql_files(path)?;
            if scripts.is_empty() {
                return Err(Error::file(path, "it holds no .sql file. Name the folder of the migrations"));
            }
            for script in scripts.iter().filter(|script| !undoes(script)) {
                session.script(upward(&files::read_text(script)?)).in_file(script)?;
            }
        }
        Ok(Self { target, _folder: folder })
    }
}

/// Diesel's `down.sql`, golang-migrate's and sqlx's `*.down.sql`, and Flyway's `U1__*.sql`.
fn undoes(script: &Path) -> bool {
    let name = script.file_stem().unwrap_or_default().to_string_lossy();
    let flyway = name.strip_prefix('U').is_some_and(|rest| rest.starts_with(char::is_numeric) && rest.contains("__"));
    name == "down" || name.ends_with(".down") || flyway
}

/// The script up to the half that undoes it, in the ways of goose, dbmate and sql-migrate.
fn upward(script: &str) -> &str {
    let begins_undo = |line: &str| {
        let comment = line.trim().strip_prefix("--").unwrap_or_default().trim_start().to_ascii_lowercase();
        ["+goose down", "migrate:down", "+migrate down"].iter().any(|marker| comment.starts_with(marker))
    };
    &script[..script.split_inclusive('\n').take_while(|line| !begins_undo(line)).map(str::len).sum()]
}
