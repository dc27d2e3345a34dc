//! Rows on their way into a table.

use std::num::NonZero;
use std::sync::{Arc, mpsc};
use std::thread;

use crate::{Error, Result};

/// Rows in chunks, each of which can be made alone and on any thread.
#[derive(Clone)]
pub struct Rows {
    pub chunks: usize,
    /// The chunk at this index: a line for each row, with `|` between its fields. An empty field is NULL, and no field
    /// holds a backslash.
    pub chunk: Arc<dyn Fn(usize) -> String + Send + Sync>,
}

/// One writer takes rows about as fast as this many threads make them. Each holds two chunks at most.
const MAX_THREADS: usize = 8;

impl Rows {
    /// Every chunk in order, made and converted ahead on other threads, which end when the iterator is dropped.
    pub(crate) fn in_order<T: Send + 'static>(
        &self,
        convert: impl Fn(String) -> Result<T> + Clone + Send + 'static,
    ) -> impl Iterator<Item = Result<T>> + Send + 'static {
        let chunks = self.chunks;
        let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS).min(chunks);
        let start = |first: usize| {
            let (sender, receiver) = mpsc::sync_channel(1);
            let (chunk, convert) = (self.chunk.clone(), convert.clone());
            thread::spawn(move || (first..chunks).step_by(threads).all(|at| sender.send(convert(chunk(at))).is_ok()));
            receiver
        };
        let receivers: Vec<_> = (0..threads).map(start).collect();
        let failed = |_| Err(Error::Statement("the rows could not be generated".into()));
        (0..chunks).map(move |at| receivers[at % threads].recv().unwrap_or_else(failed))
    }
}

/// The fields of one line.
pub(crate) fn fields(line: &str) -> impl Iterator<Item = Option<&str>> {
    line.split('|').map(|field| (!field.is_empty()).then_some(field))
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn chunks_arrive_in_order_and_few_are_made_ahead() {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        let chunk = |at: usize| {
            MADE.fetch_add(1, Ordering::SeqCst);
            at.to_string()
        };
        let mut taken = 0;
        for chunk in (Rows { chunks: 500, chunk: Arc::new(chunk) }).in_order(Ok) {
            assert_eq!(chunk.unwrap(), taken.to_string());
            taken += 1;
            assert!(MADE.load(Ordering::SeqCst) <= taken + 2 * MAX_THREADS);
        }
        assert_eq!(taken, 500);
    }
}
