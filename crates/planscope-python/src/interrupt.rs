//! Keeps Ctrl-C working while a job has a database open.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use planscope::engines::Interrupt;
use planscope_core::limits::with_deep_stack;
use pyo3::prelude::*;

use crate::failed;

/// How often Python gets to notice a Ctrl-C.
const SIGNAL_POLL: Duration = Duration::from_millis(50);

/// Runs `job` without the GIL. Ctrl-C cancels its statement, lets it tidy up, and raises KeyboardInterrupt.
pub fn interruptibly<T: Send>(
    py: Python,
    interrupt: &Interrupt,
    job: impl FnOnce() -> planscope::Result<T> + Send,
) -> PyResult<T> {
    py.detach(|| {
        std::thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            scope.spawn(move || _ = sender.send(with_deep_stack(job)));
            loop {
                match receiver.recv_timeout(SIGNAL_POLL) {
                    Ok(result) => return result.map_err(failed),
                    Err(RecvTimeoutError::Timeout) => {
                        Python::attach(|py| py.check_signals()).inspect_err(|_| interrupt.trigger())?
                    }
                    Err(error) => return Err(failed(error)),
                }
            }
        })
    })
}
