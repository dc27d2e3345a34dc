//! Apache DataFusion on a folder of files, compiled in or from its Python package.

use planscope_core::Plan;
use planscope_core::run::Relation;

use crate::generic::{self, Description, FileTable, Files, Format, Link, Plans, Reach, Sql};
use crate::sql::{quoted, string};
use crate::{Platform, Result, Tested};

pub const PLATFORM: Platform = generic::platform("datafusion", Tested::Live, &DESCRIPTION);

const DESCRIPTION: Description = Description {
    #[cfg(feature = "datafusion")]
    reach: Reach::BuiltIn { through: "its own library", connect: crate::clients::datafusion::connect },
    #[cfg(not(feature = "datafusion"))]
    reach: Reach::Python { package: "datafusion" },
    files: Some(Files {
        attach,
        export: |table, folder| {
            format!("COPY {table} TO {} STORED AS PARQUET", string(&format!("{folder}/data_0.parquet")))
        },
        on_servers: false,
    }),
    version: "SELECT rtrim(split_part(version(), ' ', 3), ',')",
    set: |link, key, value| {
        let prefix = if key.starts_with("datafusion.") { "" } else { "datafusion." };
        link.execute(&format!("SET {prefix}{key} = {}", string(value)))
    },
    plans: Plans::Measured { explain: |link, sql| link.plan(EXPLAIN, sql), analyze },
    settings: "SELECT name, value FROM information_schema.df_settings WHERE name LIKE 'datafusion.optimizer.%'",
    describe,
    ..Description::STANDARD
};

/// The one format with the logical plan, which alone names tables.
const EXPLAIN: &str = "EXPLAIN FORMAT indent";

fn attach(FileTable { name, path, format, columns }: &FileTable) -> Result<Vec<String>> {
    let columns = columns.as_ref().map(|columns| format!("({columns})")).unwrap_or_default();
    let options = if *format == Format::Csv { "OPTIONS ('format.has_header' 'true')" } else { "" };
    let (name, format, path) = (quoted(name), format.extension(), string(path));
    Ok(vec![format!("CREATE EXTERNAL TABLE {name} {columns} STORED AS {format} LOCATION {path} {options}")])
}

fn analyze(link: &mut Link, sql: &Sql) -> Result<Plan> {
    let mut rows = link.rows(&sql.after(EXPLAIN))?;
    rows.retain(|row| row.first().is_some_and(|stage| stage == "logical_plan"));
    rows.extend(link.rows(&sql.after("EXPLAIN ANALYZE"))?);
    link.read(&rows.concat().join("\n"))
}

fn describe(link: &mut Link, schema: Option<&str>, name: &str) -> Result<Option<Relation>> {
    let Some(relation) = link.relation(schema, name, &format!("DESCRIBE {}", quoted(name)))? else { return Ok(None) };
    let rows = link.text(&format!("SELECT CAST(count(*) AS VARCHAR) FROM {}", quoted(name)))?.parse().ok();
    Ok(Some(Relation { rows, ..relation }))
}
