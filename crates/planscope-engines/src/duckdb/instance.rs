//! One open DuckDB database, which the sessions on its file share.

use std::path::{self, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use adbc_driver_manager::ManagedDatabase;

use crate::adbc::Driver;
use crate::{Error, Options, Permission, Result, ScratchFolder};

pub const IN_MEMORY: &str = ":memory:";

pub struct Instance {
    pub database: ManagedDatabase,
    path: PathBuf,
    library: String,
    writable: bool,
    settings: Vec<(String, String)>,
    /// Left to itself, DuckDB spills into a folder beside the database.
    _spill: ScratchFolder,
}

/// File locks belong to the process, so DuckDB cannot tell that it has a file open twice. We must.
static OPEN: Mutex<Vec<Weak<Instance>>> = Mutex::new(Vec::new());

impl Instance {
    pub fn shared(driver: Driver, path: &Path, options: &Options) -> Result<Arc<Self>> {
        if path == Path::new(IN_MEMORY) {
            return Self::open(driver, path.to_owned(), true, options).map(Arc::new);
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
        for other in open.iter().filter_map(Weak::upgrade).filter(|other| other.path == path) {
            // Most settings hold for a whole instance, so readers that differ in them each get their own.
            let suits = other.writable || !writable && other.settings == options.settings;
            if suits && other.library == driver.origin {
                return Ok(other);
            }
            if writable || other.writable {
                let cause = "DuckDB allows one writer or many readers";
                return Err(Error::Open(format!("{shown} is open already, and {cause}. Close the other session")));
            }
        }
        let instance = Arc::new(Self::open(driver, path, writable, options)?);
        open.push(Arc::downgrade(&instance));
        Ok(instance)
    }

    fn open(mut driver: Driver, path: PathBuf, writable: bool, options: &Options) -> Result<Self> {
        let spill = ScratchFolder::temporary()
            .map_err(|error| Error::Open(format!("cannot make a temporary folder: {error}. Check TMPDIR")))?;
        let database = driver.open(&[
            ("path", &path.to_string_lossy()),
            ("access_mode", if writable { "read_write" } else { "read_only" }),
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
        Ok(Self { database, path, library: driver.origin, writable, settings: options.settings.clone(), _spill: spill })
    }
}

/// The name that `canonicalize` will give once the file exists.
fn to_be_created(path: &Path) -> std::io::Result<PathBuf> {
    let path = path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path).canonicalize()?;
    Ok(folder.join(path.file_name().unwrap_or_default()))
}
