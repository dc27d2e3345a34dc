//! PostgreSQL 12 and later.

mod borrowed;
mod built;
mod describe;
mod explain;
mod functions;
mod hypopg;
mod inspect;
mod load;
mod measure;
mod recorded;
mod sandbox;
mod transaction;
mod tree;
pub(crate) mod wire;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use planscope_core::run::Relation;
use planscope_core::{Plan, Statement};
use postgres::error::SqlState;

use self::inspect::Screened;
use self::wire::Connection;
use crate::sandbox::{Needs, Sandbox};
use crate::{
    Error, Fetched, Inspection, Options, Permission, Platform, Read, Readiness, Recorded, Result, Session, Target, sql,
};

const NAME: &str = "postgresql";
const DEFAULT_PORT: u16 = 5432;
const OLDEST_VERSION: u32 = 12;

pub const PLATFORM: Platform = Platform {
    name: NAME,
    schemes: &["postgresql", "postgres"],
    tested: crate::Tested::Live,
    billed: false,
    description: &borrowed::DESCRIPTION,
    open: |target, options| Ok(Box::new(Postgres::open(target, options)?)),
    readiness: |_, _| Readiness::Ready(format!("built in, for servers from version {OLDEST_VERSION}")),
};

struct Postgres {
    connection: Connection,
    options: Options,
    /// The major version.
    version: u32,
    engine_version: String,
    screened: HashMap<Statement, Screened>,
    /// The built-in functions seen so far that neither change nor vary, and so need no second look.
    plain_functions: BTreeSet<u32>,
    /// One long transaction is open, so savepoints stand in for transactions.
    in_sandbox: bool,
    /// The server can end a statement whose client is gone.
    watches_client: bool,
    /// What plans are to call the indexes that HypoPG has named.
    index_names: HashMap<String, String>,
}

impl Postgres {
    fn open(target: &Target, options: &Options) -> Result<Self> {
        let mut connection = Connection::open(target, options, DEFAULT_PORT)?;
        // Packagers add their own words, as in `15.8 (Debian 15.8-1)`.
        let reported = connection.text("SHOW server_version")?.unwrap_or_default();
        let engine_version = reported.split(' ').next().unwrap_or_default().to_owned();
        let version = reported.split(|c: char| !c.is_ascii_digit()).next().and_then(|major| major.parse().ok());
        let version = version.filter(|version| *version >= OLDEST_VERSION).ok_or_else(|| {
            Error::Open(format!("{target} is PostgreSQL {engine_version}. Use version {OLDEST_VERSION} or later"))
        })?;
        let mut session = Self {
            connection,
            options: options.clone(),
            version,
            engine_version,
            screened: HashMap::new(),
            plain_functions: BTreeSet::new(),
            in_sandbox: false,
            watches_client: false,
            index_names: HashMap::new(),
        };
        session.check_settings()?;
        Ok(session)
    }

    /// Runs `job` on a query under the guards. Another session may have made the [`Read`], so this one checks too.
    fn run<T>(&mut self, read: &Read, job: impl FnOnce(&mut Self, &Screened) -> Result<T>) -> Result<T> {
        let screened = self.screen(read.statement())?;
        if let Some(reason) = screened.why_not_run() {
            return Err(Error::Refused(reason));
        }
        let value = self.guarded(|session| job(session, &screened))?;
        self.screened.entry(read.statement().clone()).and_modify(|known| known.warm = true);
        Ok(value)
    }

    /// Runs a statement that may change the database, once.
    fn execute(&mut self, screened: &Screened) -> Result<Fetched> {
        let mut fetched = self.connection.fetch(&screened.parsed())?;
        fetched.result.digest = None;
        Ok(fetched)
    }
}

impl Session for Postgres {
    fn platform(&self) -> &'static str {
        NAME
    }

    fn engine_version(&self) -> &str {
        &self.engine_version
    }

    fn inspect(&mut self, statement: &Statement) -> Result<Inspection> {
        self.inspection(statement)
    }

    fn plan(&mut self, statement: &Statement) -> Result<Plan> {
        let screened = self.screen(statement)?;
        self.estimate(&screened)
    }

    fn fetch(&mut self, read: &Read) -> Result<Fetched> {
        self.run(read, Self::fetch_here)
    }

    fn measure(&mut self, read: &Read) -> Result<Plan> {
        self.run(read, Self::measure_here)
    }

    fn write(&mut self, statement: &Statement) -> Result<Fetched> {
        self.options.permission.require(Permission::Write)?;
        let screened = self.screen(statement)?;
        // What is about to run may redefine a function or a view.
        self.screened.clear();
        let words = sql::code(NAME, &statement.sql);
        if screened.is_utility && ["COPY", "STDIN STDOUT"].iter().all(|any| words.iter().any(|word| word.is_any(any))) {
            return Err(Error::Refused("COPY has no client here to take or give its data. Run it with psql".into()));
        }
        if screened.bound.values.is_none() {
            return Err(Error::Refused("its placeholders have no values. Give them with `-- param:`".into()));
        }
        let begin = format!("BEGIN; {}", self.preamble(self.options.timeout, true));
        let mut stands_alone = false;
        let outcome = self.rolled_back(&begin, |session| {
            let fetched = session.execute(&screened);
            stands_alone = session.connection.last_code == Some(SqlState::ACTIVE_SQL_TRANSACTION);
            fetched.and_then(|fetched| session.connection.batch("COMMIT; BEGIN").map(|()| fetched))
        });
        if !stands_alone {
            return outcome;
        }
        // VACUUM and CREATE INDEX CONCURRENTLY refuse a transaction, before they do anything.
        let preamble = self.preamble(self.options.timeout, false);
        let outcome = self.connection.batch(&preamble).and_then(|()| self.execute(&screened));
        _ = self.connection.batch("RESET ALL");
        outcome
    }

    fn script(&mut self, sql: &str) -> Result<()> {
        self.options.permission.require(Permission::Own)?;
        self.screened.clear();
        let preamble = self.preamble(None, false);
        self.connection.batch(&format!("{preamble} RESET lock_timeout"))?;
        // A script that fails after its own BEGIN would leave the session unusable.
        self.connection.batch(sql).inspect_err(|_| _ = self.connection.client.batch_execute("ROLLBACK"))
    }

    fn sandbox(self: Box<Self>, needs: Needs) -> Result<Box<dyn Sandbox>> {
        sandbox::open(*self, needs)
    }

    fn recorded_statements(&mut self) -> Result<Vec<Recorded>> {
        self.counted_statements()
    }

    fn load(&mut self, table: &str, rows: &crate::Rows) -> Result<()> {
        self.options.permission.require(Permission::Own)?;
        self.copy(table, rows)
    }

    fn settings(&mut self) -> Result<BTreeMap<String, String>> {
        self.planner_settings()
    }

    fn describe(&mut self, keys: &[String]) -> Result<Vec<Relation>> {
        self.relations(keys)
    }
}
