//! One operator of a plan.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Access, JoinMethod, JoinType, Op, Role};
use crate::is_default;
use crate::limits::with_deep_stack;

/// What an engine said that has no field of its own. It is shown, and never fingerprinted.
pub type Properties = BTreeMap<String, String>;

/// One operator.
///
/// Expressions are SQL-like text in every dialect: readers take out generated ids and run-time filters, put string and
/// date values in single quotes, and split conditions at each top-level AND, keeping the engine's order.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Node {
    pub op: Op,
    /// The engine's own word for the operator.
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub role: Option<Role>,
    /// The name of the CTE, subquery or function that this node computes or reads.
    #[serde(skip_serializing_if = "is_default")]
    pub label: Option<String>,
    /// A subquery that runs again for each outer row.
    #[serde(skip_serializing_if = "is_default")]
    pub correlated: bool,

    /// The bare table name.
    #[serde(skip_serializing_if = "is_default")]
    pub table: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub schema: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub alias: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub access: Option<Access>,
    #[serde(skip_serializing_if = "is_default")]
    pub index: Option<String>,
    /// The index alone answers the scan.
    #[serde(skip_serializing_if = "is_default")]
    pub covering: bool,
    /// The engine builds the index for this statement and then throws it away.
    #[serde(skip_serializing_if = "is_default")]
    pub automatic_index: bool,
    /// Conditions that narrow an index search.
    #[serde(skip_serializing_if = "is_default")]
    pub where_terms: Vec<String>,
    /// How many partitions or files are left after pruning, where one node reads several.
    #[serde(skip_serializing_if = "is_default")]
    pub partitions: Option<u64>,

    #[serde(skip_serializing_if = "is_default")]
    pub join_type: Option<JoinType>,
    #[serde(skip_serializing_if = "is_default")]
    pub join_method: Option<JoinMethod>,
    /// How a join's inputs are moved between machines, in the engine's word, where no exchange node shows it.
    #[serde(skip_serializing_if = "is_default")]
    pub distribution: Option<String>,
    /// Conditions that pair a join's rows by hashing or merging.
    #[serde(skip_serializing_if = "is_default")]
    pub join_conditions: Vec<String>,

    /// Conditions tried on each row, or on each pair of a join.
    #[serde(skip_serializing_if = "is_default")]
    pub filters: Vec<String>,
    /// GROUP BY, DISTINCT or PARTITION BY expressions.
    #[serde(skip_serializing_if = "is_default")]
    pub group_keys: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub sort_keys: Vec<String>,
    /// Aggregate and window function calls.
    #[serde(skip_serializing_if = "is_default")]
    pub aggregates: Vec<String>,
    /// What a projection computes or a scan reads, where every format of the dialect prints it.
    #[serde(skip_serializing_if = "is_default")]
    pub projections: Vec<String>,
    /// Columns passed upward, where only some formats print them (VERBOSE). Never fingerprinted.
    #[serde(skip_serializing_if = "is_default")]
    pub output: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub limit: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub offset: Option<String>,
    /// Why a temporary b-tree or table is built, such as `ORDER BY`.
    #[serde(skip_serializing_if = "is_default")]
    pub temp_reason: Option<String>,
    /// The per-worker half of an aggregate, sort or limit, which a node above completes.
    #[serde(skip_serializing_if = "is_default")]
    pub partial: bool,
    /// Parallel workers share this node's rows out, where otherwise each would handle all of them.
    #[serde(skip_serializing_if = "is_default")]
    pub parallel: bool,
    /// Parallel workers planned beneath this node.
    #[serde(skip_serializing_if = "is_default")]
    pub workers: Option<u32>,

    #[serde(skip_serializing_if = "is_default")]
    pub estimate: Estimate,
    #[serde(skip_serializing_if = "is_default")]
    pub actual: Option<Actual>,
    #[serde(skip_serializing_if = "is_default")]
    pub properties: Properties,
    #[serde(serialize_with = "write_children", deserialize_with = "read_children")]
    pub children: Vec<Node>,
}

/// As derived, but safe at any depth on any thread.
impl Clone for Node {
    fn clone(&self) -> Self {
        macro_rules! cloned {
            ($($field:ident)*) => { Self { $($field: Clone::clone(&self.$field)),* } };
        }
        with_deep_stack(|| {
            cloned! {
                op name role label correlated table schema alias access index covering automatic_index where_terms
                partitions join_type join_method distribution join_conditions filters group_keys sort_keys aggregates
                projections output limit offset temp_reason partial parallel workers estimate actual properties
                children
            }
        })
    }
}

fn write_children<S: Serializer>(children: &[Node], serializer: S) -> Result<S::Ok, S::Error> {
    with_deep_stack(|| children.serialize(serializer))
}

fn read_children<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Node>, D::Error> {
    with_deep_stack(|| Vec::deserialize(deserializer))
}

/// What the planner expected.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Estimate {
    /// Rows from one loop.
    #[serde(skip_serializing_if = "is_default")]
    pub rows: Option<f64>,
    /// Total cost, children included, in the engine's own unit.
    #[serde(skip_serializing_if = "is_default")]
    pub cost: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub startup_cost: Option<f64>,
    /// Bytes in a row.
    #[serde(skip_serializing_if = "is_default")]
    pub width: Option<f64>,
}

/// What happened. Every figure is a total over all loops and workers, for this node without its children.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Actual {
    /// Rows produced.
    pub rows: f64,
    /// How often the node ran: zero if never, absent where the engine does not say.
    #[serde(skip_serializing_if = "is_default")]
    pub loops: Option<f64>,
    /// Rows read or paired, and then discarded.
    #[serde(skip_serializing_if = "is_default")]
    pub rows_removed: f64,
    /// Its share of the elapsed time: workers that ran side by side count once.
    #[serde(skip_serializing_if = "is_default")]
    pub own_time_ms: Option<f64>,
    /// Page touches, cached or not, temporary pages included.
    #[serde(skip_serializing_if = "is_default")]
    pub own_pages: Option<u64>,
    /// Present when the node ran out of memory and used the disk; zero if the engine gives no amount.
    #[serde(skip_serializing_if = "is_default")]
    pub spilled_bytes: Option<u64>,
}

impl Node {
    pub fn new(op: Op, name: impl Into<String>) -> Self {
        Self { op, name: name.into(), ..Self::default() }
    }

    /// This node and all beneath it, parents first.
    pub fn walk(&self) -> impl Iterator<Item = &Node> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.children.iter().rev());
            Some(node)
        })
    }

    /// Calls `visit` on this node and all beneath it, parents first.
    pub fn for_each_mut(&mut self, mut visit: impl FnMut(&mut Node)) {
        let mut pending = vec![self];
        while let Some(node) = pending.pop() {
            visit(node);
            pending.extend(node.children.iter_mut().rev());
        }
    }

    /// The children whose rows flow into this node, which leaves out subqueries.
    pub fn inputs(&self) -> impl Iterator<Item = &Node> {
        self.children.iter().filter(|child| !matches!(child.role, Some(Role::InitPlan | Role::SubPlan)))
    }

    /// Levels in this subtree; a leaf has one.
    pub fn depth(&self) -> usize {
        let mut deepest = 0;
        let mut pending = vec![(self, 1)];
        while let Some((node, depth)) = pending.pop() {
            deepest = deepest.max(depth);
            pending.extend(node.children.iter().map(|child| (child, depth + 1)));
        }
        deepest
    }
}
