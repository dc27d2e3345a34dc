//! `planscope.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer};

use super::Rules;
use crate::{Error, Result, files};

/// The configuration that is read unless another is named.
pub const CONFIG_FILE: &str = "planscope.toml";

/// What a gate checks, against what, and how strictly.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// A database file or URL.
    pub db: Option<String>,
    pub platform: Option<String>,
    /// SQL files and folders that build a scratch database, in place of `db`.
    #[serde(deserialize_with = "one_or_many")]
    pub setup: Vec<PathBuf>,
    pub workload: Option<PathBuf>,
    pub baseline: Option<PathBuf>,
    /// False judges by estimated plans, and executes nothing.
    pub analyze: Option<bool>,
    /// The engine's settings.
    pub set: BTreeMap<String, toml::Value>,
    pub rules: Rules,
    /// Rules for single queries, by id.
    pub queries: BTreeMap<String, Rules>,
}

impl Config {
    /// Reads `path`, or else the working folder's `planscope.toml` if there is one.
    pub fn find(path: Option<&Path>) -> Result<Self> {
        let nearby = Some(Path::new(CONFIG_FILE)).filter(|path| path.exists());
        path.or(nearby).map_or_else(|| Ok(Self::default()), Self::load)
    }

    /// Reads `path`. The file's paths count from its own folder.
    pub fn load(path: &Path) -> Result<Self> {
        let text = files::read_text(path)?;
        let mut config: Self = toml::from_str(&text).map_err(|error| Error::file(path, describe(&error, &text)))?;
        let folder = path.parent().unwrap_or(Path::new(""));
        config.baseline = Some(config.baseline().to_owned());
        for path in config.setup.iter_mut().chain(&mut config.workload).chain(&mut config.baseline) {
            files::refuse_location(path)?;
            *path = folder.join(&path);
        }
        config.db =
            config.db.map(|db| if folder.join(&db).exists() { folder.join(db).display().to_string() } else { db });
        Ok(config)
    }

    /// This configuration, with the database, paths and mode that `given` has in place of its own.
    pub fn with(self, given: Self) -> Self {
        let (db, setup, platform) = match (given.db, given.setup) {
            (None, setup) if setup.is_empty() => (self.db, self.setup, self.platform),
            (None, setup) => (None, setup, self.platform),
            // The file's platform belongs to the database that the file names.
            (db, setup) => (db, setup, None),
        };
        Self {
            db,
            setup,
            platform: given.platform.or(platform),
            workload: given.workload.or(self.workload),
            baseline: given.baseline.or(self.baseline),
            analyze: given.analyze.or(self.analyze),
            ..self
        }
    }

    /// The folder of baselines.
    pub fn baseline(&self) -> &Path {
        self.baseline.as_deref().unwrap_or(Path::new("baselines"))
    }

    /// A query's own rules, over the general ones.
    pub fn rules_for(&self, id: &str) -> Rules {
        self.queries.get(id).cloned().unwrap_or_default().or(&self.rules)
    }

    pub(super) fn settings(&self) -> impl Iterator<Item = (String, String)> {
        self.set
            .iter()
            .map(|(key, value)| (key.clone(), value.as_str().map_or_else(|| value.to_string(), String::from)))
    }
}

/// Never quotes the line, which may hold a password.
fn describe(error: &toml::de::Error, text: &str) -> String {
    let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
    let line = before.matches('\n').count() + 1;
    let mut names = error.message().split('`').skip(1).step_by(2);
    match names.next() {
        Some(key) if error.message().starts_with("unknown field") => {
            format!("line {line}: {}", Error::unknown("key", key, names))
        }
        _ => format!("line {line}: {}. Mend it there", planscope_engines::without_secrets(error.message())),
    }
}

/// A list of strings, or one string for a list of one.
pub(super) fn one_or_many<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<T, D::Error> {
    let list = match toml::Value::deserialize(deserializer)? {
        one @ toml::Value::String(_) => toml::Value::Array(vec![one]),
        many => many,
    };
    T::deserialize(list).map_err(|error| serde::de::Error::custom(error.message()))
}
