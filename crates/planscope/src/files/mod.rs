//! Finds, reads and writes the user's files.

mod read;
#[cfg(target_os = "linux")]
mod unnamed;
mod write;

use std::path::{Path, PathBuf};

pub use read::{MAX_RUN_BYTES, read_text, read_workload};
use walkdir::WalkDir;
pub use write::{ensure_room_in, ensure_writable, write_atomically};

use crate::error::InFile;
use crate::{Error, Result};

/// Refuses a database's URL or `key=value` string in the place of a path, where its password would become a name.
pub fn refuse_location(path: &Path) -> Result<()> {
    let text = path.to_string_lossy();
    if (text.contains("://") || text.contains("password=")) && !path.exists() {
        return Err(Error::file(path, "it names a database, where a file or folder is wanted. See --help"));
    }
    Ok(())
}

/// The files below `folder`, hidden ones aside, with numbers in their names in numeric order.
pub fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(visible) {
        let entry = entry.in_file(folder)?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    files.sort_by(|a, b| alphanumeric_sort::compare_os_str(a, b));
    Ok(files)
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// A file's path below `root` without its extension, or its own name if it is `root`.
pub fn id_of(file: &Path, root: &Path) -> String {
    let below = file.strip_prefix(root).ok().filter(|below| !below.as_os_str().is_empty());
    let path = below.unwrap_or_else(|| Path::new(file.file_name().unwrap_or_default())).with_extension("");
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// The id of the item at `index` among the `count` in one file.
pub fn numbered(id: &str, index: usize, count: usize) -> String {
    if count == 1 { id.to_owned() } else { format!("{id}.{}", index + 1) }
}
