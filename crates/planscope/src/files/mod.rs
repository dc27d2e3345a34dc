//! Reads files as people save them, and writes files whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use planscope_core::limits::MAX_PLAN_BYTES;
use planscope_core::{Run, read};
use walkdir::WalkDir;

use crate::error::InFile;
use crate::{Error, Result};

/// A run of 200,000 plans takes about half of this.
pub const MAX_RUN_BYTES: u64 = 16 << 30;

/// 20,000 queries of a kilobyte take a third of this, and their tokens about a hundred times their size.
const MAX_WORKLOAD_BYTES: u64 = 64 << 20;

/// Enough of a file to tell a run by.
const START_BYTES: u64 = 64 << 10;

/// The text of a file, or of standard input for `-`. Only a run may be larger than a plan.
pub fn read_text(path: &Path) -> Result<String> {
    read_within(path, |start| {
        let start = read::decode(start);
        if Run::is_run_file(&start) || Run::is_benchbox(&start) { MAX_RUN_BYTES } else { MAX_PLAN_BYTES as u64 }
    })
}

pub fn read_workload(path: &Path) -> Result<String> {
    read_within(path, |_| MAX_WORKLOAD_BYTES)
}

/// Reads no further than the limit that the file's start gives, and not at all where its size shows it to be over.
fn read_within(path: &Path, limit_for: impl Fn(&[u8]) -> u64) -> Result<String> {
    refuse_location(path)?;
    let unreadable = |error: io::Error| Error::file(path, format!("{error}. Check the path"));
    let (mut source, size): (Box<dyn Read>, _) = if path == Path::new("-") {
        (Box::new(io::stdin()), 0)
    } else {
        let file = File::open(path).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        (Box::new(file), size)
    };
    let mut bytes = Vec::with_capacity(size.min(START_BYTES) as usize + 1);
    if source.by_ref().take(START_BYTES).read_to_end(&mut bytes).map_err(unreadable)? as u64 == START_BYTES {
        let limit = limit_for(&bytes);
        if size <= limit {
            bytes.try_reserve_exact(size.saturating_sub(START_BYTES) as usize + 1).in_file(path)?;
            source.take(limit + 1 - START_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
        }
        if size.max(bytes.len() as u64) > limit {
            return Err(Error::file(path, format!("it is over the limit of {} MiB. Split it", limit >> 20)));
        }
    }
    // Plain UTF-8 stays where it is, and so takes its memory only once.
    Ok(match String::from_utf8(bytes) {
        Ok(text) if !text.starts_with('\u{feff}') => text,
        other => read::decode(&other.map_or_else(|error| error.into_bytes(), String::into_bytes)).into_owned(),
    })
}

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
        if let Some(file) = unnamed::create_in(folder) {
            return fill(&file).and_then(|()| unnamed::name(&file, &path));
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

/// Linux's files without a name, which not even a killed process leaves behind.
#[cfg(target_os = "linux")]
mod unnamed {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};
    use rustix::io::Errno;

    use super::{File, Path, fs, io};

    /// None where the file system has no such files, or there is no /proc to name them through.
    pub fn create_in(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?;
        Path::new("/proc/self/fd").exists().then(|| file.into())
    }

    /// A link cannot replace a file, so it takes a rename too. The name in between is always the same, and whoever
    /// finds it taken finishes that write first: it was whole, and its writer was killed or is about to do the same.
    pub fn name(file: &File, path: &Path) -> io::Result<()> {
        let open = format!("/proc/self/fd/{}", file.as_raw_fd());
        let link = |name: &Path| rustix::fs::linkat(CWD, &open, CWD, name, AtFlags::SYMLINK_FOLLOW);
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(path.file_name());
        let between = path.with_file_name(format!(".planscope-{hash:016x}"));
        if link(path).is_ok() {
            return Ok(());
        }
        loop {
            let linked = link(&between);
            if linked != Err(Errno::EXIST) {
                linked?;
            }
            match fs::rename(&between, path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ if linked.is_ok() => return Ok(()),
                _ => {}
            }
        }
    }
}
