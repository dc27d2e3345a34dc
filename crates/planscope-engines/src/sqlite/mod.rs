//! SQLite, compiled in.

mod borrowed;
mod catalog;
mod database;
mod describe;
mod errors;
mod explain;
mod file;
mod guard;
mod load;
mod program;
mod sandbox;
mod settings;
mod size;
mod sources;
mod stubs;
mod vfs;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use planscope_core::run::Relation;
use planscope_core::{Plan, Statement};

use crate::descriptors::is_open_elsewhere;
use crate::sandbox::{Needs, Sandbox};
use crate::{Error, Fetched, Inspection, Options, Permission, Platform, Read, Readiness, Result, Session};
use database::Database;
use file::Unlocked;

pub const PLATFORM: Platform = Platform {
    name: "sqlite",
    schemes: &["sqlite", "sqlite3"],
    tested: crate::Tested::Live,
    billed: false,
    description: &borrowed::DESCRIPTION,
    open: |target, options| Ok(Box::new(Sqlite::open(target.path(), options)?)),
    readiness: |_, _| Readiness::Ready(format!("SQLite {}, built in", rusqlite::version())),
};

/// How often a read that can take no locks is tried, if the database changes under it.
const UNLOCKED_TRIES: usize = 3;

struct Sqlite {
    database: Database,
    path: PathBuf,
    unlocked: Option<Unlocked>,
}

impl Sqlite {
    fn open(path: &Path, options: &Options) -> Result<Self> {
        settings::pragmas(&options.settings)?;
        if options.permission > Permission::ReadOnly && file::is_locked_elsewhere(path) {
            return Err(Error::Open(format!(
                "cannot write to {}: this process has another connection to it, whose commits could be lost. Close \
                 that first, or use the planscope command",
                path.display()
            )));
        }
        let opened = file::open(path, options.permission).and_then(|(connection, unlocked)| {
            Ok(Self { database: Database::over(connection, options)?, path: path.to_owned(), unlocked })
        });
        opened.map_err(|error| errors::of_opening(&error, path))
    }

    /// Runs `job` on the database as it is now.
    fn current<T>(&mut self, mut job: impl FnMut(&Database) -> Result<T>) -> Result<T> {
        for tries in 1.. {
            if self.is_stale() {
                *self = Self::open(&self.path, &self.database.options)?;
            }
            let outcome = self.database.refresh().and_then(|()| job(&self.database));
            if !self.is_stale() {
                return outcome;
            } else if !is_open_elsewhere(&self.path) {
                break;
            } else if tries == UNLOCKED_TRIES {
                return Err(Error::Statement(
                    "the database keeps changing, and cannot be locked while this process has another connection to \
                     it. Close that first, or use the planscope command"
                        .into(),
                ));
            }
        }
        // An application woke up meanwhile, so only locks make a read safe.
        let options = &self.database.options;
        let locked = file::open_locked(&self.path, options.permission).and_then(|file| Database::over(file, options));
        (self.database, self.unlocked) = (locked.map_err(|error| errors::of_opening(&error, &self.path))?, None);
        job(&self.database)
    }

    fn is_stale(&self) -> bool {
        self.unlocked.as_ref().is_some_and(Unlocked::is_stale)
    }
}

impl Session for Sqlite {
    fn platform(&self) -> &'static str {
        PLATFORM.name
    }

    fn engine_version(&self) -> &str {
        rusqlite::version()
    }

    fn inspect(&mut self, statement: &Statement) -> Result<Inspection> {
        self.current(|database| database.inspect(statement))
    }

    fn plan(&mut self, statement: &Statement) -> Result<Plan> {
        self.current(|database| database.plan(statement))
    }

    fn fetch(&mut self, read: &Read) -> Result<Fetched> {
        self.current(|database| database.fetch(read))
    }

    fn measure(&mut self, read: &Read) -> Result<Plan> {
        self.current(|database| database.measure(read))
    }

    fn write(&mut self, statement: &Statement) -> Result<Fetched> {
        self.database.options.permission.require(Permission::Write)?;
        self.current(|database| database.write(statement))
    }

    fn script(&mut self, sql: &str) -> Result<()> {
        self.database.options.permission.require(Permission::Own)?;
        self.current(|database| database.checked(database.connection.execute_batch(sql)))
    }

    fn sandbox(self: Box<Self>, needs: Needs) -> Result<Box<dyn Sandbox>> {
        Ok(Box::new(sandbox::Replica::of(*self, needs)?))
    }

    fn load(&mut self, table: &str, rows: &crate::Rows) -> Result<()> {
        self.database.options.permission.require(Permission::Own)?;
        self.current(|database| database.load(table, rows))
    }

    fn settings(&mut self) -> Result<BTreeMap<String, String>> {
        self.current(|database| database.checked(settings::current(&database.connection)))
    }

    fn describe(&mut self, keys: &[String]) -> Result<Vec<Relation>> {
        self.current(|database| database.checked(database.describe(keys)))
    }
}
