//! A file that is worth reading in parts.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::{Range, RangeInclusive};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use planscope_core::run::Fetch;

use crate::files;

/// It stays as it is even if another run replaces it.
pub struct LargeFile {
    pub reader: BufReader<File>,
    pub fetch: Fetch,
}

impl LargeFile {
    pub fn open(path: &Path) -> Option<Self> {
        const SIZES: RangeInclusive<u64> = 1 << 20..=files::MAX_RUN_BYTES;
        path.metadata().ok().filter(|found| found.is_file() && SIZES.contains(&found.len()))?;
        let file = File::open(path).ok()?;
        let shared = Mutex::new(file.try_clone().ok()?);
        let fetch = move |range: Range<u64>| {
            let mut bytes = vec![0; (range.end - range.start) as usize];
            let mut file = shared.lock().unwrap_or_else(PoisonError::into_inner);
            file.seek(SeekFrom::Start(range.start)).and_then(|_| file.read_exact(&mut bytes))?;
            drop(file);
            String::from_utf8(bytes).map_err(io::Error::other)
        };
        Some(Self { reader: BufReader::with_capacity(256 << 10, file), fetch: Arc::new(fetch) })
    }

    pub fn start(&mut self) -> &[u8] {
        self.reader.fill_buf().unwrap_or_default()
    }
}
