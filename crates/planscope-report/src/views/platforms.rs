//! Which platforms are ready on this machine.

use serde::Serialize;

use crate::document::{Block, Document, Item, Line, Tone};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PlatformStatus {
    pub name: &'static str,
    pub ready: bool,
    /// What it is ready with, or the one step that makes it so.
    pub detail: String,
    /// How the support was tested, such as `live`.
    pub tested: &'static str,
}

pub fn document(platforms: &[PlatformStatus]) -> Document {
    let item = |platform: &PlatformStatus| {
        let state = if platform.ready { Tone::Good.of("✓ ready") } else { Tone::Warn.of("✗ not ready") };
        let tested = Tone::Dim.of(format!("tested: {}", platform.tested));
        Item::new(Tone::Name.of(platform.name), Line::dotted([state, platform.detail.as_str().into(), tested]))
    };
    vec![Block::List(platforms.iter().map(item).collect())].into()
}
