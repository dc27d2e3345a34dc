//! A connection in PostgreSQL's protocol. It knows how to talk, and leaves what to say to the platform.

mod conninfo;
mod dial;
mod location;
mod passfile;
mod tls;
mod values;
mod verifier;

use std::error::Error as _;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

pub use conninfo::is_keyword_string;
use planscope_core::run::Value;
use postgres::error::{DbError, Severity, SqlState};
use postgres::fallible_iterator::FallibleIterator;
use postgres::types::{ToSql, Type};
use postgres::{Client, Config, Row, SimpleQueryMessage};
pub use values::{Json, add_row};

use self::conninfo::ConnInfo;
use self::values::{AsText, natural_type};
use crate::digest::Digest;
use crate::interrupt::Watch;
use crate::{Error, Fetched, Interrupt, Options, Result, Target};

pub struct Connection {
    pub client: Client,
    /// The timeout that the platform has asked the server to enforce, by which a cancelled statement is explained.
    pub timeout: Option<Duration>,
    /// The code of the last error that the server sent.
    pub last_code: Option<SqlState>,
    /// When the last request was sent.
    sent: Instant,
    notices: Receiver<DbError>,
    interrupt: Interrupt,
    /// Cancels the running statement, from any thread.
    pub cancel: Arc<dyn Fn() + Send + Sync>,
    _watch: Watch,
}

/// One statement that the server has parsed, with the type and value of each placeholder.
#[derive(Clone, Copy)]
pub struct Parsed<'a> {
    pub sql: &'a str,
    pub types: &'a [Type],
    pub values: &'a [Value],
}

impl Connection {
    pub fn open(target: &Target, options: &Options, default_port: u16) -> Result<Self> {
        let interrupt = options.interrupt.clone();
        let (sender, notices) = mpsc::channel();
        let mut config = Config::new();
        // Only the server's log lines are wanted. A function may raise a notice for each of a million rows.
        config.notice_callback(move |notice| {
            if notice.parsed_severity() == Some(Severity::Log) && notice.detail().is_some() {
                _ = sender.send(notice);
            }
        });
        let dialled = ConnInfo::resolve(target.location(), &|name| std::env::var(name).ok())
            .and_then(|info| dial::dial(&info, config, default_port, &interrupt));
        interrupt.check()?;
        let (client, tls) = dialled.map_err(|why| Error::Open(format!("cannot connect to {target}: {why}")))?;
        let token = client.cancel_token();
        let cancel = move || _ = token.cancel_query(tls.clone());
        let (_watch, cancel) = (interrupt.watch(cancel.clone()), Arc::new(cancel));
        Ok(Self { client, timeout: None, last_code: None, sent: Instant::now(), notices, interrupt, cancel, _watch })
    }

    /// Makes a request of the driver, unless the session has been interrupted.
    pub fn call<T>(&mut self, request: impl FnOnce(&mut Client) -> Result<T, postgres::Error>) -> Result<T> {
        self.interrupt.check()?;
        (self.last_code, self.sent) = (None, Instant::now());
        request(&mut self.client).map_err(|error| self.explain(&error))
    }

    /// Runs any number of statements.
    pub fn batch(&mut self, sql: &str) -> Result<()> {
        self.call(|client| client.batch_execute(sql))
    }

    /// Runs any number of statements, and gives the first value of the last row.
    pub fn text(&mut self, sql: &str) -> Result<Option<String>> {
        Ok(self
            .call(|client| client.simple_query(sql))?
            .iter()
            .rev()
            .find_map(|message| match message {
                SimpleQueryMessage::Row(row) => Some(row.try_get(0).ok().flatten().map(String::from)),
                _ => None,
            })
            .flatten())
    }

    /// Runs a query of planscope's own, in one round trip. Its columns must be of built-in types.
    pub fn query(&mut self, sql: &str, params: &[(&(dyn ToSql + Sync), Type)]) -> Result<Vec<Row>> {
        self.call(|client| client.query_typed(sql, params))
    }

    /// Has the server parse one statement, and nothing more. It refuses a second one.
    ///
    /// This also makes the driver look up the result's types, which it cannot do while rows are arriving.
    pub fn parse(&mut self, sql: &str, types: &[Type]) -> Result<postgres::Statement> {
        self.call(|client| client.prepare_typed(sql, types))
    }

    /// After a failure to parse, settles more of `types` if the server could not infer them, as in `$1 IS NULL`.
    pub fn settle_types(&self, failure: &Error, types: &mut [Type], values: &[Value]) -> bool {
        let vague = [SqlState::INDETERMINATE_DATATYPE, SqlState::AMBIGUOUS_PARAMETER, SqlState::AMBIGUOUS_FUNCTION];
        if !self.last_code.as_ref().is_some_and(|code| vague.contains(code)) {
            return false;
        }
        let message = failure.to_string();
        let named = message.split_once('$').and_then(|(_, rest)| {
            rest.split(|c: char| !c.is_ascii_digit()).next()?.parse::<usize>().ok()?.checked_sub(1)
        });
        let before = types.to_vec();
        for (at, slot) in types.iter_mut().enumerate() {
            let natural = values.get(at).and_then(natural_type);
            match named {
                Some(named) if named == at => *slot = natural.unwrap_or(Type::TEXT),
                None => *slot = natural.unwrap_or(slot.clone()),
                Some(_) => {}
            }
        }
        types != before
    }

    /// Runs a statement and hands over each row. Gives the server's row count.
    pub fn stream(
        &mut self,
        parsed: &Parsed,
        mut each: impl FnMut(&Row) -> Result<(), postgres::Error>,
    ) -> Result<u64> {
        let params = parsed.values.iter().map(AsText).zip(parsed.types.iter().cloned());
        self.call(|client| {
            let mut rows = client.query_typed_raw(parsed.sql, params)?;
            while let Some(row) = rows.next()? {
                each(&row)?;
            }
            Ok(rows.rows_affected().unwrap_or(0))
        })
    }

    /// Runs a statement and fetches every row, keeping none.
    pub fn fetch(&mut self, parsed: &Parsed) -> Result<Fetched> {
        let mut digest = Digest::default();
        let count = self.stream(parsed, |row| values::add_row(&mut digest, row))?;
        let elapsed = self.sent.elapsed();
        let mut result = digest.finish();
        result.rows = result.rows.max(count);
        Ok(Fetched { elapsed, result })
    }

    /// The details of the log lines that the server has sent since the last call.
    pub fn take_log(&mut self) -> Vec<String> {
        self.notices.try_iter().filter_map(|notice| notice.detail().map(String::from)).collect()
    }

    /// What a failure of the driver means to a user.
    pub fn explain(&mut self, error: &postgres::Error) -> Error {
        self.last_code = error.code().cloned();
        if self.interrupt.is_triggered() {
            return Error::Interrupted;
        }
        let Some(failure) = error.as_db_error() else {
            let cause = error.source().map_or_else(|| error.to_string(), |source| format!("{error}: {source}"));
            let lost = error.is_closed() || self.client.is_closed() || cause.starts_with("error communicating");
            return if lost { Error::Disconnected(cause) } else { Error::Statement(cause) };
        };
        let message = failure.message();
        if matches!(failure.parsed_severity(), Some(Severity::Fatal | Severity::Panic)) {
            return Error::Disconnected(message.into());
        }
        // Someone else's cancel has the same code as a timeout, and the wording depends on the server's language.
        match (failure.code(), self.timeout, failure.hint()) {
            (&SqlState::QUERY_CANCELED, Some(limit), _) if self.sent.elapsed() >= limit / 2 => Error::Timeout(limit),
            (&SqlState::LOCK_NOT_AVAILABLE, ..) => {
                Error::Statement(format!("{message}. Another session holds a lock: try again when it has finished"))
            }
            // The driver keeps one named statement, with which it looks up users' types.
            (&SqlState::DUPLICATE_PSTATEMENT | &SqlState::INVALID_SQL_STATEMENT_NAME, ..) => Error::Statement(format!(
                "{message}. If a connection pooler is in between, turn on its prepared statements or connect directly"
            )),
            (_, _, Some(hint)) => Error::Statement(format!("{message}. {}", hint.trim_end_matches('.'))),
            _ => Error::Statement(message.into()),
        }
    }
}
