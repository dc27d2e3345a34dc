//! Bounds on text that is printed once and referred to many times, so that a plan grows no faster than its input.

use std::cell::Cell;

/// Engines allow a name a few hundred characters at most.
const MAX_NAME_BYTES: usize = 1024;

/// A real reference takes dozens of bytes, and what it stands for seldom more than a few thousand.
const MAX_GROWTH: usize = 256;

/// Plans of one text that each keep all of it as their raw text. More keep none.
pub const MAX_SHARERS: usize = 32;

/// As much of a name or an id as may be copied to each place that refers to it.
pub fn capped(name: &str) -> &str {
    &name[..name.floor_char_boundary(MAX_NAME_BYTES)]
}

/// The bytes that may still be copied of texts that can rightly be long.
pub struct Allowance(Cell<usize>);

impl Allowance {
    pub fn for_input(bytes: usize) -> Self {
        Self(bytes.saturating_mul(MAX_GROWTH).into())
    }

    /// Takes `bytes`, if that many are left.
    pub fn spend(&self, bytes: usize) -> bool {
        self.0.get().checked_sub(bytes).map(|left| self.0.set(left)).is_some()
    }
}
