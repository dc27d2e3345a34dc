//! Stops the statements in flight, from any thread.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};

use crate::{Error, Result};

/// How often a running statement is checked for its deadline and for Ctrl-C: too short for a person to notice.
const WATCH_INTERVAL: Duration = Duration::from_millis(25);

type Cancel = dyn Fn() + Send + Sync;

/// A switch that all its clones share. Once triggered, it stays so.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<Shared>);

#[derive(Default)]
struct Shared {
    triggered: AtomicBool,
    watchers: Mutex<Vec<Weak<Cancel>>>,
}

/// Keeps a cancel function registered until it is dropped.
pub(crate) struct Watch(#[expect(dead_code, reason = "held to keep the function alive")] Arc<Cancel>);

impl Interrupt {
    /// Cancels what every watching session is running.
    pub fn trigger(&self) {
        self.0.triggered.store(true, Ordering::SeqCst);
        let watchers = self.0.watchers.lock().unwrap_or_else(PoisonError::into_inner);
        watchers.iter().filter_map(Weak::upgrade).for_each(|cancel| cancel());
    }

    pub fn is_triggered(&self) -> bool {
        self.0.triggered.load(Ordering::SeqCst)
    }

    pub fn check(&self) -> Result<()> {
        if self.is_triggered() { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// Runs `work` while another thread stands by to cancel it, at the timeout or when this is triggered.
    pub(crate) fn within<T>(
        &self,
        timeout: Option<Duration>,
        cancel: &(dyn Fn() + Sync),
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.check()?;
        let started = Instant::now();
        let late = move || timeout.filter(|limit| started.elapsed() >= *limit).map(Error::Timeout);
        thread::scope(|scope| {
            let (running, finished) = mpsc::channel::<()>();
            let watcher = scope.spawn(move || {
                let mut stopped = None;
                while finished.recv_timeout(WATCH_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    stopped = self.check().err().or_else(late);
                    // Again and again, because a driver forgets a cancel that arrives between two of its steps.
                    if stopped.is_some() {
                        cancel();
                    }
                }
                stopped
            });
            let result = work();
            drop(running);
            let stopped = watcher.join().ok().flatten();
            // The engine's own limit may end the statement between two looks of the watcher.
            result.map_err(|error| stopped.or_else(late).unwrap_or(error))
        })
    }

    #[must_use]
    pub(crate) fn watch(&self, cancel: impl Fn() + Send + Sync + 'static) -> Watch {
        let cancel: Arc<Cancel> = Arc::new(cancel);
        let mut watchers = self.0.watchers.lock().unwrap_or_else(PoisonError::into_inner);
        watchers.retain(|watcher| watcher.strong_count() > 0);
        watchers.push(Arc::downgrade(&cancel));
        Watch(cancel)
    }
}

impl fmt::Debug for Interrupt {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_tuple("Interrupt").field(&self.is_triggered()).finish()
    }
}
