//! The built-in SQLite, on files that an application made.

mod fidelity;
mod files;
mod guard;
mod names;
mod sandbox;
mod work;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use planscope_core::{Plan, Statement};
use planscope_engines::sandbox::{CreateIndex, Needs, Sandbox};
use planscope_engines::{Effect, Options, Read, Session, Target};
use rusqlite::Connection;
use tempfile::TempDir;

const SHOP: &str = "
    CREATE TABLE customers (id INTEGER PRIMARY KEY, email TEXT, tier INT);
    CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INT, day INT, note TEXT);
    CREATE INDEX orders_customer ON orders (customer_id);
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
    INSERT INTO orders SELECT i, i % 500, i % 365, 'note ' || i FROM n;
    INSERT INTO customers SELECT id, 'user' || id, id % 3 FROM orders WHERE id <= 500;";

/// A folder with a database in it.
struct App(TempDir);

impl App {
    fn new(script: &str) -> Self {
        let app = Self(tempfile::tempdir().unwrap());
        app.connect().execute_batch(&format!("PRAGMA synchronous = off; {script}")).unwrap();
        app
    }

    /// The name has what a URI would misread.
    fn path(&self) -> PathBuf {
        self.0.path().join("my app%20#1.db")
    }

    /// As the application would.
    fn connect(&self) -> Connection {
        Connection::open(self.path()).unwrap()
    }

    fn open_with(&self, options: &Options) -> planscope_engines::Result<Box<dyn Session>> {
        Target::parse(self.path().to_str().unwrap(), None)?.open(options)
    }

    fn open(&self) -> Box<dyn Session> {
        self.open_with(&Options::default()).unwrap()
    }

    fn sandbox(&self, measure: bool) -> Box<dyn Sandbox> {
        self.open().sandbox(Needs { measure, build: false }).unwrap()
    }

    fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let paths = fs::read_dir(self.0.path()).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
    }
}

fn effect(session: &mut dyn Session, sql: &str) -> Effect {
    crate::effect(session, sql, &[])
}

fn read(session: &mut dyn Session, sql: &str) -> Read {
    crate::read(session, sql, &[])
}

fn plan(session: &mut dyn Session, sql: &str) -> Plan {
    session.plan(&Statement::new(sql)).unwrap_or_else(|error| panic!("{sql}: {error}"))
}

fn rows(session: &mut dyn Session, sql: &str) -> u64 {
    let read = read(session, sql);
    session.fetch(&read).unwrap().result.rows
}

/// Pages and VM steps.
fn work(session: &mut dyn Session, sql: &str) -> (u64, u64) {
    let read = read(session, sql);
    let counters = session.measure(&read).unwrap().counters;
    (counters.pages.unwrap(), counters.rows.unwrap())
}

fn index(ddl: &str) -> CreateIndex {
    CreateIndex::parse("sqlite", ddl).unwrap()
}
