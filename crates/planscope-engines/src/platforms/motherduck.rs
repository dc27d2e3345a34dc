//! MotherDuck, through DuckDB's library and the `motherduck` extension, which the user installs.

use crate::clients::adbc;
use crate::duckdb::DRIVER;
use crate::generic::{self, Description, Link, Literals, Plans, Reach, Sql};
use crate::{Connection, Options, Platform, Result, Target, Tested};

pub const PLATFORM: Platform =
    Platform { schemes: &["md"], ..generic::billed("motherduck", Tested::ConnectionOnly, &DESCRIPTION) };

const DESCRIPTION: Description = Description {
    reach: Reach::Adbc { driver: &DRIVER, connect, package: "duckdb" },
    literals: Literals { blob: ("unhex('", "')"), ..Literals::STANDARD },
    version: "SELECT ltrim(version(), 'v')",
    enter: |link| link.execute("BEGIN TRANSACTION READ ONLY"),
    leave: |link| link.control("ROLLBACK"),
    objection,
    plans: Plans::Measured {
        explain: |link, sql| plan(link, "EXPLAIN", sql),
        analyze: |link, sql| plan(link, "EXPLAIN ANALYZE", sql),
    },
    ..Description::STANDARD
};

fn connect(target: &Target, options: &Options) -> Result<Box<dyn Connection>> {
    let location = target.location();
    let path = location.split_once("://").map_or(location.to_owned(), |(_, database)| format!("md:{database}"));
    let driver = DRIVER.load(options.driver.as_deref())?;
    adbc::connect(driver, &[("path", &path), ("autoinstall_known_extensions", "false")])
}

/// MotherDuck's own functions manage the account, and DuckDB's that act do so in a read-only transaction too.
fn objection(link: &mut Link, sql: &Sql) -> Result<Option<String>> {
    let acting = link.text(
        "SELECT string_agg(DISTINCT function_name, ' ') FROM duckdb_functions() \
         WHERE starts_with(lower(function_name), 'md_') OR function_type = 'table' \
           AND regexp_matches(function_name, 'checkpoint|^(enable|disable|truncate)_|^query$|_execute|dbgen|dsdgen')",
    )?;
    Ok(link.calls(sql, &format!("nextval {acting}")))
}

/// The plan is in the second column.
fn plan(link: &mut Link, prefix: &str, sql: &Sql) -> Result<planscope_core::Plan> {
    let rows = link.rows(&sql.after(prefix))?;
    link.read(rows.last().and_then(|row| row.last()).map_or("", String::as_str))
}
