//! MotherDuck, through DuckDB's library and the `motherduck` extension, which the user installs.

use crate::clients::adbc;
use crate::duckdb::catalog::{Catalog, ENTRIES};
use crate::duckdb::functions::{calls, is_doubtful};
use crate::duckdb::{DRIVER, VERSION};
use crate::generic::{self, Description, Link, Literals, Plans, Reach, Sql};
use crate::location::split_scheme;
use crate::{Connection, Options, Platform, Result, Target, Tested};

pub const PLATFORM: Platform =
    Platform { schemes: &["md"], ..generic::billed("motherduck", Tested::ConnectionOnly, &DESCRIPTION) };

const DESCRIPTION: Description = Description {
    reach: Reach::Adbc { driver: &DRIVER, connect, package: "duckdb" },
    literals: Literals { blob: ("unhex('", "')"), ..Literals::STANDARD },
    version: VERSION,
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
    let path = split_scheme(location).map_or(location.to_owned(), |(_, database)| format!("md:{database}"));
    let driver = DRIVER.load(options.driver.as_deref())?;
    adbc::connect(driver, &[("path", &path), ("autoinstall_known_extensions", "false")])
}

/// MotherDuck's own functions manage the account, and DuckDB's that act do so in a read-only transaction too.
fn objection(link: &mut Link, sql: &Sql) -> Result<Option<String>> {
    let catalog = Catalog::of(link.texts(ENTRIES)?);
    let acts = |name: &&String| name.starts_with("md_") || is_doubtful(&catalog, name);
    Ok(catalog.reach(&sql.text).calls.iter().find(acts).map(|name| calls(name)))
}

/// The plan is in the second column.
fn plan(link: &mut Link, prefix: &str, sql: &Sql) -> Result<planscope_core::Plan> {
    let text = link.last_cell(&sql.after(prefix))?;
    link.read(&text)
}
