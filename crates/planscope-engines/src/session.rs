//! What every platform can do.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use planscope_core::run::{Relation, ResultSummary};
use planscope_core::{Plan, Statement};

use crate::sandbox::{Needs, Sandbox};
use crate::{Error, Interrupt, Result, Rows};

/// How a session is opened.
#[derive(Clone, Debug)]
pub struct Options {
    pub permission: Permission,
    /// The engine's settings for this session, as keys and values.
    pub settings: Vec<(String, String)>,
    /// How long one statement may run. `None` is no limit.
    pub timeout: Option<Duration>,
    /// The driver's library, for platforms that load one.
    pub driver: Option<PathBuf>,
    pub interrupt: Interrupt,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            permission: Permission::ReadOnly,
            settings: Vec::new(),
            timeout: Some(Duration::from_secs(300)),
            driver: None,
            interrupt: Interrupt::default(),
        }
    }
}

/// What a session may do to its database.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Permission {
    /// Nothing: the database stays as it is.
    #[default]
    ReadOnly,
    /// [`Session::write`] works. Reads are guarded as before.
    Write,
    /// The database is planscope's own: a missing file is created, and [`Session::script`] works.
    Own,
}

impl Permission {
    pub(crate) fn require(self, needed: Self) -> Result<()> {
        let refusal = match needed {
            _ if self >= needed => return Ok(()),
            Self::Own => "planscope runs scripts and loads rows only in a database that it made",
            _ => "it would change the database. Allow that with --allow-writes",
        };
        Err(Error::Refused(refusal.into()))
    }
}

/// What the engine says about a statement, without running it.
#[derive(Clone, Debug)]
pub struct Inspection {
    pub effect: Effect,
    /// The [`Relation::key`] of each table and view that it uses, through views too.
    pub relations: Vec<String>,
}

/// What running a statement would do. A reason completes "not executed: …".
#[derive(Clone, Debug)]
pub enum Effect {
    Read(Read),
    /// It has a plan, and would or might change something.
    Write {
        reason: String,
    },
    /// It has a generic plan, and placeholders without values.
    Unbound,
    /// It has a plan, and cannot run without code that only the application has, such as a collation.
    PlanOnly {
        reason: String,
    },
    /// It has no plan, as DDL and maintenance commands have none.
    Utility {
        reason: String,
    },
}

/// A statement that the engine found to change nothing. Only [`Session::inspect`] makes one.
#[derive(Clone, Debug)]
pub struct Read(pub(crate) Statement);

impl Read {
    pub fn statement(&self) -> &Statement {
        &self.0
    }
}

/// One execution.
#[derive(Clone, Debug)]
pub struct Fetched {
    /// From sending the statement to receiving its last row, without planscope's guards around it.
    pub elapsed: Duration,
    pub result: ResultSummary,
}

/// A statement that the server has seen, with placeholders for its values.
#[derive(Clone, Debug)]
pub struct Recorded {
    /// Absent if this user may not see it.
    pub sql: Option<String>,
    pub calls: u64,
}

/// One connection to one database.
pub trait Session: Send {
    /// The platform's name, such as `postgresql`.
    fn platform(&self) -> &'static str;

    fn engine_version(&self) -> &str;

    /// Asks the engine what `statement` would do, and runs none of it.
    fn inspect(&mut self, statement: &Statement) -> Result<Inspection>;

    /// The estimated plan of any statement that has one, which is safe for a write too: nothing runs.
    fn plan(&mut self, statement: &Statement) -> Result<Plan>;

    /// Runs the query and fetches every row.
    fn fetch(&mut self, read: &Read) -> Result<Fetched>;

    /// Runs the query once, and gives its plan with the work counted.
    fn measure(&mut self, read: &Read) -> Result<Plan>;

    /// Runs a statement once, and commits it. Needs [`Permission::Write`].
    fn write(&mut self, statement: &Statement) -> Result<Fetched>;

    /// Runs any number of statements, unguarded and without a timeout. Needs [`Permission::Own`].
    fn script(&mut self, sql: &str) -> Result<()>;

    /// Turns this session into one where indexes can be tried out.
    fn sandbox(self: Box<Self>, _needs: Needs) -> Result<Box<dyn Sandbox>> {
        let platform = self.platform();
        Err(Error::Refused(format!(
            "indexes cannot be tried out on {platform}. Name a SQLite, PostgreSQL or DuckDB database"
        )))
    }

    /// The statements that the server has counted in this database, from all of its users.
    fn recorded_statements(&mut self) -> Result<Vec<Recorded>> {
        Err(Error::Refused(format!(
            "statements cannot be collected from {}. Name a PostgreSQL database",
            self.platform()
        )))
    }

    /// Fills a table by the engine's bulk path, inside the transaction in which [`Session::script`] created it. Needs
    /// [`Permission::Own`].
    fn load(&mut self, _table: &str, _rows: &Rows) -> Result<()> {
        Err(Error::Refused(format!("planscope cannot load rows into {}", self.platform())))
    }

    /// Writes a table as Parquet into a new folder. Needs [`Permission::Own`].
    fn export(&mut self, _table: &str, _folder: &Path) -> Result<()> {
        Err(Error::Refused(format!("{} writes no files", self.platform())))
    }

    /// The settings that can change a plan or its work.
    fn settings(&mut self) -> Result<BTreeMap<String, String>> {
        Ok(BTreeMap::new())
    }

    /// The tables and views with these keys. One that no longer exists is left out.
    fn describe(&mut self, _keys: &[String]) -> Result<Vec<Relation>> {
        Ok(Vec::new())
    }
}
