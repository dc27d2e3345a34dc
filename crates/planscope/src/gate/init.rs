//! A project's first `planscope.toml`.

use std::path::{Path, PathBuf};

use super::{CONFIG_FILE, Config};
use crate::{Error, Result, Target, files};

const RULES: &str = r#"
# Engine settings for the session.
[set]

[rules]
max_work_increase = "30%"
# max_pages = 10000           # a ceiling on the pages that one query touches
# max_work = 1000000          # a ceiling on its work
# max_scan_rows = 10000       # no full scan of a table with more rows
# fail_on_plan_change = true  # fail even where the work stays the same

# A query's own rules override those above.
# [queries."orders/recent"]
# require_index = "orders_created"
"#;

/// Writes `planscope.toml` in the working folder, with the database and paths of `config` and the usual rules.
///
/// Says whether the file names a database. One that needs a password is left out.
pub fn init(config: Config) -> Result<bool> {
    let path = Path::new(CONFIG_FILE);
    if path.exists() {
        return Err(Error::file(path, "it already exists. Edit it, or remove it first"));
    }
    let quoted = |path: &Path| toml::Value::from(path.to_string_lossy().as_ref());
    let baseline = quoted(config.baseline());
    let Config { db, mut setup, platform, workload, .. } = config;
    if db.is_none() && setup.is_empty() {
        setup.extend(["migrations", "seed.sql"].into_iter().map(PathBuf::from).filter(|path| path.exists()));
    }
    let holds_no_password = |db: &String| Target::parse(db, None).is_ok_and(|target| target.to_string() == *db);
    let database = match (db.filter(holds_no_password), setup.as_slice()) {
        (Some(db), _) => Some(format!("db = {}", toml::Value::from(db))),
        (None, []) => None,
        (None, setup) => Some(format!("setup = {}", toml::Value::Array(setup.iter().map(|it| quoted(it)).collect()))),
    };
    let unnamed = "# Name the database here or, if it needs a password, in PLANSCOPE_DB.\n# db = \"app.db\"";
    let mut lines = vec![database.clone().unwrap_or(unnamed.into())];
    lines.extend(platform.map(|platform| format!("platform = {}", toml::Value::from(platform))));
    lines.push(format!("workload = {}", quoted(&workload.unwrap_or("queries".into()))));
    lines.push(format!("baseline = {baseline}"));
    files::write_atomically(path, |out| write!(out, "{}\n{RULES}", lines.join("\n")))?;
    Ok(database.is_some())
}
