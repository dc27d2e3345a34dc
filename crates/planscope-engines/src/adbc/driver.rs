//! Finds and loads a driver's library.

use std::collections::BTreeMap;
use std::env;
use std::path::{self, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use adbc_core::options::{AdbcVersion, OptionDatabase};
use adbc_core::{Driver as _, LOAD_FLAG_DEFAULT};
use adbc_driver_manager::{ManagedDatabase, ManagedDriver};

use crate::{Error, Result};

/// How one driver is found.
pub struct DriverSpec {
    /// The stem of its manifest and of its library: `duckdb` for `duckdb.toml` and `libduckdb.so`.
    pub name: &'static str,
    pub entry_point: &'static str,
    /// The environment variable that names its library.
    pub variable: &'static str,
    /// The one step that installs it.
    pub install: &'static str,
}

pub struct Driver {
    inner: ManagedDriver,
    /// The library's path, or where it was found.
    pub origin: String,
}

/// Libraries inside Python packages, by their drivers' names. They load only in a Python process.
static OFFERED: Mutex<BTreeMap<String, PathBuf>> = Mutex::new(BTreeMap::new());

/// Names the library of a driver, for this process to use where the user names none.
pub fn offer_driver(name: String, library: PathBuf) {
    OFFERED.lock().unwrap_or_else(PoisonError::into_inner).insert(name, library);
}

impl DriverSpec {
    /// The library that `named` or the variable names; else an offered one, or that of a manifest, the system or the conda prefix.
    pub fn load(&self, named: Option<&Path>) -> Result<Driver> {
        let from_variable = env::var_os(self.variable).filter(|path| !path.is_empty()).map(PathBuf::from);
        let offered = || OFFERED.lock().unwrap_or_else(PoisonError::into_inner).get(self.name).cloned();
        if let Some(path) = named.map(Path::to_owned).or(from_variable).or_else(offered) {
            return self.load_file(&path).map_err(|cause| {
                let (path, name, variable) = (path.display(), self.name, self.variable);
                Error::Open(format!(
                    "cannot load {path} as {name}'s library: {cause}. Name the right file with --driver or {variable}"
                ))
            });
        }
        let conda = env::var_os("CONDA_PREFIX").map(PathBuf::from);
        let manifests = conda.iter().map(|prefix| prefix.join("etc/adbc/drivers")).collect();
        if let Ok(inner) = self.search(self.name.as_ref(), manifests) {
            return Ok(Driver { inner, origin: "an ADBC manifest or the library path".into() });
        }
        let file = format!("{}{}{}", env::consts::DLL_PREFIX, self.name, env::consts::DLL_SUFFIX);
        let folder = if cfg!(windows) { "Library/bin" } else { "lib" };
        conda.and_then(|prefix| self.load_file(&prefix.join(folder).join(&file)).ok()).ok_or_else(|| {
            let (install, variable) = (self.install, self.variable);
            Error::Open(format!("{file} was not found. {install}, or name a copy with --driver or {variable}"))
        })
    }

    fn load_file(&self, path: &Path) -> Result<Driver, String> {
        // The loader would look for a bare name on the library path, and not in the current folder.
        let path = path::absolute(path).map_err(|error| error.to_string())?;
        Ok(Driver { inner: self.search(&path, Vec::new())?, origin: path.display().to_string() })
    }

    fn search(&self, name: &Path, manifests: Vec<PathBuf>) -> Result<ManagedDriver, String> {
        let entry_point = Some(self.entry_point.as_bytes());
        ManagedDriver::load_from_name(name, entry_point, AdbcVersion::V110, LOAD_FLAG_DEFAULT, Some(manifests))
            .map_err(|error| error.message)
    }
}

impl Driver {
    /// Opens a database with the driver's own options. An error is in the driver's words.
    pub fn open(&mut self, options: &[(&str, &str)]) -> Result<ManagedDatabase, String> {
        let options = options.iter().map(|&(key, value)| (OptionDatabase::from(key), value.into()));
        self.inner.new_database_with_opts(options).map_err(|error| error.message)
    }
}
