//! Linux's files without a name, which not even a killed process leaves behind.

use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::os::fd::AsRawFd;
use std::path::Path;

use rustix::fs::{AtFlags, CWD, Mode, OFlags};
use rustix::io::Errno;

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
