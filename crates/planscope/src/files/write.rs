//! Writes files whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use super::{has_extension, refuse_location};
use crate::{Error, Result};

/// Writes a file that gets its name only once it is whole.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    refuse_location(path)?;
    let attempt = || {
        let existing = fs::metadata(path).ok();
        // A device or a pipe must not be replaced, and a link keeps pointing at the file.
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return write(&mut File::create(path)?);
        }
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        let fill = |file: &File| {
            existing.map_or(Ok(()), |existing| file.set_permissions(existing.permissions()))?;
            let mut buffered = BufWriter::with_capacity(1 << 16, file);
            write(&mut buffered)?;
            buffered.into_inner()?.sync_data()
        };
        #[cfg(target_os = "linux")]
        if let Some(file) = super::unnamed::create_in(folder) {
            return fill(&file).and_then(|()| super::unnamed::name(&file, &path));
        }
        let file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        fill(file.as_file())?;
        file.persist(&path).map(drop).map_err(|failed| failed.error)
    };
    attempt().map_err(|error| unwritable(path, &error))
}

fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::file(path, format!("it cannot be written: {error}. Check the disk and the path"))
}

/// Refuses an output that cannot be written, or that would replace a database or a query, as swapped arguments would.
pub fn ensure_writable(path: &Path) -> Result<()> {
    refuse_location(path)?;
    // Any other CSV file can be a table.
    let is_report = || {
        let mut start = [0; 9];
        File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && &start == b"query_id,"
    };
    let is_database = || planscope_engines::Target::parse(&path.to_string_lossy(), None).is_ok() && !is_report();
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => Err(Error::file(path, "it is a folder. Name a file to write")),
        Ok(found) if !found.is_file() => Ok(()),
        Ok(found) if found.len() > 0 && (has_extension(path, "sql") || is_database()) => {
            Err(Error::file(path, "it is a database or SQL, and the output would replace it. Name another file"))
        }
        _ => ensure_room_in(path),
    }
}

/// Writes a byte to a file without a name, in `path` or the nearest folder above it that exists.
pub fn ensure_room_in(path: &Path) -> Result<()> {
    let attempt = || {
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let nearest = path.ancestors().skip(usize::from(path.is_file())).find(|above| above.exists());
        tempfile::tempfile_in(nearest.unwrap_or(&path))?.write_all(b"\n")
    };
    attempt().map_err(|error| unwritable(path, &error))
}
