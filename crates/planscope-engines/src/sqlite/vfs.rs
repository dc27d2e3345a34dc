//! The platform's own VFS with two changes: every page goes through the cache, and reading the clock is noticed.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int};
use std::ptr;
use std::sync::{Mutex, Once, PoisonError};

use rusqlite::{Connection, ffi};

const LOCKING: &CStr = c"planscope";
const LOCKLESS: &CStr = c"planscope-lockless";
const PLATFORM_LOCKLESS: &CStr = if cfg!(windows) { c"win32-none" } else { c"unix-none" };

thread_local! {
    static CLOCK_READ: Cell<bool> = const { Cell::new(false) };
}

/// A copy of one of SQLite's tables of functions, with some replaced, and the table that it was copied from.
#[repr(C)]
struct Shim<T: 'static> {
    copy: T,
    original: &'static T,
}

/// The name of the VFS, which takes SQLite's locks or none.
pub fn name(locks: bool) -> &'static CStr {
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(|| {
        register(LOCKING, ptr::null());
        register(LOCKLESS, PLATFORM_LOCKLESS.as_ptr());
    });
    if locks { LOCKING } else { LOCKLESS }
}

/// Whether a statement on this thread has asked for the time since the last call.
pub fn take_clock_read() -> bool {
    CLOCK_READ.take()
}

/// Whether the file's header says that it uses a write-ahead log.
///
/// It reads through SQLite's own handle, because closing another would drop this process's POSIX locks on the file.
pub fn header_says_wal(connection: &Connection) -> bool {
    const READ_VERSION_OFFSET: i64 = 19;
    let (mut file, mut version) = (ptr::null_mut::<ffi::sqlite3_file>(), 0_u8);
    // SAFETY: the file belongs to the open connection, and one byte is read into one byte.
    unsafe {
        let out = (&raw mut file).cast();
        ffi::sqlite3_file_control(connection.handle(), c"main".as_ptr(), ffi::SQLITE_FCNTL_FILE_POINTER, out);
        if let Some(read) = file.as_ref().and_then(|file| file.pMethods.as_ref()).and_then(|methods| methods.xRead) {
            read(file, (&raw mut version).cast(), 1, READ_VERSION_OFFSET);
        }
    }
    version == 2
}

fn register(name: &'static CStr, base: *const c_char) {
    // SAFETY: SQLite's built-in VFSes live as long as the process, and so does the leaked copy.
    unsafe {
        let Some(original) = ffi::sqlite3_vfs_find(base).as_ref() else { return };
        let copy =
            ffi::sqlite3_vfs { zName: name.as_ptr(), xOpen: Some(open), xCurrentTimeInt64: Some(now), ..*original };
        ffi::sqlite3_vfs_register(Box::into_raw(Box::new(Shim { copy, original })).cast(), 0);
    }
}

unsafe extern "C" fn now(vfs: *mut ffi::sqlite3_vfs, time: *mut i64) -> c_int {
    CLOCK_READ.set(true);
    // SAFETY: only `register` installs this function, so `vfs` is the start of a shim.
    unsafe {
        (*vfs.cast::<Shim<ffi::sqlite3_vfs>>())
            .original
            .xCurrentTimeInt64
            .map_or(ffi::SQLITE_ERROR, |now| now(vfs, time))
    }
}

unsafe extern "C" fn open(
    vfs: *mut ffi::sqlite3_vfs,
    name: *const c_char,
    file: *mut ffi::sqlite3_file,
    flags: c_int,
    out_flags: *mut c_int,
) -> c_int {
    // SAFETY: only `register` installs this function, so `vfs` is the start of a shim. An open file's methods are static.
    unsafe {
        let Some(open) = (*vfs.cast::<Shim<ffi::sqlite3_vfs>>()).original.xOpen else { return ffi::SQLITE_CANTOPEN };
        let code = open(vfs, name, file, flags, out_flags);
        if code == ffi::SQLITE_OK
            && flags & (ffi::SQLITE_OPEN_MAIN_DB | ffi::SQLITE_OPEN_TEMP_DB) != 0
            && let Some(methods) = (*file).pMethods.as_ref()
        {
            (*file).pMethods = ptr::from_ref(shim_of(methods)).cast();
        }
        code
    }
}

fn shim_of(original: &'static ffi::sqlite3_io_methods) -> &'static Shim<ffi::sqlite3_io_methods> {
    static SHIMS: Mutex<Vec<&Shim<ffi::sqlite3_io_methods>>> = Mutex::new(Vec::new());
    let mut shims = SHIMS.lock().unwrap_or_else(PoisonError::into_inner);
    shims.iter().copied().find(|shim| ptr::eq(shim.original, original)).unwrap_or_else(|| {
        let copy = ffi::sqlite3_io_methods { xDeviceCharacteristics: Some(whole_pages_only), ..*original };
        let shim = Box::leak(Box::new(Shim { copy, original }));
        shims.push(shim);
        shim
    })
}

/// SQLite reads overflow pages past its cache, and so past its counters, wherever a file can be read in parts of a page.
unsafe extern "C" fn whole_pages_only(file: *mut ffi::sqlite3_file) -> c_int {
    // SAFETY: only `shim_of` installs this function, so the file's methods are the start of a shim.
    unsafe {
        let original = (*(*file).pMethods.cast::<Shim<ffi::sqlite3_io_methods>>()).original;
        original.xDeviceCharacteristics.map_or(0, |abilities| abilities(file)) & !ffi::SQLITE_IOCAP_SUBPAGE_READ
    }
}
