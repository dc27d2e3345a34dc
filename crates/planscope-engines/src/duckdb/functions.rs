//! Which of DuckDB's functions change something, and which give other rows each time.

use super::catalog::{Catalog, Reach};
use crate::sql::is_among;

/// Volatile functions that change nothing.
const HARMLESS_FUNCTIONS: &str = "random uuid uuidv4 uuidv7 gen_random_uuid error stats vector_type sleep_ms currval \
                                  current_query current_query_id current_connection_id current_transaction_id";

/// Table functions that only read, by how their names begin. DuckDB marks none, so any other is taken to act.
const READING_SOURCES: &str = "seq_scan read_ parquet_ sniff_csv glob duckdb_ pragma_ range generate_series repeat \
                               unnest json_each json_tree query summary test_ icu_ pg_timezone_names which_secret \
                               sql_ st_read tpch_ tpcds_ iceberg_scan delta_scan sqlite_scan";

/// Names, besides the volatile functions, that make the same data give other rows.
const UNREPEATABLE: &str = "now today current_date current_time current_timestamp localtime localtimestamp \
                            current_localtime current_localtimestamp get_current_time get_current_timestamp \
                            transaction_timestamp txid_current ago tablesample";

pub fn acts(catalog: &Catalog, function: &str) -> bool {
    catalog.volatile_functions.contains(function) && !is_among(HARMLESS_FUNCTIONS, function)
        || catalog.table_functions.contains(function)
            && !READING_SOURCES.split(' ').any(|start| function.starts_with(start))
}

pub fn calls(function: &str) -> String {
    format!("it calls {function}(), which may change something")
}

/// What `query()` and `query_table()` run is in a string.
pub fn is_doubtful(catalog: &Catalog, function: &str) -> bool {
    acts(catalog, function) || matches!(function, "query" | "query_table")
}

/// Whether the same data would give the same rows again.
pub fn repeats(catalog: &Catalog, sql: &str) -> bool {
    let Reach { names, calls } = catalog.reach(sql);
    let samples = names.contains("using") && names.contains("sample");
    !samples
        && !UNREPEATABLE.split(' ').any(|name| names.contains(name))
        && !calls.iter().any(|name| catalog.volatile_functions.contains(name))
}
