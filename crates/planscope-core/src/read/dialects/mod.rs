//! One module for each way that engines print a plan.

mod bigquery;
mod clickhouse;
mod databend;
pub(super) mod datafusion;
mod doris;
mod duckdb;
mod firebolt;
mod mysql;
mod postgresql;
mod redshift;
mod singlestore;
mod snowflake;
mod spark;
pub mod sqlite;
mod sqlserver;
mod synapse;
mod trino;

use super::{ReadError, Source};
use crate::Plan;

/// A family of engines that print plans alike.
pub struct Dialect {
    /// The platforms that speak it.
    pub names: &'static [&'static str],
    /// A quick look at whether the source is in this dialect.
    pub(super) recognises: fn(&Source) -> bool,
    /// Every plan in the source; none if it is in another dialect after all.
    pub(super) read: fn(&Source) -> Result<Vec<Plan>, ReadError>,
}

/// The first that recognises a source reads it, so a dialect stands before the one that it derives from.
pub const DIALECTS: &[Dialect] = &[
    redshift::DIALECT,
    postgresql::DIALECT,
    sqlite::DIALECT,
    duckdb::DIALECT,
    datafusion::DIALECT,
    spark::DIALECT,
    trino::DIALECT,
    clickhouse::DIALECT,
    mysql::DIALECT,
    sqlserver::DIALECT,
    synapse::DIALECT,
    snowflake::DIALECT,
    bigquery::DIALECT,
    databend::DIALECT,
    doris::DIALECT,
    singlestore::DIALECT,
    firebolt::DIALECT,
];

impl Dialect {
    pub fn named(name: &str) -> Result<&'static Self, ReadError> {
        let speaks = |dialect: &&Self| dialect.names.iter().any(|known| known.eq_ignore_ascii_case(name));
        DIALECTS.iter().find(speaks).ok_or_else(|| ReadError::UnknownPlatform {
            name: name.to_owned(),
            known: DIALECTS.iter().flat_map(|dialect| dialect.names).copied().collect::<Vec<_>>().join(", "),
        })
    }
}
