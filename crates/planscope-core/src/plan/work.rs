//! The measure behind a verdict.

use serde::Serialize;

use super::flat::Flat;
use super::{Access, JoinMethod, Op, Plan};
use crate::expr::lex;
use crate::is_default;

/// Row operations that one page touch is worth. With it, work ranks the Join Order Benchmark's queries as time does.
const PAGE_WEIGHT: u64 = 8;

/// Cells that are worth one row operation. One more column in a narrow scan is then no regression, and five are.
const CELLS_PER_ROW: u64 = 4;

/// Comparisons that are worth one row operation: comparing two keys in memory is cheaper than passing a row on.
const COMPARISONS_PER_ROW: f64 = 4.0;

/// What an execution cost, in units that repeat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Work {
    /// Page touches, cached or not, where the engine counts them.
    #[serde(skip_serializing_if = "is_default")]
    pub pages: Option<u64>,
    /// Row operations.
    pub rows: u64,
    /// Rows weighted by how many columns they carry, where the engine says.
    #[serde(skip_serializing_if = "is_default")]
    pub cells: Option<u64>,
    /// Pages times the rows that one holds, which does not depend on an engine's page size.
    #[serde(skip_serializing_if = "is_default")]
    pub normalized_pages: Option<u64>,
    pub total: u64,
}

/// One of the figures in [`Work`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Unit {
    #[default]
    #[strum(serialize = "work", serialize = "total")]
    Total,
    Pages,
    Rows,
    Cells,
    NormalizedPages,
}

impl Unit {
    pub fn title(self) -> &'static str {
        match self {
            Self::Total => "Work",
            Self::Pages => "Pages",
            Self::Rows => "Row ops",
            Self::Cells => "Cells",
            Self::NormalizedPages => "Norm. pages",
        }
    }
}

impl Work {
    /// Cells stand in for pages where an engine counts none, as column stores do not.
    pub fn new(pages: Option<u64>, rows: u64, cells: Option<u64>) -> Self {
        let read = pages.map_or(cells.unwrap_or(0) / CELLS_PER_ROW, |pages| pages.saturating_mul(PAGE_WEIGHT));
        Self { pages, rows, cells, normalized_pages: None, total: rows.saturating_add(read) }
    }

    pub fn get(&self, unit: Unit) -> Option<u64> {
        match unit {
            Unit::Total => Some(self.total),
            Unit::Pages => self.pages,
            Unit::Rows => Some(self.rows),
            Unit::Cells => self.cells,
            Unit::NormalizedPages => self.normalized_pages,
        }
    }

    /// The work of several nodes together, if any was measured.
    pub(crate) fn sum(parts: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        let add = |a: Option<u64>, b: Option<u64>| a.into_iter().chain(b).reduce(u64::saturating_add);
        let both =
            |a: Self, b: Self| Self::new(add(a.pages, b.pages), a.rows.saturating_add(b.rows), add(a.cells, b.cells));
        parts.into_iter().flatten().reduce(both)
    }
}

impl Plan {
    /// The whole statement's work, if it was measured.
    pub fn work(&self) -> Option<Work> {
        let nodes = Work::sum(self.work_by_node());
        let rows = self.counters.rows.or(nodes.map(|work| work.rows))?;
        let nodes = nodes.unwrap_or_default();
        let pages = self.counters.pages.or(nodes.pages);
        let normalized_pages = pages.zip(self.rows_per_page).map(|(pages, rows)| (pages as f64 * rows) as u64);
        Some(Work { normalized_pages, ..Work::new(pages, rows, nodes.cells) })
    }

    /// Each node's own work, in the order of [`Plan::nodes`].
    pub fn work_by_node(&self) -> Vec<Option<Work>> {
        let flat = Flat::new(self);
        let copies = copies(&flat);
        let own_work = |id: usize| {
            let (node, actual) = (&flat[id], flat[id].actual?);
            let columns = if node.op == Op::Scan { node.projections.len() } else { 0 };
            let cells = (columns > 0).then_some((actual.rows * columns as f64) as u64);
            Some(Work::new(actual.own_pages, (row_operations(&flat, id) / copies[id]).round() as u64, cells))
        };
        flat.ids().map(own_work).collect()
    }
}

fn rows(flat: &Flat, id: usize) -> f64 {
    flat[id].actual.map_or(0.0, |actual| actual.rows)
}

fn loops(flat: &Flat, id: usize) -> Option<f64> {
    flat[id].actual?.loops
}

/// The rows that a node produced or discarded, and the operations that those counts hide.
fn row_operations(flat: &Flat, id: usize) -> f64 {
    let node = &flat[id];
    let (produced, removed) = node.actual.map_or((0.0, 0.0), |actual| (actual.rows, actual.rows_removed));
    let consumed = || flat.inputs(id).map(|input| rows(flat, input)).sum::<f64>();
    let runs = loops(flat, id).unwrap_or(1.0).max(1.0);
    let counted = produced + removed;
    let operations = match (node.op, flat.join_sides(id)) {
        // Engines add and drop these freely, and they hand rows on without touching them.
        (Op::Project | Op::Output | Op::Subquery | Op::Union | Op::Cte | Op::Limit, _) => removed,
        // Gathering from parallel workers must not make the same job look bigger than it is in one process.
        (Op::Exchange, _) if node.workers.is_some() => removed,
        (Op::Sort, _) => {
            let is_top_n = node.limit.is_some() || flat.consumer(id).is_some_and(|above| above.op == Op::Limit);
            let sorted = consumed().max(produced) / runs;
            counted + runs * sorting(sorted, if is_top_n { produced / runs } else { sorted })
        }
        (Op::Aggregate, _) => {
            let distinct = node.aggregates.iter().filter(|call| lex(call).any(|token| token.is_word("DISTINCT")));
            // Grouping looks each row up among the groups, and so does each DISTINCT aggregate.
            let groups = !node.group_keys.is_empty() || produced > runs;
            counted + consumed() * (usize::from(groups) + distinct.count()) as f64
        }
        (Op::Window, _) if sorts_for_itself(flat, id) => counted + runs * sorting(produced / runs, produced / runs),
        (_, Some((outer, inner))) => {
            let (outer_rows, inner_rows) = (rows(flat, outer), rows(flat, inner));
            // An inner side that counts its loops, or is searched for each row, has counted the pairs already.
            let hides_pairs = loops(flat, inner).is_none() && flat[inner].access != Some(Access::Search);
            match node.join_method {
                Some(JoinMethod::NestedLoop) if hides_pairs => counted.max(outer_rows * inner_rows),
                Some(JoinMethod::Hash) if flat[inner].op != Op::Hash => counted + inner_rows,
                Some(JoinMethod::Range) => counted + sorting(outer_rows, outer_rows) + sorting(inner_rows, inner_rows),
                _ => counted,
            }
        }
        _ => counted,
    };
    // Starting again costs something even when it finds nothing.
    operations + runs - 1.0
}

/// Whether a window needs an order that no sort or index beneath it can have given.
fn sorts_for_itself(flat: &Flat, id: usize) -> bool {
    let gives_order = |below: usize| flat[below].op == Op::Sort || flat[below].index.is_some();
    let needs_order = !flat[id].sort_keys.is_empty() || !flat[id].group_keys.is_empty();
    needs_order && !flat.subtree(id).any(gives_order)
}

/// Row operations to find the first `kept` of `rows` in order. Each row is compared with the last one kept, and those
/// that displace it go through a heap.
fn sorting(rows: f64, kept: f64) -> f64 {
    let kept = kept.max(1.0);
    let heaped = kept * (1.0 + (rows / kept).max(1.0).ln());
    (rows + heaped * kept.log2()) / COMPARISONS_PER_ROW
}

/// How many workers each did all of a node's work. In a parallel join whose inner side is not shared out, every worker
/// builds that side for itself. It counts once, so that work does not depend on how many workers were free.
fn copies(flat: &Flat) -> Vec<f64> {
    let mut shared_out: Vec<_> = flat.ids().map(|id| flat[id].parallel).collect();
    for id in flat.ids().rev() {
        shared_out[id] |= flat.inputs(id).any(|input| shared_out[input]);
    }
    let mut copies = vec![1.0; shared_out.len()];
    for id in flat.ids() {
        if let Some((outer, inner)) = flat.join_sides(id)
            && flat[id].join_method != Some(JoinMethod::NestedLoop)
            && (shared_out[outer] && !shared_out[inner])
            && let Some(gather) = flat.ancestors(id).find(|&above| flat[above].op == Op::Exchange)
        {
            let workers = loops(flat, inner).unwrap_or(1.0) / loops(flat, gather).unwrap_or(1.0).max(1.0);
            let planned = flat[gather].workers.map_or(1.0, |workers| f64::from(workers) + 1.0);
            copies[flat.subtree(inner)].fill(workers.min(planned).max(1.0));
        }
    }
    copies
}
