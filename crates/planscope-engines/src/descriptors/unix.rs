//! Keeps planscope from releasing the file locks of another SQLite or DuckDB in this process, such as Python's.
//!
//! POSIX locks belong to the process, so closing any descriptor of a database drops the application's locks on it too.
//! Another process can then write at the same time, or delete the log and so lose the application's later commits.
//! So a descriptor of a file that is open elsewhere in the process is kept, and serves the next reader.

use std::collections::{HashMap, HashSet};
use std::ffi::{CStr, OsStr, c_char, c_int};
use std::fs::{self, File, Metadata};
use std::io::{self, Seek};
use std::mem::{ManuallyDrop, transmute};
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::ptr;
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};

use rusqlite::ffi;

type Open = unsafe extern "C" fn(*const c_char, c_int, c_int) -> c_int;
type Close = unsafe extern "C" fn(c_int) -> c_int;
type SystemCall = unsafe extern "C" fn();

/// `O_ACCMODE`, of which `O_RDONLY` sets no bit.
const ACCESS_BITS: c_int = 3;

/// A file's device and inode.
type Identity = (u64, u64);

#[derive(Default)]
struct Descriptors {
    /// Those that our SQLite holds, and whether each only reads.
    in_use: HashMap<RawFd, bool>,
    /// Those for reading that are done with, and cannot be closed yet.
    kept: Vec<(Identity, File)>,
}

/// How our SQLite opened files before [`share_process`].
static SQLITE_OPEN: OnceLock<Open> = OnceLock::new();

/// Says that this process may hold connections of its own, by another SQLite or DuckDB. Call it before any database is opened.
pub fn share_process() {
    // SAFETY: these are the types by which SQLite's Unix VFS calls its `open` and `close`.
    SQLITE_OPEN.get_or_init(|| unsafe {
        let vfs = ffi::sqlite3_vfs_find(ptr::null());
        let (get, set) = (*vfs).xGetSystemCall.zip((*vfs).xSetSystemCall).expect("the Unix VFS");
        let original = get(vfs, c"open".as_ptr()).expect("SQLite's open");
        set(vfs, c"open".as_ptr(), Some(transmute::<Open, SystemCall>(open)));
        set(vfs, c"close".as_ptr(), Some(transmute::<Close, SystemCall>(close)));
        transmute::<SystemCall, Open>(original)
    });
}

/// Whether anything but our SQLite has the file open in this process. Its locks and ours would be one and the same.
pub fn is_open_elsewhere(path: &Path) -> bool {
    SQLITE_OPEN.get().is_some()
        && fs::metadata(path).is_ok_and(|file| {
            let ours = descriptors();
            ours.files_in_use(|descriptor| !ours.in_use.contains_key(&descriptor)).contains(&identity(&file))
        })
}

/// Lets `read` have the file from its start.
pub fn reading<T>(path: &Path, read: impl FnOnce(&File) -> io::Result<T>) -> io::Result<T> {
    let kept = descriptors().take_kept(path);
    let file = kept.map_or_else(|| File::open(path), Ok)?;
    let outcome = read(&file);
    descriptors().release(file, true);
    outcome
}

fn descriptors() -> MutexGuard<'static, Descriptors> {
    static OURS: LazyLock<Mutex<Descriptors>> = LazyLock::new(Mutex::default);
    OURS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn identity(file: &Metadata) -> Identity {
    (file.dev(), file.ino())
}

impl Descriptors {
    fn take_kept(&mut self, path: &Path) -> Option<File> {
        let wanted = identity(&fs::metadata(path).ok()?);
        let (_, mut file) = self.kept.swap_remove(self.kept.iter().position(|(kept, _)| *kept == wanted)?);
        _ = file.rewind();
        Some(file)
    }

    /// Closes `file`, and those that were kept, unless the process has the same file open otherwise.
    fn release(&mut self, file: File, only_reads: bool) {
        match file.metadata() {
            Ok(found) if only_reads && found.is_file() => self.kept.push((identity(&found), file)),
            _ => drop(file),
        }
        if !self.kept.is_empty() {
            let in_use = self.files_in_use(|_| true);
            self.kept.retain(|(kept, _)| in_use.contains(kept));
        }
    }

    /// The files behind those of the process's descriptors that `count`, and are not merely kept.
    fn files_in_use(&self, counts: impl Fn(RawFd) -> bool) -> HashSet<Identity> {
        let listed = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
        let all = listed.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        let is_kept = |descriptor| self.kept.iter().any(|(_, file)| file.as_raw_fd() == descriptor);
        // SAFETY: it is never closed here, and asking about one that was closed meanwhile only fails.
        let look = |descriptor| ManuallyDrop::new(unsafe { File::from_raw_fd(descriptor) }).metadata().ok();
        all.filter(|&it| counts(it) && !is_kept(it)).filter_map(look).map(|file| identity(&file)).collect()
    }
}

unsafe extern "C" fn open(path: *const c_char, flags: c_int, mode: c_int) -> c_int {
    let (mut ours, only_reads) = (descriptors(), flags & ACCESS_BITS == 0);
    // SAFETY: SQLite passes a C string, and what its own `open` takes.
    let descriptor = unsafe {
        let name = Path::new(OsStr::from_bytes(CStr::from_ptr(path).to_bytes()));
        let kept = if only_reads { ours.take_kept(name) } else { None };
        kept.map_or_else(|| SQLITE_OPEN.wait()(path, flags, mode), File::into_raw_fd)
    };
    if descriptor >= 0 {
        ours.in_use.insert(descriptor, only_reads);
    }
    descriptor
}

unsafe extern "C" fn close(descriptor: c_int) -> c_int {
    let mut ours = descriptors();
    let only_reads = ours.in_use.remove(&descriptor).unwrap_or(false);
    // SAFETY: SQLite gives up a descriptor that it owned.
    ours.release(unsafe { File::from_raw_fd(descriptor) }, only_reads);
    0
}
