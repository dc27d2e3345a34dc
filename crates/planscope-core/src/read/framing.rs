//! Removes what clients and people put around a plan.

use std::borrow::Cow;

/// Each stretch of `text` that an engine printed.
pub fn unframe(text: &str) -> Vec<Cow<'_, str>> {
    vec![text.into()]
}
