//! Reads files as people save them, and writes files whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use planscope_core::read;
use walkdir::WalkDir;

use crate::error::InFile;
use crate::{Error, Result};

/// A run of 200,000 plans takes about half of this.
const MAX_FILE_BYTES: u64 = 4 << 30;

/// The text of a file, or of standard input for `-`.
pub fn read_text(path: &Path) -> Result<String> {
    let too_large = || Error::file(path, format!("it is over the limit of {} GiB. Split it", MAX_FILE_BYTES >> 30));
    let unreadable = |error: io::Error| Error::file(path, format!("{error}. Check the path"));
    let (source, size): (Box<dyn Read>, _) = if path == Path::new("-") {
        (Box::new(io::stdin()), 0)
    } else {
        let file = File::open(path).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        (Box::new(file), size)
    };
    if size > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    if source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)? as u64 > MAX_FILE_BYTES {
        return Err(too_large());
    }
    Ok(read::decode(&bytes).into_owned())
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

/// Writes a file under another name and then renames it, so that nobody ever sees half of it.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let attempt = || {
        let existing = fs::metadata(path).ok();
        // A device or a pipe must not be replaced, and a link keeps pointing at the file.
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return write(&mut File::create(path)?);
        }
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        if let Some(existing) = existing {
            file.as_file().set_permissions(existing.permissions())?;
        }
        let mut buffered = BufWriter::with_capacity(1 << 16, file.as_file_mut());
        write(&mut buffered)?;
        buffered.into_inner()?.sync_data()?;
        file.persist(&path).map(drop).map_err(|failed| failed.error)
    };
    attempt()
        .map_err(|error| Error::file(path, format!("it could not be written: {error}. Check the disk and the path")))
}

/// Refuses an output that would replace a database or a query, as swapped arguments would.
pub fn ensure_replaceable(path: &Path) -> Result<()> {
    let is_database = || planscope_engines::Target::parse(&path.to_string_lossy(), None).is_ok();
    let holds_something = fs::metadata(path).is_ok_and(|found| found.is_file() && found.len() > 0);
    if path.is_dir() {
        Err(Error::file(path, "it is a folder. Name a file to write"))
    } else if holds_something && (has_extension(path, "sql") || is_database()) {
        Err(Error::file(path, "it is a database or SQL, and the output would replace it. Name another file"))
    } else {
        Ok(())
    }
}
