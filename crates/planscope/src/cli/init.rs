use std::path::{Path, PathBuf};

use super::gate::SourceArgs;
use super::{Status, terminal};
use crate::gate::CONFIG_FILE;
use crate::{Error, Result, Target, files};

/// Write a planscope.toml for `accept` and `check`
#[derive(clap::Args)]
#[command(after_help = "Examples:
  planscope init --setup migrations --setup seed.sql --workload queries
  planscope init --db postgresql://localhost/shop_test --workload queries")]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// The engine of the scratch database: sqlite or duckdb [default: sqlite]
    #[arg(long, value_name = "NAME")]
    platform: Option<String>,
}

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

impl Args {
    pub fn run(self) -> Result<Status> {
        let path = Path::new(CONFIG_FILE);
        if path.exists() {
            return Err(Error::file(path, "it already exists. Edit it, or remove it first"));
        }
        let SourceArgs { db, mut setup, workload, baseline } = self.source;
        if db.is_none() && setup.is_empty() {
            setup.extend(["migrations", "seed.sql"].into_iter().map(PathBuf::from).filter(|path| path.exists()));
        }
        let quoted = |path: &Path| toml::Value::from(path.to_string_lossy().as_ref());
        let holds_no_password = |db: &&String| Target::parse(db, None).is_ok_and(|target| target.to_string() == **db);
        let mut lines = vec![match (db.as_ref().filter(holds_no_password), setup.as_slice()) {
            (Some(db), _) => format!("db = {}", toml::Value::from(db.as_str())),
            (None, []) => {
                "# Name the database here or, if it needs a password, in PLANSCOPE_DB.\n# db = \"app.db\"".into()
            }
            (None, setup) => format!("setup = {}", toml::Value::Array(setup.iter().map(|path| quoted(path)).collect())),
        }];
        let named = !lines[0].starts_with('#');
        lines.extend(self.platform.map(|platform| format!("platform = {}", toml::Value::from(platform))));
        lines.push(format!("workload = {}", quoted(&workload.unwrap_or("queries".into()))));
        lines.push(format!("baseline = {}", quoted(&baseline.unwrap_or("baselines".into()))));
        files::write_atomically(path, |out| write!(out, "{}\n{RULES}", lines.join("\n")))?;
        let first = if named { "" } else { "name the database there or in PLANSCOPE_DB, then " };
        terminal::note(format_args!(
            "Wrote {CONFIG_FILE}. Next, {first}run `planscope accept` and commit the baselines."
        ));
        Ok(Status::Fine)
    }
}
