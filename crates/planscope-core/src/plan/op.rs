//! The words that all dialects share.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, IntoStaticStr};

/// What a node does, whatever the engine calls it.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumIter,
    IntoStaticStr,
)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Op {
    /// Reads a table, in full or through an index.
    Scan,
    /// Finds row addresses for the [`Op::Scan`] above it: a bitmap index scan, one arm of a multi-index OR.
    IndexProbe,
    Filter,
    Project,
    Join,
    /// Grouping, aggregation and DISTINCT.
    Aggregate,
    /// A sort, and a top-N sort when it has a `limit`.
    Sort,
    Limit,
    Window,
    /// UNION, UNION ALL, a recursive union, and the append over a table's partitions.
    Union,
    Intersect,
    Except,
    /// Computes a common table expression.
    Cte,
    /// Reads rows that another part of the plan computed: a CTE, a work table, a reused exchange.
    CteScan,
    Subquery,
    /// Moves rows between workers or machines.
    Exchange,
    /// Keeps rows to serve them again: a spool, a cache, a buffer.
    Materialize,
    /// Builds a hash table or a Bloom filter for a join.
    Hash,
    /// Constant rows, or none.
    Values,
    /// A table function, or an unnest.
    Function,
    Modify,
    Lock,
    /// Passes rows on and does nothing else: a statement's output, a stage's wrapper.
    Output,
    #[default]
    #[serde(other)]
    Other,
}

impl Op {
    /// How many inputs the operator cannot do without.
    pub fn fewest_inputs(self) -> usize {
        match self {
            Self::Join => 2,
            Self::Filter
            | Self::Aggregate
            | Self::Sort
            | Self::Limit
            | Self::Window
            | Self::Intersect
            | Self::Except => 1,
            Self::Exchange | Self::Materialize | Self::Hash | Self::Lock => 1,
            _ => 0,
        }
    }
}

/// How a scan finds its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, IntoStaticStr)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Access {
    /// Every row is read, even if along an index.
    Scan,
    /// An index condition narrows what is read.
    Search,
}

/// Which rows a join keeps. Left is the node's first child.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, IntoStaticStr)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum JoinType {
    Inner,
    Left,
    Right,
    Full,
    Cross,
    Semi,
    Anti,
    RightSemi,
    RightAnti,
    /// Keeps every left row, with a column that says whether it matched.
    Mark,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, IntoStaticStr)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum JoinMethod {
    NestedLoop,
    Hash,
    Merge,
    /// An inequality join over sorted inputs.
    Range,
}

/// What a node is to its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, IntoStaticStr)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    /// The side of a join that is hashed or repeated. Where no child is marked, it is the second.
    Inner,
    /// A subquery that runs once. It is no input of its parent.
    InitPlan,
    /// A subquery that the parent's expressions call. It is no input of its parent.
    SubPlan,
}
