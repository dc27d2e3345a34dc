//! The measure behind a verdict.

use serde::Serialize;

use super::Plan;
use crate::is_default;

/// What an execution cost, in units that repeat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Work {
    /// Page touches, cached or not, where the engine counts them.
    #[serde(skip_serializing_if = "is_default")]
    pub pages: Option<u64>,
    /// Row operations.
    pub rows: u64,
    /// Rows weighted by how many columns they carry, where the engine says.
    #[serde(skip_serializing_if = "is_default")]
    pub cells: Option<u64>,
    pub total: u64,
}

impl Plan {
    /// The whole statement's work, if it was measured.
    pub fn work(&self) -> Option<Work> {
        let rows = self.counters.rows?;
        let pages = self.counters.pages;
        Some(Work { pages, rows, cells: None, total: rows + 8 * pages.unwrap_or(0) })
    }

    /// Each node's own work, in the order of [`Plan::nodes`].
    pub fn work_by_node(&self) -> Vec<Option<Work>> {
        self.nodes().map(|_| None).collect()
    }
}
