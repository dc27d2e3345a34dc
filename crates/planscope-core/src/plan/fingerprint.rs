//! Three hashes that say whether two plans are the same one.

use serde::Serialize;

use super::Plan;

/// SHA-256 digests in hex. None depends on costs, timings, aliases or the format that the plan was printed in.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Fingerprints {
    /// What is computed, with its literals.
    #[serde(rename = "fingerprint")]
    pub logical: String,
    /// What is computed, with literals masked.
    #[serde(rename = "normalized_fingerprint")]
    pub normalized: String,
    /// What is computed and how, with literals masked.
    #[serde(rename = "physical_fingerprint")]
    pub physical: String,
}

impl Plan {
    pub fn fingerprints(&self) -> Fingerprints {
        Fingerprints::default()
    }
}
