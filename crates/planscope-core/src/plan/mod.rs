//! The one tree that every dialect is read into, and what is derived from it.

mod findings;
mod fingerprint;
pub(crate) mod flat;
mod node;
mod op;
pub(crate) mod scope;
mod work;

use serde::{Deserialize, Serialize};

pub use findings::{Finding, FindingKind};
pub use fingerprint::Fingerprints;
pub use node::{Actual, Estimate, Node, Properties};
pub use op::{Access, JoinMethod, JoinType, Op, Role};
pub use work::{Unit, Work};

use crate::is_default;

/// One statement's plan. It holds facts only: work and fingerprints are computed from it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Plan {
    /// The platform's name, such as `postgresql`.
    pub platform: String,
    /// The statement, where the plan's source printed it.
    #[serde(skip_serializing_if = "is_default")]
    pub sql: Option<String>,
    /// Planned with placeholders that had no values, and so never measured.
    #[serde(skip_serializing_if = "is_default")]
    pub generic: bool,
    /// What an excerpt lacks. Only [`read::plans_or_excerpts`](crate::read::plans_or_excerpts) gives such a plan.
    #[serde(skip_serializing_if = "is_default")]
    pub incomplete: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub counters: Counters,
    /// How many rows a page of the statement's tables holds, where a live capture found out.
    #[serde(skip_serializing_if = "is_default")]
    pub rows_per_page: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub planning_time_ms: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub execution_time_ms: Option<f64>,
    /// Whatever else the engine said about the whole statement.
    #[serde(skip_serializing_if = "is_default")]
    pub properties: Properties,
    pub root: Node,
    /// What the engine printed, without the client's framing. It is last, so that a stored plan can be read without it.
    #[serde(skip_serializing_if = "is_default")]
    pub raw: String,
}

/// Totals that the engine counted for the whole statement. Each takes the place of the sum over the nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Counters {
    /// Page touches, cached or not.
    #[serde(skip_serializing_if = "is_default")]
    pub pages: Option<u64>,
    /// Row operations, such as SQLite's VM steps or MySQL's handler reads.
    #[serde(skip_serializing_if = "is_default")]
    pub rows: Option<u64>,
}

/// A plan as `show-plan` prints it and as runs store it: its facts, and its conclusions for other tools' sake.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PlanDocument<'a> {
    #[serde(flatten)]
    pub fingerprints: Fingerprints,
    #[serde(skip_serializing_if = "is_default")]
    pub work: Option<Work>,
    #[serde(flatten)]
    pub plan: &'a Plan,
}

impl Plan {
    pub fn new(platform: &str, root: Node) -> Self {
        Self { platform: platform.to_owned(), root, ..Self::default() }
    }

    /// Every node, parents first. A node's position in this order is its id in a comparison.
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.root.walk()
    }

    /// The planner's total cost, from the topmost node that has one. One that is negative or endless is none.
    pub fn cost(&self) -> Option<f64> {
        self.nodes().find_map(|node| node.estimate.cost).filter(|cost| (0.0..f64::INFINITY).contains(cost))
    }

    pub fn document(&self) -> PlanDocument<'_> {
        PlanDocument { fingerprints: self.fingerprints(), work: self.work(), plan: self }
    }
}
