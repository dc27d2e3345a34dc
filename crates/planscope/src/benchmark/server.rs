//! A benchmark in a schema of its own on a PostgreSQL server.

use planscope_engines::{self as engines, Session, Target};
use planscope_tpc::{Table, tpch};

use super::load::{self, MARKER};
use super::{Benchmark, Kept};
use crate::error::rejected;
use crate::{Progress, Result};

/// Loads the schema if it is missing. That is one transaction, so nobody ever sees half of it.
pub fn keep(
    benchmark: Benchmark,
    target: &Target,
    connection: &engines::Options,
    progress: &mut dyn FnMut(Progress),
) -> Result<Kept> {
    let (finished, tables) = (benchmark.slug(), benchmark.tables());
    let (schema, unvacuumed) = (format!("planscope_{finished}"), format!("{finished}, not yet vacuumed"));
    let (marker, mut looker) = (format!("{schema}.{MARKER}"), load::open_to_look(target, connection)?);
    let mut holds = |what: &str| load::is_marked(&mut *looker, &marker, what);
    let mut is_new = false;
    if !holds(&finished)? {
        progress(Progress::new("creating", &schema, 0, 1));
        let mut session = target.open(&load::own(connection))?;
        // This waits for another run that is loading the same schema, and then fails.
        match begin_schema(&mut *session, &schema) {
            Ok(()) => {
                load::fill(&mut *session, &tables, progress)?;
                load::mark(&mut *session, &unvacuumed)?;
                session.script("COMMIT")?;
                is_new = true;
            }
            Err(_) if holds(&unvacuumed)? || holds(&finished)? => {}
            Err(error) => return Err(error),
        }
        // VACUUM, which no transaction may hold, gives back the spare pages of COPY and fills the visibility map. It
        // counts the rows rightly only if it reads every page.
        progress(Progress::new("vacuuming", &schema, 0, 1));
        let names = qualified(&schema, tables.iter().map(|table| table.definition.name));
        session.script(&format!("VACUUM (DISABLE_PAGE_SKIPPING) {names}"))?;
        session.script(&format!("UPDATE {marker} SET holds = '{finished}'"))?;
    }
    let connection = within(&schema, connection);
    Ok(Kept { benchmark, target: target.clone(), connection, schema: Some(schema), is_new })
}

/// Does `job` in a second schema, with copies of the tables that maintenance changes and with `extra`, and then drops it.
pub fn with_copy<T>(
    kept: &Kept,
    schema: &str,
    extra: &[Table],
    job: impl FnOnce(&Target, &engines::Options) -> Result<T>,
) -> Result<T> {
    let copy = format!("{schema}_maintenance");
    let names = extra.iter().map(|table| table.definition.name).chain(tpch::REFRESHED_TABLES).chain([MARKER]);
    // Without CASCADE, so that it fails rather than take anything of the user's with it.
    let remove = format!("DROP TABLE IF EXISTS {}; DROP SCHEMA {copy}", qualified(&copy, names));

    let mut session = kept.target.open(&load::own(&kept.connection))?;
    // Two runs take turns. The lock ends with this connection, so a copy found under it was left by a run that died.
    session.script(&format!("SELECT pg_advisory_lock(hashtext('{copy}'))"))?;
    let mut looker = load::open_to_look(&kept.target, &kept.connection)?;
    if load::is_marked(&mut *looker, &format!("{copy}.{MARKER}"), &kept.benchmark.slug())? {
        session.script(&remove)?;
    }
    begin_schema(&mut *session, &copy)?;
    for table in tpch::REFRESHED_TABLES {
        session.script(&format!(
            "CREATE TABLE {table} (LIKE {schema}.{table} INCLUDING ALL) WITH (autovacuum_enabled = false);
             INSERT INTO {table} SELECT * FROM {schema}.{table};
             ANALYZE {table}"
        ))?;
    }
    load::fill(&mut *session, extra, &mut |_| {})?;
    load::mark(&mut *session, &kept.benchmark.slug())?;
    session.script("COMMIT")?;

    let outcome = job(&kept.target, &within(&copy, &kept.connection));
    load::tidy_up(&kept.target, &kept.connection, &remove);
    outcome
}

/// Begins a transaction in which bare names lead to a new schema.
fn begin_schema(session: &mut dyn Session, schema: &str) -> Result<()> {
    let advice =
        "planscope loads only a schema that it creates itself: use another database, or a role that may create schemas";
    let begun = session.script(&format!("BEGIN; CREATE SCHEMA {schema}; SET LOCAL search_path = {schema}"));
    begun.map_err(|error| rejected(error, |cause| format!("cannot create the schema {schema}: {cause}. {advice}")))
}

fn within(schema: &str, connection: &engines::Options) -> engines::Options {
    let mut connection = connection.clone();
    connection.settings.retain(|(key, _)| !key.eq_ignore_ascii_case("search_path"));
    connection.settings.push(("search_path".into(), schema.into()));
    connection
}

fn qualified<'a>(schema: &str, tables: impl Iterator<Item = &'a str>) -> String {
    tables.map(|table| format!("{schema}.{table}")).collect::<Vec<_>>().join(", ")
}
