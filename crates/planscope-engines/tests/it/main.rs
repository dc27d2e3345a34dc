//! Sessions with real engines.

mod duckdb;
mod postgres;
mod sqlite;

use planscope_core::Statement;
use planscope_engines::{Effect, Read, Session};

fn statement(sql: &str, params: &[&str]) -> Statement {
    Statement { sql: sql.into(), params: params.iter().map(|param| param.parse().unwrap()).collect() }
}

fn effect(session: &mut dyn Session, sql: &str, params: &[&str]) -> Effect {
    session.inspect(&statement(sql, params)).unwrap_or_else(|error| panic!("{sql}: {error}")).effect
}

fn read(session: &mut dyn Session, sql: &str, params: &[&str]) -> Read {
    match effect(session, sql, params) {
        Effect::Read(read) => read,
        other => panic!("{sql}: {other:?}"),
    }
}
