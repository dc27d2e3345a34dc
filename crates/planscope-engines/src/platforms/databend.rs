//! Databend: embedded in Python on a folder of files, or a server through its Python driver. It has no read-only mode.

use crate::generic::{self, Description, FileTable, Files, Format, Literals, Plans, Reach};
use crate::sql::{backslashed_string, backticked, dotted};
use crate::{Error, Platform, Result, Tested};

pub const PLATFORM: Platform = generic::platform("databend", Tested::Live, &DESCRIPTION);

const DESCRIPTION: Description = Description {
    reach: Reach::Python { package: "planscope[databend]" },
    files: Some(Files {
        attach,
        export: |table, folder| {
            format!("COPY INTO {} FROM {table} FILE_FORMAT = (TYPE = PARQUET)", local(&format!("{folder}/")))
        },
        on_servers: false,
    }),
    literals: Literals { blob: ("FROM_HEX('", "')"), ..Literals::BACKSLASHED },
    version: "SELECT split_part(split_part(version(), ' v', 2), '-', 1)",
    schema: "SELECT current_database()",
    // The embedded engine cannot be cancelled, so this is the timeout itself.
    start: |link| {
        let seconds = link.options.timeout.map_or(0.0, |limit| limit.as_secs_f64().ceil());
        link.execute(&format!("SET max_execute_time_in_seconds = {seconds}"))
    },
    // Its EXPLAIN runs scalar subqueries.
    objection: |link, sql| {
        let acting = "nextval fuse_amend fuse_vacuum2 fuse_vacuum_temporary_table fuse_vacuum_drop_aggregating_index \
                      fuse_vacuum_drop_inverted_index set_cache_capacity execute_background_job sync_crash_me async_crash_me";
        Ok(link.calls(sql, acting))
    },
    plans: Plans::EXPLAIN_ANALYZE,
    describe: |link, schema, name| {
        let table = dotted(schema.into_iter().chain([name]), backticked);
        let Some(mut relation) = link.relation(schema, name, &format!("DESCRIBE {table}"))? else { return Ok(None) };
        relation.rows = link.text(&format!("SELECT to_string(count(*)) FROM {table}"))?.parse().ok();
        Ok(Some(relation))
    },
    ..Description::STANDARD
};

fn local(path: &str) -> String {
    backslashed_string(&format!("fs://{path}"))
}

/// The rows are copied into the session's own storage: a view of files has no statistics, and no name in a plan.
fn attach(FileTable { name, path, format, columns }: &FileTable) -> Result<Vec<String>> {
    let (table, source, pattern) = (backticked(name), local(path), format!("'.*[.]{}'", format.extension()));
    match (format, columns) {
        (Format::Parquet, _) => Ok(vec![format!(
            "CREATE TABLE {table} AS SELECT * FROM {source} (FILE_FORMAT => 'parquet', PATTERN => {pattern})"
        )]),
        (Format::Csv, Some(columns)) => Ok(vec![
            format!("CREATE TABLE {table} ({columns})"),
            format!("COPY INTO {table} FROM {source} PATTERN = {pattern} FILE_FORMAT = (TYPE = CSV SKIP_HEADER = 1)"),
        ]),
        (Format::Csv, None) => Err(Error::Open(format!(
            "Databend cannot tell the types in {path}. Put a CREATE TABLE {name} in a schema.sql beside it"
        ))),
    }
}
