//! One open DuckDB database, which the sessions on its file share.

use std::fs::File;
use std::io;
use std::path::{self, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use adbc_driver_manager::ManagedDatabase;

use crate::adbc::Driver;
use crate::descriptors::{is_open_elsewhere, reading};
use crate::{Error, Options, Permission, Result, ScratchFolder};

pub const IN_MEMORY: &str = ":memory:";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Read,
    Write,
    /// The application has the file open in this process, and would lose its lock if DuckDB opened and closed it again.
    ReadCopy,
}

pub struct Instance {
    pub database: ManagedDatabase,
    path: PathBuf,
    library: String,
    access: Access,
    settings: Vec<(String, String)>,
    /// Left to itself, DuckDB spills into a folder beside the database.
    _spill: ScratchFolder,
}

/// File locks belong to the process, so DuckDB cannot tell that it has a file open twice. We must.
static OPEN: Mutex<Vec<Weak<Instance>>> = Mutex::new(Vec::new());

impl Instance {
    pub fn shared(driver: Driver, path: &Path, options: &Options) -> Result<Arc<Self>> {
        if path == Path::new(IN_MEMORY) {
            return Self::open(driver, path.to_owned(), Access::Write, options).map(Arc::new);
        }
        let shown = path.display();
        // An absolute path is never taken for a remote one, such as `md:name`.
        let path = match path.canonicalize() {
            Err(_) if options.permission == Permission::Own => to_be_created(path),
            found => found,
        };
        let path = path.map_err(|error| Error::Open(format!("cannot open {shown}: {error}. Name a DuckDB file")))?;
        let writable = options.permission > Permission::ReadOnly;

        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        open.retain(|instance| instance.strong_count() > 0);
        let mut is_ours = false;
        for other in open.iter().filter_map(Weak::upgrade).filter(|other| other.path == path) {
            is_ours |= other.access != Access::ReadCopy;
            // Most settings hold for a whole instance, so readers that differ in them each get their own.
            let suits = other.access == Access::Write || !writable && other.settings == options.settings;
            if suits && other.library == driver.origin {
                return Ok(other);
            }
            if writable || other.access == Access::Write {
                let cause = "DuckDB allows one writer or many readers";
                return Err(Error::Open(format!("{shown} is open already, and {cause}. Close the other session")));
            }
        }
        let access = match (writable, !is_ours && is_open_elsewhere(&path)) {
            (false, false) => Access::Read,
            (false, true) => Access::ReadCopy,
            (true, false) => Access::Write,
            (true, true) => {
                let cause = "this process has another connection to it, and DuckDB allows one writer";
                return Err(Error::Open(format!("cannot write to {shown}: {cause}. Close that first")));
            }
        };
        let instance = Arc::new(Self::open(driver, path, access, options)?);
        open.push(Arc::downgrade(&instance));
        Ok(instance)
    }

    fn open(mut driver: Driver, path: PathBuf, access: Access, options: &Options) -> Result<Self> {
        let spill = scratch_folder()?;
        let file = if access == Access::ReadCopy { copy_into(&spill, &path)? } else { path.clone() };
        let database = driver.open(&[
            ("path", &file.to_string_lossy()),
            ("access_mode", if access == Access::Write { "read_write" } else { "read_only" }),
            ("temp_directory", &spill.path().to_string_lossy()),
            // Installing downloads, and loading httpfs or a scanner would let a view reach another host.
            ("autoinstall_known_extensions", "false"),
            ("autoload_known_extensions", "false"),
        ]);
        let database = database.map_err(|cause| {
            let step = if cause.contains("lock") {
                "Close the program that has it open, or use a copy"
            } else {
                "Check that it is a DuckDB file, and no newer than the library, which --driver can name"
            };
            Error::Open(format!("cannot open {}: {}. {step}", path.display(), cause.trim_end_matches(['.', '\n'])))
        })?;
        Ok(Self { database, path, library: driver.origin, access, settings: options.settings.clone(), _spill: spill })
    }
}

pub fn scratch_folder() -> Result<ScratchFolder> {
    ScratchFolder::temporary()
        .map_err(|error| Error::Open(format!("cannot make a temporary folder: {error}. Check TMPDIR")))
}

/// Copies a database and its log under the same name, by which queries may call it.
pub fn copy_into(folder: &ScratchFolder, file: &Path) -> Result<PathBuf> {
    let clone = folder.path().join(file.file_name().unwrap_or_default());
    let log = |database: &Path| database.with_added_extension("wal");
    let copy = |from: &Path, to: &Path| {
        reading(from, |mut from| io::copy(&mut from, &mut File::create(to)?)).map_err(|error| {
            Error::Open(format!("cannot copy {}: {error}. Point TMPDIR at a disk with room", from.display()))
        })
    };
    copy(file, &clone)?;
    if log(file).exists() {
        copy(&log(file), &log(&clone))?;
    }
    Ok(clone)
}

/// The name that `canonicalize` will give once the file exists.
fn to_be_created(path: &Path) -> io::Result<PathBuf> {
    let path = path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path).canonicalize()?;
    Ok(folder.join(path.file_name().unwrap_or_default()))
}
