//! Tries indexes out without changing the user's database.

mod create_index;

use planscope_core::run::Relation;
use planscope_core::whatif::Method;

pub use create_index::{CreateIndex, IndexShape};

use crate::{Result, Session};

/// What a sandbox must be able to do, and what it may.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    /// Queries will be run, so the indexes must be real.
    pub measure: bool,
    /// The user lets a server really build indexes, in a transaction that is rolled back.
    pub build: bool,
}

/// A database whose indexes can change. No change outlives it, however the process ends.
pub trait Sandbox: Send {
    fn method(&self) -> Method;

    /// Plans with every change so far, naming a new index as [`NewIndex`] does. It measures only if that was a need.
    fn session(&mut self) -> &mut dyn Session;

    /// The user's own tables and views. It is asked before any change.
    fn describe(&mut self, keys: &[String]) -> Result<Vec<Relation>> {
        self.session().describe(keys)
    }

    /// Lets a later measure stop with an error once it has done this many row operations, where the engine can tell.
    fn limit_work(&mut self, _rows: Option<u64>) {}

    /// The table that `name` stands for in SQL, with its quotes and its schema if it has them.
    fn table(&mut self, name: &str) -> Result<Table>;

    /// After an error that does not end the session, the sandbox is as it was.
    fn create_index(&mut self, index: &CreateIndex) -> Result<NewIndex>;

    /// Drops one of the database's indexes, or one that this sandbox created. `name` has no quotes.
    fn drop_index(&mut self, name: &str) -> Result<()>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// Its [`Relation::key`].
    pub key: String,
    /// Those that an index can be made of, without quotes.
    pub columns: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NewIndex {
    pub name: String,
    /// The names that plans print for its parts, on a partitioned table.
    pub parts: Vec<String>,
    /// Estimated, unless it was really built.
    pub bytes: Option<u64>,
    /// The statement that gives the planner the statistics that it had for this index, if it needs one.
    pub analyze: Option<String>,
}
