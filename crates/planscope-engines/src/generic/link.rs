//! A connection with a timeout and an interrupt, and the few ways in which descriptions use it.

use std::time::{Duration, Instant};

use planscope_core::run::{Relation, ResultSummary, Value};
use planscope_core::{Plan, ReadError, Statement, read};

use super::Literals;
use crate::sql;
use crate::{Connection, Error, Fetched, Options, Permission, Result, Sink};

/// How much later than planscope the engine stops a statement by itself: enough for planscope to be first.
const BACKSTOP_DELAY: Duration = Duration::from_secs(5);

/// One statement as a connection takes it.
#[derive(Clone, Debug, Default)]
pub struct Sql {
    pub text: String,
    pub values: Vec<Value>,
}

impl Sql {
    /// This statement after `prefix`, such as `EXPLAIN`.
    pub fn after(&self, prefix: &str) -> Self {
        Self { text: format!("{prefix} {}", self.text).trim_start().to_owned(), values: self.values.clone() }
    }
}

impl From<&str> for Sql {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), values: Vec::new() }
    }
}

pub struct Link {
    pub connection: Box<dyn Connection>,
    pub platform: &'static str,
    pub version: String,
    pub options: Options,
    pub(super) literals: Literals,
}

impl Link {
    /// Runs a statement of planscope's own.
    pub fn execute(&mut self, sql: &str) -> Result<()> {
        self.run(&sql.into(), &mut Sink::default(), self.options.timeout).map(drop)
    }

    /// Runs a statement that not every version or user is allowed, and that the session can do without.
    pub fn attempt(&mut self, sql: &str) -> Result<()> {
        match self.execute(sql) {
            Err(Error::Statement(_)) => Ok(()),
            other => other,
        }
    }

    /// The timeout for the engine to enforce, in case planscope is killed before it can cancel.
    pub fn backstop(&self) -> Option<Duration> {
        let timeout = self.options.timeout.filter(|_| self.options.permission < Permission::Own)?;
        timeout.checked_add(BACKSTOP_DELAY)
    }

    /// Sends the statement that `setting` makes of the [`backstop`](Self::backstop), if there is one.
    pub fn set_backstop(&mut self, setting: impl FnOnce(Duration) -> String) -> Result<()> {
        self.backstop().map_or(Ok(()), |limit| self.attempt(&setting(limit)))
    }

    /// Opens a transaction with `sql`, unless the connection is an application's, which may be in one of its own.
    pub fn begin(&mut self, sql: &str) -> Result<()> {
        if self.connection.is_borrowed() { Ok(()) } else { self.execute(sql) }
    }

    /// Ends what [`begin`](Self::begin) opened.
    pub fn roll_back(&mut self) -> Result<()> {
        if self.connection.is_borrowed() { Ok(()) } else { self.control("ROLLBACK") }
    }

    /// An objection to the first call in `sql` of one of `functions`, which spaces separate.
    pub fn calls(&self, sql: &Sql, functions: &str) -> Option<String> {
        let code = sql::code(self.platform, &sql.text);
        let name = sql::called(&code).map(sql::Token::name).find(|name| sql::is_among(functions, name))?;
        Some(format!("{name}() may change something"))
    }

    /// The table whose columns' names and types the query `columns` lists, if it has any.
    pub fn relation(&mut self, schema: Option<&str>, name: &str, columns: &str) -> Result<Option<Relation>> {
        let columns: Vec<_> = self.texts::<2>(columns)?.iter().map(|column| column.join(" ")).collect();
        let (name, schema, definition) = (name.into(), schema.map(String::from), format!("({})", columns.join(", ")));
        Ok((!columns.is_empty()).then(|| Relation { name, schema, definition, ..Relation::default() }))
    }

    /// Runs a short statement that must get through even after an interrupt, such as ROLLBACK.
    pub fn control(&mut self, sql: &str) -> Result<()> {
        self.connection.run(sql, &[], &mut Sink::default())
    }

    /// The rows of a statement, as text. NULL is empty.
    pub fn rows(&mut self, sql: &Sql) -> Result<Vec<Vec<String>>> {
        let mut sink = Sink::keeping_text();
        let elapsed = self.run(sql, &mut sink, self.options.timeout)?;
        self.ensure_uncut(elapsed)?;
        Ok(sink.texts.unwrap_or_default())
    }

    /// The first `N` columns of a query of planscope's own.
    pub fn texts<const N: usize>(&mut self, sql: &str) -> Result<Vec<[String; N]>> {
        let columns = |row: Vec<String>| {
            let mut cells = row.into_iter();
            std::array::from_fn(|_| cells.next().unwrap_or_default())
        };
        Ok(self.rows(&sql.into())?.into_iter().map(columns).collect())
    }

    /// The first cell of a query of planscope's own.
    pub fn text(&mut self, sql: &str) -> Result<String> {
        Ok(self.texts(sql)?.into_iter().next().map(|[text]| text).unwrap_or_default())
    }

    /// The last cell of a statement's result.
    pub fn last_cell(&mut self, sql: &Sql) -> Result<String> {
        Ok(self.rows(sql)?.concat().pop().unwrap_or_default())
    }

    /// The plan that `prefix`, such as `EXPLAIN`, gives for `sql`.
    pub fn plan(&mut self, prefix: &str, sql: &Sql) -> Result<Plan> {
        let text = self.rows(&sql.after(prefix))?.concat().join("\n");
        self.read(&text)
    }

    pub fn read(&self, text: &str) -> Result<Plan> {
        match read::plan(text, Some(self.platform)) {
            Ok(plan) => Ok(Plan { platform: self.platform.to_owned(), ..plan }),
            // Some engines answer with an error where the plan should be.
            Err(ReadError::EngineError(message)) => Err(Error::Statement(message)),
            Err(error) => Err(error.into()),
        }
    }

    /// Runs a query, and digests its rows.
    pub fn fetch(&mut self, sql: &Sql) -> Result<Fetched> {
        let fetched = self.perform(sql)?;
        self.ensure_uncut(fetched.elapsed).map(|()| fetched)
    }

    /// Some engines end a cancelled query as if it had succeeded.
    fn ensure_uncut(&self, elapsed: Duration) -> Result<()> {
        self.options.interrupt.check()?;
        self.options.timeout.filter(|limit| elapsed >= *limit).map_or(Ok(()), |limit| Err(Error::Timeout(limit)))
    }

    /// Runs any statement. One that succeeds, however late, has taken effect.
    pub(super) fn perform(&mut self, sql: &Sql) -> Result<Fetched> {
        let mut sink = Sink::default();
        let elapsed = self.run(sql, &mut sink, self.options.timeout)?;
        let result = sink.changed.map_or_else(|| sink.digest.finish(), |rows| ResultSummary { rows, digest: None });
        Ok(Fetched { elapsed, result })
    }

    /// `text` as a string literal.
    pub fn literal(&self, text: &str) -> String {
        (self.literals.text)(text)
    }

    /// A setting's value as a literal: numbers and truths stay bare.
    pub fn setting(&self, value: &str) -> String {
        let Ok(value) = value.parse();
        if let Value::Integer(integer) = value { integer.to_string() } else { self.literals.write(&value) }
    }

    /// Runs a statement for as long as it takes.
    pub(super) fn execute_untimed(&mut self, sql: &str) -> Result<()> {
        self.run(&sql.into(), &mut Sink::default(), None).map(drop)
    }

    /// Gives the time that it took.
    fn run(&mut self, sql: &Sql, sink: &mut Sink, timeout: Option<Duration>) -> Result<Duration> {
        let cancel = self.connection.canceller();
        self.options.interrupt.within(timeout, &cancel, || {
            let started = Instant::now();
            self.connection.run(&sql.text, &sql.values, sink).map(|()| started.elapsed())
        })
    }

    /// The one statement in `statement` with its values, unless it lacks them.
    pub(super) fn bind(&self, statement: &Statement) -> Result<Option<Sql>> {
        let single = Statement { sql: sql::single(self.platform, &statement.sql)?.into(), ..statement.clone() };
        let Some(marker) = self.connection.marker() else {
            let text = sql::inline(self.platform, &single, |value| self.literals.write(value))?;
            return Ok(text.map(|text| Sql { text, values: Vec::new() }));
        };
        let bound = sql::bind(self.platform, &single, marker)?;
        Ok(bound.values.map(|values| Sql { text: bound.sql, values }))
    }
}
