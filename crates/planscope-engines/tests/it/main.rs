//! Sessions with real engines.

mod duckdb;
mod postgres;
mod sqlite;
