//! Where a run's file goes.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use planscope_core::Run;

use crate::error::InFile;
use crate::{Result, files};

/// The name of a run's file inside its folder.
pub const RESULTS_FILE: &str = "results.json";

/// The folder that holds a copy of the newest run.
pub const LATEST: &str = "latest";

/// Writes the run file, whole or not at all.
pub fn save(run: &Run, path: &Path) -> Result<()> {
    files::write_atomically(path, |out| run.write_json(out))
}

/// Saves `run` in a new folder `<platform>_<time>` below `root`, and as `latest` too. Gives the first file's path.
pub fn save_in(run: &Run, root: &Path) -> Result<PathBuf> {
    std::fs::create_dir_all(root).in_file(root)?;
    let name = format!("{}_{}", run.platform, jiff::Timestamp::now().strftime("%Y%m%d_%H%M%S"));
    let mut folder = root.join(&name);
    // Creating the folder is what claims its name, when two runs end in one second.
    for attempt in 2.. {
        match std::fs::create_dir(&folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => folder = root.join(format!("{name}_{attempt}")),
            created => {
                created.in_file(&folder)?;
                break;
            }
        }
    }
    let path = folder.join(RESULTS_FILE);
    save(run, &path).inspect_err(|_| _ = std::fs::remove_dir(&folder))?;
    let latest = root.join(LATEST).join(RESULTS_FILE);
    files::write_atomically(&latest, |out| std::io::copy(&mut std::fs::File::open(&path)?, out).map(drop))?;
    Ok(path)
}
