//! Where a benchmark goes: the database that a user names, or the cache folder.

use std::path::{self, Path, PathBuf};

use planscope_engines::{Platform, Target};

use crate::error::InFile;
use crate::{Error, Result};

/// Names the folder that benchmarks are kept in.
pub const CACHE_VARIABLE: &str = "PLANSCOPE_CACHE_DIR";

/// Where a benchmark's database is kept.
#[derive(Clone)]
pub enum Place {
    /// In the user's cache folder, or in `folder`.
    Cache { platform: &'static Platform, folder: Option<PathBuf> },
    /// In a file that planscope makes, or in a schema of its own on a server.
    Database(Target),
}

impl Place {
    /// The place that `--db` and `--platform` name. With neither, it is SQLite in the cache folder.
    pub fn named(db: Option<&str>, platform: Option<&str>) -> Result<Self> {
        let Some(db) = db else {
            return Ok(Self::Cache { platform: Platform::named(platform.unwrap_or("sqlite"))?, folder: None });
        };
        // A file that is yet to be made has no header to be told by. `host=…` is PostgreSQL's other way to name a server.
        let is_server = db.contains("://") || db.contains('=') || db.starts_with("md:");
        let is_new_file = !is_server && !Path::new(db).exists();
        let by_name = is_new_file.then(|| if db.ends_with(".duckdb") { "duckdb" } else { "sqlite" });
        Ok(Self::Database(Target::parse(db, platform.or(by_name))?))
    }

    /// The engine that will hold the data.
    pub fn platform(&self) -> &'static Platform {
        match self {
            Self::Cache { platform, .. } => platform,
            Self::Database(target) => target.platform,
        }
    }
}

/// The absolute path of `below` in `folder`, or else in the user's cache folder.
pub fn in_cache(folder: Option<&Path>, below: &str) -> Result<PathBuf> {
    let named = || std::env::var_os(CACHE_VARIABLE).filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let folder = folder.map(Path::to_owned).or_else(named).or_else(|| Some(dirs::cache_dir()?.join("planscope")));
    let folder = folder.ok_or_else(|| Error::usage(format!("there is no cache folder. Set {CACHE_VARIABLE}")))?;
    path::absolute(folder.join(below)).in_file(&folder)
}
