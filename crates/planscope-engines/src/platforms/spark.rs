//! Spark SQL: a local session on a folder of files, or a Spark Connect server. It has no ANALYZE and no read-only mode.

use crate::generic::{self, Description, FileTable, Files, Format, Link, Literals, Plans, Reach, Sql};
use crate::sql::{self, Kind, backslashed_string, backticked, dotted};
use crate::{Platform, Result, Tested};

pub const PLATFORM: Platform = Platform { schemes: &["sc"], ..generic::platform("spark", Tested::Live, &DESCRIPTION) };

const DESCRIPTION: Description = Description {
    reach: Reach::Python { package: "pyspark[connect]" },
    files: Some(Files {
        attach,
        export: |table, folder| {
            format!(
                "INSERT OVERWRITE DIRECTORY {} USING parquet TABLE {table}",
                backslashed_string(&format!("file:{folder}"))
            )
        },
        on_servers: true,
    }),
    literals: Literals::BACKSLASHED,
    version: "SELECT split(version(), ' ')[0]",
    set: |link, key, value| match key {
        "schema" => link.execute(&format!("USE {}", dotted(value.split('.'), backticked))),
        // SET takes the rest of the line as it is, or a value in backticks.
        _ => link.execute(&format!("SET {key} = {}", backticked(value))),
    },
    schema: "SELECT current_database()",
    // Or plans would cut their lists after 25 items.
    start: |link| link.execute("SET spark.sql.debug.maxToStringFields = 100000"),
    objection,
    plans: Plans::Estimated(|link, sql| link.plan("EXPLAIN FORMATTED", sql)),
    describe: |link, schema, name| {
        let table = dotted(schema.into_iter().chain([name]), backticked);
        link.relation(schema, name, &format!("DESCRIBE TABLE {table}"))
    },
    ..Description::STANDARD
};

fn attach(FileTable { name, path, format, columns }: &FileTable) -> Result<Vec<String>> {
    let options = match (format, columns) {
        (Format::Parquet, _) => "",
        (Format::Csv, Some(_)) => r#", header true, escape '"'"#,
        (Format::Csv, None) => r#", header true, escape '"', inferSchema true"#,
    };
    let columns = columns.as_ref().map(|columns| format!("({})", columns.replace('"', "`"))).unwrap_or_default();
    let (name, format, path) = (backticked(name), format.extension(), backslashed_string(&format!("file:{path}")));
    Ok(vec![format!("CREATE TEMPORARY VIEW {name} {columns} USING {format} OPTIONS (path {path}{options})")])
}

fn objection(link: &mut Link, sql: &Sql) -> Result<Option<String>> {
    let code = sql::code(link.platform, &sql.text);
    let is_text = |token: &sql::Token| matches!(token.kind, Kind::String | Kind::QuotedName);
    let runs_script = code.windows(2).any(|pair| pair[0].is_any("USING") && is_text(&pair[1]));
    let script = runs_script.then(|| "its USING runs a program".to_owned());
    Ok(script.or_else(|| link.calls(sql, "reflect try_reflect java_method")))
}
