//! One guarded connection: to the user's file, to a clone, or to a schema in memory.

use std::time::{Duration, Instant};

use planscope_core::run::{ResultSummary, Value};
use planscope_core::{Plan, Statement};
use rusqlite::types::{self, ValueRef};
use rusqlite::{Connection, StatementStatus, ffi};

use super::catalog::Catalog;
use super::guard::{Guard, Scope, Seen};
use super::program::Program;
use super::sources::Sources;
use super::stubs::Stubs;
use super::{errors, explain, settings, vfs};
use crate::digest::Digest;
use crate::interrupt::Watch;
use crate::sql::{self, Bound, Marker};
use crate::{Effect, Error, Fetched, Inspection, Options, Permission, Read, Result};

/// How long to wait for a writer's lock: far longer than an application's transaction, and short enough to report.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Database {
    pub connection: Connection,
    pub catalog: Catalog,
    pub options: Options,
    pub stubs: Stubs,
    /// False in a copy of the schema alone, where no result or measure would be real.
    pub holds_rows: bool,
    /// The VM steps after which a read is given up.
    pub step_limit: Option<u64>,
    guard: Guard,
    _cancel: Watch,
}

/// One execution, with its pages and VM steps.
struct Execution {
    fetched: Fetched,
    pages: u64,
    steps: u64,
}

impl Database {
    pub fn over(mut connection: Connection, options: &Options) -> rusqlite::Result<Self> {
        connection.busy_timeout(BUSY_TIMEOUT)?;
        let guard = Guard::install(&mut connection, options.interrupt.clone())?;
        let stubs = Stubs::install(&mut connection)?;
        // Mapped pages are not counted. The caller has checked the settings.
        connection.execute_batch(&format!(
            "{}PRAGMA mmap_size = 0",
            settings::pragmas(&options.settings).unwrap_or_default()
        ))?;
        let handle = connection.get_interrupt_handle();
        let _cancel = options.interrupt.watch(move || handle.interrupt());
        let mut catalog = Catalog::default();
        catalog.refresh(&connection)?;
        Ok(Self {
            connection,
            catalog,
            options: options.clone(),
            stubs,
            holds_rows: true,
            step_limit: None,
            guard,
            _cancel,
        })
    }

    /// The outcome of one of planscope's own statements.
    pub fn checked<T>(&self, outcome: rusqlite::Result<T>) -> Result<T> {
        outcome.map_err(|error| errors::of_statement(&error, &self.options))
    }

    /// Catches up with changes to the schema, before anything is asked.
    pub fn refresh(&mut self) -> Result<()> {
        self.options.interrupt.check()?;
        self.stubs.take_use();
        let refreshed = self.catalog.refresh(&self.connection);
        self.checked(refreshed)
    }

    pub fn inspect(&self, statement: &Statement) -> Result<Inspection> {
        let bound = bind(statement)?;
        let (prepared, seen) = self.guarded(Scope::Rows, "", &bound, |prepared| Ok(prepared.readonly()));
        let is_read_only = match without_plan(&seen, prepared.as_ref().ok().copied()) {
            Some(reason) => {
                return Ok(Inspection { effect: Effect::Utility { reason: reason.into() }, relations: Vec::new() });
            }
            None => prepared?,
        };
        let stub = if self.stubs.are_in_use() { self.stub_in(Scope::Rows, &bound)? } else { None };
        let effect = match stub {
            Some(reason) => Effect::PlanOnly { reason },
            None if bound.values.is_none() => Effect::Unbound,
            None if is_read_only => Effect::Read(Read(statement.clone())),
            None => Effect::Write { reason: "it changes rows".into() },
        };
        Ok(Inspection { effect, relations: Sources::of(&bound.sql, &self.catalog).relations.into_iter().collect() })
    }

    pub fn plan(&self, statement: &Statement) -> Result<Plan> {
        let bound = bind(statement)?;
        let (captured, seen) = self.guarded(Scope::Rows, "EXPLAIN QUERY PLAN ", &bound, |prepared| {
            Ok((prepared.readonly(), explain::capture(&self.connection, &self.catalog, &bound.sql, prepared)?))
        });
        match without_plan(&seen, captured.as_ref().ok().map(|&(is_read_only, _)| is_read_only)) {
            Some(reason) => Err(Error::Refused(format!("this statement has no plan, because {reason}"))),
            None => Ok(Plan { generic: bound.values.is_none(), ..captured?.1? }),
        }
    }

    pub fn fetch(&self, read: &Read) -> Result<Fetched> {
        Ok(self.read(read)?.fetched)
    }

    pub fn measure(&self, read: &Read) -> Result<Plan> {
        let mut plan = self.plan(read.statement())?;
        let Execution { fetched, pages, steps } = self.read(read)?;
        (plan.counters.pages, plan.counters.rows) = (Some(pages), Some(steps));
        plan.execution_time_ms = Some(fetched.elapsed.as_secs_f64() * 1e3);
        Ok(plan)
    }

    pub fn write(&self, statement: &Statement) -> Result<Fetched> {
        let bound = bind(statement)?;
        if self.holds_rows
            && let Some(reason) = self.stub_in(Scope::Schema, &bound)?
        {
            return Err(Error::Refused(reason));
        }
        let changed_before = self.connection.total_changes();
        let elapsed = self.execute(Scope::Schema, &bound)?.fetched.elapsed;
        let rows = if self.connection.total_changes() == changed_before { 0 } else { self.connection.changes() };
        Ok(Fetched { elapsed, result: ResultSummary { rows, digest: None } })
    }

    /// Prepares a user's statement after `prefix`, and gives it to `job`.
    pub fn guarded<T>(
        &self,
        scope: Scope,
        prefix: &str,
        bound: &Bound,
        job: impl FnOnce(&mut rusqlite::Statement) -> rusqlite::Result<T>,
    ) -> (Result<T>, Seen) {
        let step_limit = self.step_limit.filter(|_| scope == Scope::Rows);
        let (outcome, seen) = self.guard.run(scope, self.options.timeout, step_limit, || {
            let mut prepared = self.stubs.prepare(&self.connection, &format!("{prefix}{}", bound.sql))?;
            for (at, value) in bound.values.iter().flatten().enumerate() {
                prepared.raw_bind_parameter(at + 1, sql_value(value))?;
            }
            job(&mut prepared)
        });
        let refusal =
            seen.denied.map(|reason| Error::Refused(format!("planscope does not run this, because {reason}")));
        (self.checked(outcome).map_err(|error| refusal.unwrap_or(error)), seen)
    }

    fn stub_in(&self, scope: Scope, bound: &Bound) -> Result<Option<String>> {
        Ok(self.stubs.needed_by(&self.guarded(scope, "EXPLAIN ", bound, Program::listed_by).0?))
    }

    /// A SELECT can write through a function, as FTS3's `optimize()` does.
    fn read(&self, read: &Read) -> Result<Execution> {
        if !self.holds_rows {
            return Err(Error::Refused(
                "this copy holds no rows to run a query on. --analyze makes one that does".into(),
            ));
        }
        let query_only = |is_on: bool| match self.options.permission {
            Permission::ReadOnly => Ok(()),
            _ => self.checked(self.connection.pragma_update(None, "query_only", is_on)),
        };
        let bound = bind(read.statement())?;
        query_only(true)?;
        let execution = self.execute(Scope::Rows, &bound);
        query_only(false).and(execution)
    }

    fn execute(&self, scope: Scope, bound: &Bound) -> Result<Execution> {
        if bound.values.is_none() {
            return Err(Error::Refused("its placeholders have no values. Give one for each".into()));
        }
        vfs::take_clock_read();
        let start = Instant::now();
        let (outcome, seen) = self.guarded(scope, "", bound, |prepared| {
            // Weighing a plan may compare values by a stand-in, and decides no result.
            self.stubs.take_use();
            self.take_pages();
            let result = digest_rows(prepared)?;
            Ok((start.elapsed(), result, prepared.get_status(StatementStatus::VmStep).cast_unsigned()))
        });
        if let Some(reason) = self.stubs.take_use() {
            return Err(Error::Refused(reason));
        }
        let (elapsed, mut result, steps) = outcome?;
        if seen.is_random || vfs::take_clock_read() {
            result.digest = None;
        }
        Ok(Execution { fetched: Fetched { elapsed, result }, pages: self.take_pages(), steps: seen.steps(steps) })
    }

    /// Pages touched since the last call, in the cache or not.
    fn take_pages(&self) -> u64 {
        let take = |counter| {
            let (mut count, mut highest) = (0, 0);
            // SAFETY: the connection is open, and both numbers outlive the call.
            unsafe { ffi::sqlite3_db_status64(self.connection.handle(), counter, &raw mut count, &raw mut highest, 1) };
            count.cast_unsigned()
        };
        take(ffi::SQLITE_DBSTATUS_CACHE_HIT) + take(ffi::SQLITE_DBSTATUS_CACHE_MISS)
    }
}

/// The one statement in the text, with numbered placeholders.
pub fn bind(statement: &Statement) -> Result<Bound> {
    let sql = sql::without_explain("sqlite", sql::single("sqlite", &statement.sql)?);
    sql::bind("sqlite", &Statement { sql: sql.into(), params: statement.params.clone() }, Marker::NumberedQuestion)
}

/// Why a statement has no plan. `is_read_only` is absent if it could not be prepared.
fn without_plan(seen: &Seen, is_read_only: Option<bool>) -> Option<&'static str> {
    // VACUUM asks for no permission, and neither does a DROP … IF EXISTS of nothing.
    let is_command = is_read_only.is_some_and(|is_read_only| !(seen.changes_rows || seen.selects && is_read_only));
    seen.denied.or(is_command.then_some("it is a maintenance command"))
}

fn sql_value(value: &Value) -> types::Value {
    match value {
        Value::Null => types::Value::Null,
        Value::Boolean(truth) => (*truth).into(),
        Value::Integer(integer) => (*integer).into(),
        Value::Number(number) => number.parse::<f64>().map_or_else(|_| number.clone().into(), Into::into),
        Value::Text(text) => text.clone().into(),
        Value::Blob(bytes) => bytes.clone().into(),
    }
}

fn digest_rows(prepared: &mut rusqlite::Statement) -> rusqlite::Result<ResultSummary> {
    let mut digest = Digest::default();
    let mut rows = prepared.raw_query();
    while let Some(row) = rows.next()? {
        for column in 0..row.as_ref().column_count() {
            match row.get_ref(column)? {
                ValueRef::Null => digest.null(),
                ValueRef::Integer(integer) => digest.bytes(&integer.to_le_bytes()),
                ValueRef::Real(real) => digest.float(real),
                ValueRef::Text(bytes) | ValueRef::Blob(bytes) => digest.bytes(bytes),
            }
        }
        digest.end_row();
    }
    Ok(digest.finish())
}
