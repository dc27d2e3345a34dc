//! What a comparison found, as reports render it.

use serde::Serialize;
use strum::{Display, IntoStaticStr};

use crate::run::Location;
use crate::{Plan, Work, is_default};

/// The same thing on both sides of a comparison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Pair<T> {
    pub before: T,
    pub after: T,
}

impl<T> Pair<T> {
    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Pair<U> {
        Pair { before: convert(self.before), after: convert(self.after) }
    }

    pub fn as_ref(&self) -> Pair<&T> {
        Pair { before: &self.before, after: &self.after }
    }

    pub fn zip<U>(self, other: Pair<U>) -> Pair<(T, U)> {
        Pair { before: (self.before, other.before), after: (self.after, other.after) }
    }

    pub fn differs(&self) -> bool
    where
        T: PartialEq,
    {
        self.before != self.after
    }
}

impl<T> Pair<Option<T>> {
    /// The pair, if neither side is missing.
    pub fn both(self) -> Option<Pair<T>> {
        Some(Pair { before: self.before?, after: self.after? })
    }
}

/// Two runs compared.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Comparison {
    pub summary: Summary,
    /// What makes the whole comparison doubtful.
    #[serde(skip_serializing_if = "is_default")]
    pub warnings: Vec<String>,
    /// Worst first.
    pub queries: Vec<QueryComparison>,
}

/// How many queries got each verdict.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Summary {
    pub platform: Pair<String>,
    pub total: usize,
    pub regressed: usize,
    pub improved: usize,
    pub changed: usize,
    pub unchanged: usize,
    pub added: usize,
    pub removed: usize,
    pub failed: usize,
    /// How many queries fail the gate.
    pub failing: usize,
}

/// One query compared.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct QueryComparison {
    pub id: String,
    pub verdict: Verdict,
    #[serde(skip_serializing_if = "is_default")]
    pub basis: Option<Basis>,
    pub fails_gate: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub work: Option<Pair<Work>>,
    #[serde(skip_serializing_if = "is_default")]
    pub cost: Option<Pair<f64>>,
    #[serde(skip_serializing_if = "is_default")]
    pub time: Option<Pair<Timing>>,
    /// Present when both sides were timed at least twice.
    #[serde(skip_serializing_if = "is_default")]
    pub time_change: Option<TimeChange>,
    #[serde(skip_serializing_if = "is_default")]
    pub similarity: Option<Similarity>,
    /// The one that explains the most work comes first.
    pub changes: Vec<Change>,
    pub causes: Vec<Cause>,
    /// What a reader should know beside the verdict: empty tables, another result, slower at equal work.
    pub warnings: Vec<String>,
    /// The verdict rests on empty tables or missing statistics, which a warning names.
    #[serde(skip_serializing_if = "is_default")]
    pub doubtful: bool,
    pub violations: Vec<Violation>,
    /// Why the verdict is `failed`.
    #[serde(skip_serializing_if = "is_default")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub source: Option<Location>,
    #[serde(skip_serializing_if = "is_default")]
    pub calls: Option<u64>,
    /// The plans themselves, where they were asked for.
    #[serde(skip)]
    pub detail: Option<Box<Detail>>,
}

/// Worst first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Display, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Verdict {
    Failed,
    Regressed,
    Removed,
    /// Another plan, about the same work.
    Changed,
    Improved,
    Added,
    #[default]
    Unchanged,
}

/// What a verdict rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Basis {
    Measured,
    Estimated,
    Structure,
}

/// A query's run times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Timing {
    pub runs: usize,
    pub min_ms: f64,
    pub median_ms: f64,
    pub max_ms: f64,
}

/// The later run time as a multiple of the earlier, with its 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct TimeChange {
    pub ratio: f64,
    pub low: f64,
    pub high: f64,
}

/// How alike two plans are. Scores run from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Similarity {
    pub overall: f64,
    pub structural: f64,
    pub operator: f64,
    pub property: f64,
    pub operators: Pair<usize>,
    pub type_mismatches: usize,
    pub property_mismatches: usize,
    pub structure_mismatches: usize,
}

impl Similarity {
    /// The overall score in words.
    pub fn band(&self) -> &'static str {
        match self.overall {
            0.95.. => "nearly identical",
            0.75.. => "very similar",
            0.5.. => "somewhat similar",
            _ => "different",
        }
    }
}

/// One difference between two plans. An event of two kinds gives two changes with one message.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    pub kind: ChangeKind,
    pub message: String,
    #[serde(skip_serializing_if = "is_default")]
    pub table: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub before: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub after: Option<String>,
    /// The nodes that it concerns, by their position in [`Plan::nodes`].
    pub nodes: Pair<Vec<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Display, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ChangeKind {
    ScanToSearch,
    SearchToScan,
    IndexAdded,
    IndexRemoved,
    IndexChanged,
    CoveringGained,
    CoveringLost,
    AutomaticIndexIntroduced,
    AutomaticIndexRemoved,
    LookupToRange,
    RangeToLookup,
    SearchWidened,
    SearchNarrowed,
    ScanWidened,
    ScanNarrowed,
    PruningLost,
    PruningGained,
    PartitionsChanged,
    MajorSubtreeChange,
    JoinMethodChanged,
    JoinTypeChanged,
    JoinOrderChanged,
    JoinSidesSwapped,
    DistributionChanged,
    PushdownLost,
    PushdownGained,
    ConditionChanged,
    ConditionsReordered,
    SubqueryCorrelated,
    SubqueryDecorrelated,
    CteMaterialized,
    CteInlined,
    TempBtreeIntroduced,
    TempBtreeRemoved,
    SortAdded,
    SortRemoved,
    OperatorAdded,
    OperatorRemoved,
    OperatorChanged,
    ParallelismGained,
    ParallelismLost,
    SpillIntroduced,
    SpillRemoved,
    /// Another literal in the same plan. Like the next two, it is reported only as the reason for a verdict.
    ValueChanged,
    /// The same scan reads more rows, or runs more often.
    MoreWork,
    LessWork,
}

/// Something that differs between two runs and touches the query.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cause {
    pub kind: CauseKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Display, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CauseKind {
    Query,
    Schema,
    Data,
    Statistics,
    Settings,
    Version,
}

/// A rule of the gate that the query breaks.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Violation {
    /// The rule's name in the configuration.
    pub rule: &'static str,
    pub message: String,
}

/// Both plans of a query, and which of their nodes are the same one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Detail {
    pub plans: Pair<Option<Plan>>,
    pub sql: Pair<String>,
    /// Paired nodes, by their position in [`Plan::nodes`]. A node in no pair was removed or added.
    pub pairs: Vec<(usize, usize)>,
}
