//! DuckDB, loaded at run time through ADBC.

mod borrowed;
pub mod catalog;
mod describe;
pub mod functions;
mod inspect;
mod instance;
mod sandbox;
mod text;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use planscope_core::plan::Actual;
use planscope_core::run::{Relation, ResultSummary};
use planscope_core::{Plan, Statement, read};

use crate::adbc::{Connection, DriverSpec};
use crate::sandbox::{Needs, Sandbox};
use crate::{
    Effect, Error, Fetched, Inspection, Options, Permission, Platform, Read, Readiness, Result, Rows, Session, sql,
};
use catalog::Catalog;
use inspect::{Examined, Finding};
use instance::{IN_MEMORY, Instance};
use text::Text;

pub const PLATFORM: Platform = Platform {
    name: "duckdb",
    schemes: &["duckdb"],
    tested: crate::Tested::Live,
    billed: false,
    description: &borrowed::DESCRIPTION,
    open: |target, options| Ok(Box::new(DuckDb::open(target.path(), options)?)),
    readiness: |_, options| match DuckDb::open(Path::new(IN_MEMORY), options) {
        Ok(session) => Readiness::Ready(format!("DuckDB {} from {}", session.version, session.library)),
        Err(error) => Readiness::Needs(error.to_string()),
    },
};

pub const DRIVER: DriverSpec = DriverSpec {
    name: "duckdb",
    entry_point: "duckdb_adbc_init",
    variable: "PLANSCOPE_DUCKDB_LIBRARY",
    install: "Install it with `conda install -c conda-forge libduckdb`",
};

pub const VERSION: &str = "SELECT ltrim(version(), 'v')";

/// The settings that steer the planner. Threads and memory follow the machine and do not move measured work, so they
/// are recorded only when they were set.
const PLANNER_SETTINGS: &str = "approximate_join_order_threshold asof_loop_join_threshold default_collation \
    default_null_order default_order delim_join_as_cte disabled_optimizers dynamic_or_filter_threshold \
    enable_optimizer index_scan_max_count index_scan_percentage late_materialization_max_rows merge_join_threshold \
    nested_loop_join_threshold perfect_ht_threshold pivot_filter_threshold prefer_range_joins \
    preserve_insertion_order scalar_subquery_error_on_multiple_rows search_path";

struct DuckDb {
    // Before the instance, so that it is closed first.
    connection: Connection,
    _instance: Arc<Instance>,
    library: String,
    version: String,
    file: PathBuf,
    options: Options,
    /// Read when first needed, and again after this session changes something.
    catalog: Option<Catalog>,
}

impl DuckDb {
    fn open(path: &Path, options: &Options) -> Result<Self> {
        let driver = DRIVER.load(options.driver.as_deref())?;
        let library = driver.origin.clone();
        let instance = Instance::shared(driver, path, options)?;
        let mut connection = Connection::new(&instance.database, options)?;
        for (key, value) in &options.settings {
            connection.control(&format!("SET {} = {}", sql::quoted(key), sql::string(value))).map_err(|error| {
                Error::Open(format!("DuckDB refused --set {key}: {error}\nduckdb_settings() lists its settings"))
            })?;
        }
        connection.control("SET SESSION explain_output = 'all'")?;
        let version = single_text(&mut connection, VERSION)?;
        let (file, options) = (path.to_owned(), options.clone());
        Ok(Self { connection, _instance: instance, library, version, file, options, catalog: None })
    }

    fn with_catalog(&mut self) -> Result<(&mut Connection, &Catalog)> {
        let catalog = match self.catalog.take() {
            Some(catalog) => catalog,
            None => Catalog::of(self.connection.texts(catalog::ENTRIES)?),
        };
        Ok((&mut self.connection, self.catalog.insert(catalog)))
    }

    fn examine(&mut self, statement: &Statement) -> Result<Examined> {
        let text = Text::of(statement)?;
        let (connection, catalog) = self.with_catalog()?;
        inspect::examine(connection, catalog, &text)
    }

    /// Row counters repeat only on one thread: with more, a join's run-time filters reach its scans at varying times.
    fn on_one_thread<T>(&mut self, work: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        let threads = single_text(&mut self.connection, "SELECT current_setting('threads')::VARCHAR")?;
        self.connection.control("SET threads = 1")?;
        let result = work(&mut self.connection);
        self.connection.control(&format!("SET threads = {threads}"))?;
        result
    }

    fn before_change(&mut self, needed: Permission) -> Result<()> {
        self.catalog = None;
        self.options.permission.require(needed)
    }
}

impl Session for DuckDb {
    fn platform(&self) -> &'static str {
        PLATFORM.name
    }

    fn engine_version(&self) -> &str {
        &self.version
    }

    fn inspect(&mut self, statement: &Statement) -> Result<Inspection> {
        let Examined { finding, relations, plan } = self.examine(statement)?;
        let effect = match finding {
            Finding::Read => Effect::Read(Read(statement.clone())),
            Finding::Unbound => Effect::Unbound,
            Finding::Write(reason) if plan.is_some() => Effect::Write { reason },
            Finding::Write(reason) | Finding::Utility(reason) => Effect::Utility { reason },
        };
        Ok(Inspection { effect, relations })
    }

    fn plan(&mut self, statement: &Statement) -> Result<Plan> {
        match self.examine(statement)? {
            Examined { plan: Some(json), finding, .. } => {
                Ok(Plan { generic: matches!(finding, Finding::Unbound), ..read::plan(&json, Some(PLATFORM.name))? })
            }
            Examined { finding: Finding::Write(reason) | Finding::Utility(reason), .. } => {
                Err(Error::Refused(format!("it has no plan: {reason}")))
            }
            _ => Err(Error::Statement(
                "DuckDB cannot plan it without knowing its placeholders' types. Give values, or cast them".into(),
            )),
        }
    }

    fn fetch(&mut self, read: &Read) -> Result<Fetched> {
        let sql = Text::of(read.statement())?.sql;
        let fetch = |connection: &mut Connection| read_only(connection, |connection| connection.fetch(&sql));
        let mut fetched = match fetch(&mut self.connection) {
            // A thread that fails interrupts the others, and one of those may be the first to report.
            Err(Error::Statement(message)) if message.contains("INTERRUPT Error") => {
                self.on_one_thread(fetch).and(Err(Error::Statement(message)))
            }
            outcome => outcome,
        }?;
        let (_, catalog) = self.with_catalog()?;
        fetched.result.digest.take_if(|_| !functions::repeats(catalog, &sql));
        Ok(fetched)
    }

    fn measure(&mut self, read: &Read) -> Result<Plan> {
        let explain = format!("EXPLAIN (ANALYZE, FORMAT json) {}", Text::of(read.statement())?.sql);
        let rows = self.on_one_thread(|connection| read_only(connection, |connection| connection.texts(&explain)))?;
        let json = rows.last().map_or("", |[_, json]| json);
        if has_no_profile(json) {
            return self.plan(read.statement()).map(as_if_measured);
        }
        Ok(read::plan(json, Some(PLATFORM.name))?)
    }

    fn write(&mut self, statement: &Statement) -> Result<Fetched> {
        self.before_change(Permission::Write)?;
        let sql = Text::of(statement)?.sql;
        inspect::ensure_single(&mut self.connection, &sql)?;
        let (started, mut rows) = (Instant::now(), 0);
        self.connection.query(&sql, |batch| {
            // Without RETURNING, the one row is the number of rows changed.
            let count = batch.column_by_name("Count").and_then(|count| count.as_primitive_opt::<Int64Type>());
            rows += count.map_or(batch.num_rows() as u64, |count| count.iter().flatten().map(i64::unsigned_abs).sum());
        })?;
        Ok(Fetched { elapsed: started.elapsed(), result: ResultSummary { rows, digest: None } })
    }

    fn script(&mut self, sql: &str) -> Result<()> {
        self.before_change(Permission::Own)?;
        self.connection.execute(sql)
    }

    fn sandbox(self: Box<Self>, _needs: Needs) -> Result<Box<dyn Sandbox>> {
        Ok(Box::new(sandbox::Replica::of(&self.file, &self.options)?))
    }

    fn load(&mut self, table: &str, rows: &Rows) -> Result<()> {
        self.before_change(Permission::Own)?;
        self.connection.ingest(table, rows)
    }

    fn settings(&mut self) -> Result<BTreeMap<String, String>> {
        let all = self.connection.texts("SELECT name, value FROM duckdb_settings()")?;
        let was_set = |name: &str| self.options.settings.iter().any(|(key, _)| key.eq_ignore_ascii_case(name));
        let matters = |name: &str| sql::is_among(PLANNER_SETTINGS, name) || was_set(name);
        let kept = all.into_iter().filter(|[name, value]| matters(name) && !crate::is_secret_setting(name, value));
        Ok(kept.map(|[name, value]| (name, value)).collect())
    }

    fn describe(&mut self, keys: &[String]) -> Result<Vec<Relation>> {
        describe::describe(&mut self.connection, keys)
    }
}

/// The 99 TPC-DS queries in order, if DuckDB's tpcds extension is installed. Nothing is downloaded.
pub fn tpcds_queries(options: &Options) -> Result<Vec<String>> {
    let mut session = DuckDb::open(Path::new(IN_MEMORY), options)?;
    session.connection.execute("LOAD tpcds")?;
    let queries = session.connection.texts("SELECT query FROM tpcds_queries() ORDER BY query_nr")?;
    queries.iter().map(|[query]| sql::single(PLATFORM.name, query).map(String::from)).collect()
}

/// There is no profile of a query that the planner answered from statistics, as it does a bare count(*).
fn has_no_profile(json: &str) -> bool {
    json.split_whitespace().eq(["{", "\"result\":", "\"error\"", "}"])
}

fn as_if_measured(mut plan: Plan) -> Plan {
    plan.root.for_each_mut(|node| {
        node.actual = Some(Actual { rows: node.estimate.rows.unwrap_or(1.0), ..Actual::default() });
    });
    plan
}

/// Runs `work` in a transaction that DuckDB refuses to write in, even where the file is open for writing.
fn read_only<T>(connection: &mut Connection, work: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
    connection.control("BEGIN TRANSACTION READ ONLY")?;
    let result = work(connection);
    let ended = connection.control("ROLLBACK");
    result.and_then(|value| ended.map(|()| value))
}

fn single_text(connection: &mut Connection, sql: &str) -> Result<String> {
    Ok(connection.texts(sql)?.pop().map(|[text]| text).unwrap_or_default())
}
