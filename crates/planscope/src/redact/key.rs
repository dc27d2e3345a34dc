//! The secret that stand-ins are made with.

use std::fs;
use std::io::Write;
use std::path::Path;

use crate::{Error, Result, files};

/// This user's key, which is made on first use and never leaves the machine.
pub fn own_key() -> Result<String> {
    let folder = dirs::config_dir();
    let folder =
        folder.ok_or_else(|| Error::usage("there is no home folder to keep a key in. Set PLANSCOPE_REDACT_KEY"))?;
    let path = folder.join("planscope").join("redact.key");
    if !path.exists() {
        // If another process made it meanwhile, its key is as good.
        create_key(&path).or_else(|error| if path.exists() { Ok(()) } else { Err(error) }).map_err(|error| {
            Error::file(&path, format!("it could not be written: {error}. Set PLANSCOPE_REDACT_KEY instead"))
        })?;
    }
    match files::read_text(&path)?.trim() {
        "" => Err(Error::file(&path, "it is empty. Delete it, and a new key is made")),
        key => Ok(key.to_owned()),
    }
}

/// The temporary file is readable by its owner alone, and stays so.
fn create_key(path: &Path) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    let random = || getrandom::u64().map_err(|error| std::io::Error::other(error.to_string()));
    writeln!(file, "{:016x}{:016x}", random()?, random()?)?;
    file.as_file().sync_data()?;
    file.persist_noclobber(path).map(drop).map_err(|failed| failed.error)
}
