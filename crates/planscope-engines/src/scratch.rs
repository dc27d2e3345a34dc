//! A private folder for a database that is being built or changed. If its process is killed, a later run removes it.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::Duration;

use tempfile::TempDir;

const PREFIX: &str = ".planscope-scratch-";
/// Its owner holds a lock on this file, which the system releases however the owner ends.
const LOCK: &str = ".in-use";
/// Far longer than a living owner takes between making its folder and locking it.
const TIME_TO_LOCK: Duration = Duration::from_secs(60);

/// Removed when it is dropped.
pub struct ScratchFolder {
    _lock: File,
    folder: TempDir,
}

impl ScratchFolder {
    /// In the system's temporary folder, which is swept first.
    pub fn temporary() -> io::Result<Self> {
        let parent = std::env::temp_dir();
        Self::sweep(&parent);
        Self::inside(&parent)
    }

    pub fn inside(parent: &Path) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(PREFIX).tempdir_in(parent)?;
        // Locked before it has its name, so that no sweep finds it free.
        let unnamed = folder.path().join(".locking");
        let lock = File::create(&unnamed)?;
        lock.lock()?;
        fs::rename(unnamed, folder.path().join(LOCK))?;
        Ok(Self { _lock: lock, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Removes the scratch folders in `parent` whose owners are gone.
    pub fn sweep(parent: &Path) {
        for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
            let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
            let is_abandoned = || match File::open(entry.path().join(LOCK)) {
                Ok(lock) => lock.try_lock().is_ok(),
                Err(error) => error.kind() == io::ErrorKind::NotFound && age().is_some_and(|age| age > TIME_TO_LOCK),
            };
            if entry.file_name().to_string_lossy().starts_with(PREFIX) && is_abandoned() {
                _ = fs::remove_dir_all(entry.path());
            }
        }
    }
}
