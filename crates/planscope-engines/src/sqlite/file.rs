//! Opens a database file so that it stays as it is and nothing appears beside it.
//!
//! A reader of a WAL database creates the `-wal` and `-shm` files if they are missing, and a read-only one cannot remove
//! them. A missing `-shm` means that no process shares the database, so it is then read without locks, and watched.
//! So is a database that another SQLite in this process has open.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::vfs;
use crate::Permission;
use crate::descriptors::is_open_elsewhere;

/// How a database that is read without locks looked when it was opened.
#[derive(PartialEq)]
pub struct Unlocked {
    path: String,
    /// The size and age of the database, its log and its shared memory.
    files: [Option<(u64, Option<SystemTime>)>; 3],
}

impl Unlocked {
    fn of(path: &str) -> Self {
        let look = |suffix| fs::metadata(format!("{path}{suffix}")).ok().map(|file| (file.len(), file.modified().ok()));
        Self { path: path.to_owned(), files: ["", "-wal", "-shm"].map(look) }
    }

    /// Whether another process has used the database since, so that what was read may be torn or old.
    pub fn is_stale(&self) -> bool {
        *self != Self::of(&self.path)
    }
}

/// Whether another SQLite in this process has the database's log open, or is writing to it. A writer would break its locks.
pub fn is_locked_elsewhere(path: &Path) -> bool {
    let beside = |suffix| {
        let mut name = path.canonicalize().ok()?.into_os_string();
        name.push(suffix);
        fs::metadata(name).ok()
    };
    is_open_elsewhere(path) && ["-shm", "-journal"].into_iter().filter_map(beside).any(|file| file.len() > 0)
}

/// Opens the file with SQLite's locks, even if that leaves files beside it.
pub fn open_locked(path: &Path, permission: Permission) -> rusqlite::Result<Connection> {
    let access = match permission {
        _ if path == Path::new(":memory:") => return open_in_memory(),
        Permission::ReadOnly => OpenFlags::SQLITE_OPEN_READ_ONLY,
        Permission::Write => OpenFlags::SQLITE_OPEN_READ_WRITE,
        Permission::Own => OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE,
    };
    // The dot keeps a name that begins with `file:` from being taken for a URI.
    connect(&Path::new(".").join(path), access, true)
}

pub fn open_in_memory() -> rusqlite::Result<Connection> {
    connect(Path::new(":memory:"), OpenFlags::SQLITE_OPEN_READ_WRITE, true)
}

/// A database in the temporary folder, whose file has no name.
pub fn open_temporary() -> rusqlite::Result<Connection> {
    connect(Path::new(""), OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE, true)
}

pub fn open(path: &Path, permission: Permission) -> rusqlite::Result<(Connection, Option<Unlocked>)> {
    let connection = open_locked(path, permission)?;
    let (is_wal, is_shared) = (vfs::header_says_wal(&connection), is_open_elsewhere(path));
    let may_not_lock = permission == Permission::ReadOnly && (is_wal || is_shared);
    let Some(seen) = connection.path().filter(|_| may_not_lock).map(Unlocked::of) else {
        return Ok((connection, None));
    };
    let uri = format!("file:{}", utf8_percent_encode(&seen.path, NON_ALPHANUMERIC));
    let access = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let unlocked = match seen.files {
        [_, Some(_), Some(_)] if !is_shared => return Ok((connection, None)),
        [_, None, _] if is_wal => connect(Path::new(&format!("{uri}?immutable=1")), access, true)?,
        _ => {
            // In exclusive mode the log's index is kept in memory.
            let unlocked = connect(Path::new(&uri), access, false)?;
            unlocked.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
            unlocked.pragma_update(None, "locking_mode", "exclusive")?;
            unlocked
        }
    };
    Ok((unlocked, Some(seen)))
}

fn connect(path: &Path, access: OpenFlags, locks: bool) -> rusqlite::Result<Connection> {
    Connection::open_with_flags_and_vfs(path, access | OpenFlags::SQLITE_OPEN_NO_MUTEX, vfs::name(locks))
}
