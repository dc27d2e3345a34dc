//! Stops the statements in flight, from any thread.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use crate::{Error, Result};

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
