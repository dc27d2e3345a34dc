//! What long jobs tell their caller as they go.

/// Where a long job has got to.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// What is being done, such as `timing`.
    pub activity: &'a str,
    /// What it is being done to, such as a query's id.
    pub subject: &'a str,
    pub done: u64,
    pub total: u64,
}

impl<'a> Progress<'a> {
    pub(crate) fn new(activity: &'a str, subject: &'a str, done: usize, total: usize) -> Self {
        Self { activity, subject, done: done as u64, total: total as u64 }
    }
}
