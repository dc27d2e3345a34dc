//! Finds the engines that `scripts/test` provides. Without one, a test says what it left out; in CI it fails.

#[cfg(unix)]
mod server;

use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use postgres::{Client, NoTls};
#[cfg(unix)]
pub use server::OwnServer;

/// The value of the variable that names an engine.
pub fn engine(variable: &str) -> Option<String> {
    let value = std::env::var(variable).ok().filter(|value| !value.is_empty());
    if value.is_none() {
        let required = ["CI", "PLANSCOPE_TEST_REQUIRE_ENGINES"].iter().any(|name| std::env::var_os(name).is_some());
        assert!(!required, "{variable} is not set; scripts/test sets it");
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        // Straight to the stream, because the test harness hides what `eprintln!` writes.
        _ = writeln!(std::io::stderr(), "left out {test}: {variable} is not set (scripts/test sets it)");
    }
    value
}

/// The DuckDB library under test.
pub fn duckdb() -> Option<PathBuf> {
    engine("PLANSCOPE_DUCKDB_LIBRARY").map(PathBuf::from)
}

/// An empty PostgreSQL database, which is dropped with this value.
pub struct Postgres {
    pub url: String,
    pub client: Client,
    server: String,
    name: String,
}

impl Postgres {
    /// On the newest server.
    pub fn new() -> Option<Self> {
        Self::on("PLANSCOPE_TEST_POSTGRES")
    }

    /// On the server whose URL is in `variable`.
    pub fn on(variable: &str) -> Option<Self> {
        static CREATED: AtomicUsize = AtomicUsize::new(0);
        let server = engine(variable)?;
        let name = format!("test_{}_{}", std::process::id(), CREATED.fetch_add(1, Ordering::Relaxed));
        connect(&server).batch_execute(&format!("CREATE DATABASE {name}")).expect("a scratch database");
        let url = format!("{}/{name}", server.rsplit_once('/').expect("a URL that ends in a database").0);
        Some(Self { client: connect(&url), url, server, name })
    }

    pub fn execute(&mut self, sql: &str) {
        self.client.batch_execute(sql).unwrap_or_else(|error| panic!("{sql}: {error:?}"));
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        let name = &self.name;
        let mut admin = connect(&self.server);
        // PostgreSQL 12 has no DROP DATABASE … WITH (FORCE).
        _ = admin.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = $1", &[name]);
        _ = admin.batch_execute(&format!("DROP DATABASE {name}"));
    }
}

fn connect(url: &str) -> Client {
    Client::connect(url, NoTls).expect("the test server")
}
