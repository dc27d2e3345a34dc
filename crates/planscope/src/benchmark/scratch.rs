//! A place beside a kept database, for one that is being built or changed.

use std::path::{self, Path, PathBuf};
use std::{fs, io};

use planscope_engines::ScratchFolder;

use crate::error::InFile;
use crate::{Error, Result};

pub struct Scratch {
    /// Where the database goes. It has the name of the kept one, since DuckDB's plans print that.
    pub file: PathBuf,
    _folder: ScratchFolder,
}

impl Scratch {
    /// On the same disk as `kept`, so that a rename can put the file there.
    pub fn beside(kept: &Path) -> Result<Self> {
        let attempt = || {
            let parent = folder_of(kept)?;
            fs::create_dir_all(&parent)?;
            let folder = ScratchFolder::inside(&parent)?;
            io::Result::Ok(Self { file: folder.path().join(kept.file_name().unwrap_or_default()), _folder: folder })
        };
        attempt().map_err(|error| Error::file(kept, format!("cannot write beside it: {error}. Choose another place")))
    }

    pub fn sweep_beside(kept: &Path) {
        _ = folder_of(kept).map(|parent| ScratchFolder::sweep(&parent));
    }
}

/// Has `fill` make the folder `kept` if it is missing, and says whether it was. It gets its name only once it is complete.
pub fn keep_folder(kept: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<bool> {
    Scratch::sweep_beside(kept);
    if kept.exists() {
        return Ok(false);
    }
    let scratch = Scratch::beside(kept)?;
    fs::create_dir(&scratch.file).in_file(kept)?;
    fill(&scratch.file)?;
    // Another run may have been quicker.
    fs::rename(&scratch.file, kept).or_else(|error| if kept.exists() { Ok(()) } else { Err(error) }).in_file(kept)?;
    Ok(true)
}

fn folder_of(file: &Path) -> io::Result<PathBuf> {
    let mut path = path::absolute(file)?;
    path.pop();
    Ok(path)
}
