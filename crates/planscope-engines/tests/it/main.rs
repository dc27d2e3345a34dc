//! Sessions with real engines.

mod duckdb;
