//! On Windows a lock belongs to its handle, so nothing that planscope closes can release another's.

use std::fs::File;
use std::io;
use std::path::Path;

pub fn share_process() {}

pub fn is_open_elsewhere(_: &Path) -> bool {
    false
}

pub fn reading<T>(path: &Path, read: impl FnOnce(&File) -> io::Result<T>) -> io::Result<T> {
    read(&File::open(path)?)
}
