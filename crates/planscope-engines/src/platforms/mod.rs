//! The described platforms: what to say to each engine.

pub mod athena;
pub mod bigquery;
pub mod clickhouse;
pub mod databend;
pub mod databricks;
pub mod datafusion;
pub mod doris;
pub mod firebolt;
pub mod motherduck;
pub mod mysql;
pub mod redshift;
pub mod sail;
pub mod singlestore;
pub mod snowflake;
pub mod spark;
pub mod trino;
pub mod tsql;
