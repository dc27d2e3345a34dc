//! A folder for a database that is being built or changed. If its process is killed, a later run removes it.

use std::fs::{self, File};
use std::io;
use std::path::{self, Path, PathBuf};

use tempfile::TempDir;

use crate::{Error, Result};

const PREFIX: &str = ".planscope-scratch-";
/// Its owner holds a lock on this file, which the system releases however the owner ends.
const LOCK: &str = ".in-use";

pub struct Scratch {
    /// Where the database goes. It has the name of the kept one, since DuckDB's plans print that.
    pub file: PathBuf,
    _lock: File,
    _folder: TempDir,
}

impl Scratch {
    /// On the same disk as `kept`, so that a rename can put the file there.
    pub fn beside(kept: &Path) -> Result<Self> {
        let attempt = || {
            let parent = folder_of(kept)?;
            fs::create_dir_all(&parent)?;
            let folder = TempDir::with_prefix_in(PREFIX, parent)?;
            // Locked before it has its name, so that no sweep finds it free.
            let unnamed = folder.path().join(".locking");
            let lock = File::create(&unnamed)?;
            lock.lock()?;
            fs::rename(unnamed, folder.path().join(LOCK))?;
            let file = folder.path().join(kept.file_name().unwrap_or_default());
            io::Result::Ok(Self { file, _lock: lock, _folder: folder })
        };
        attempt().map_err(|error| Error::file(kept, format!("cannot write beside it: {error}. Choose another place")))
    }

    /// Removes the scratch folders whose owners are gone.
    pub fn sweep_beside(kept: &Path) {
        for entry in folder_of(kept).and_then(fs::read_dir).into_iter().flatten().flatten() {
            let is_free = || File::open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok());
            if entry.file_name().to_string_lossy().starts_with(PREFIX) && is_free() {
                _ = fs::remove_dir_all(entry.path());
            }
        }
    }
}

fn folder_of(file: &Path) -> io::Result<PathBuf> {
    let mut path = path::absolute(file)?;
    path.pop();
    Ok(path)
}
