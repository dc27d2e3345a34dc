//! What deserves a look in one plan.

use serde::Serialize;
use strum::{Display, IntoStaticStr};

use super::flat::Flat;
use super::{Access, JoinMethod, Op, Plan, Work};
use crate::words::{bytes, count, counted, subject};

/// Fewer rows than this are read in about a millisecond, however badly.
const MANY_ROWS: f64 = 10_000.0;

/// A scan that keeps a tenth of its rows or less is where an index starts to pay.
const WASTEFUL_SHARE: f64 = 0.9;

/// Planners are routinely wrong by a few times, and choose other plans when wrong by an order of magnitude.
const BAD_ESTIMATE_FACTOR: f64 = 10.0;

/// An estimate that is wrong by fewer rows than this misleads no plan much.
const BAD_ESTIMATE_ROWS: f64 = 1_000.0;

/// Index look-ups in their thousands are ordinary; past this a hash join is usually worth a thought.
const MANY_SEARCHES: f64 = 10_000.0;

/// A scan that does less than one part in this many of the work is not why a query is slow.
const NEGLIGIBLE_PARTS: u64 = 50;

/// Something in a plan that may be why it is slow.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub kind: FindingKind,
    /// The node's position in [`Plan::nodes`].
    pub node: usize,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Display, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FindingKind {
    WastefulScan,
    BadEstimate,
    Spill,
    RepeatedLoop,
    AutomaticIndex,
}

impl Plan {
    /// What deserves a look, the costliest node first. Most of it shows only in a measured plan.
    pub fn findings(&self) -> Vec<Finding> {
        let flat = Flat::new(self);
        let misjudged = misjudged(&flat);
        let mut findings = Vec::new();
        for node in flat.ids() {
            let found = [
                (FindingKind::WastefulScan, wasteful_scan(&flat, node)),
                (FindingKind::RepeatedLoop, repeated_loop(&flat, node)),
                (FindingKind::Spill, spill(&flat, node)),
                (FindingKind::AutomaticIndex, automatic_index(&flat, node)),
                (FindingKind::BadEstimate, misjudged[node].then(|| bad_estimate(&flat, node)).flatten()),
            ];
            findings.extend(found.into_iter().filter_map(|(kind, what)| {
                what.map(|what| Finding { kind, node, message: format!("{}: {what}", subject(&flat[node])) })
            }));
        }
        let work = self.work_by_node();
        let least = Work::sum(work.iter().copied()).map_or(0, |all| all.total / NEGLIGIBLE_PARTS);
        // An estimate does its harm elsewhere, and a spill is slow out of proportion to its pages.
        findings.retain(|finding| {
            !matches!(finding.kind, FindingKind::WastefulScan | FindingKind::RepeatedLoop)
                || work[finding.node].is_none_or(|work| work.total >= least)
        });
        findings.sort_by_key(|finding| std::cmp::Reverse(work[finding.node].map(|work| work.total)));
        findings
    }
}

fn wasteful_scan(flat: &Flat, id: usize) -> Option<String> {
    let actual = flat[id].actual.filter(|_| flat[id].op == Op::Scan)?;
    let read = actual.rows + actual.rows_removed;
    // Some engines filter in a node of its own.
    let filter = flat.parent(id).filter(|&parent| flat[parent].op == Op::Filter);
    let kept = filter.and_then(|filter| flat[filter].actual).map_or(actual.rows, |filter| filter.rows);
    let is_filtered = filter.is_some() || !flat[id].filters.is_empty();
    // No index shortens a look-up that reads a row or two.
    let is_large = read >= MANY_ROWS && read > 2.0 * actual.loops.unwrap_or(1.0);
    let discarded = (read - kept) / read;
    (is_filtered && is_large && discarded >= WASTEFUL_SHARE).then(|| {
        let share = if discarded > 0.99 { "nearly all".to_owned() } else { format!("{:.0}%", discarded * 100.0) };
        format!("discards {share} of the {} rows that it reads; an index that fits its filter may help", count(read))
    })
}

fn repeated_loop(flat: &Flat, id: usize) -> Option<String> {
    let node = &flat[id];
    let (actual, loops) = (node.actual?, node.actual?.loops?);
    let read = actual.rows + actual.rows_removed;
    let is_reread = node.op == Op::Materialize || (node.is_source() && node.access != Some(Access::Search));
    // Workers count as loops too, and no plan has a hundred.
    if is_reread && loops >= 100.0 && read >= MANY_ROWS && read >= 2.0 * loops {
        Some(format!("is read {} times over, {} rows in all", count(loops), count(read)))
    } else if node.op == Op::Scan && loops >= MANY_SEARCHES {
        Some(format!("is searched {} times, once for each outer row", count(loops)))
    } else {
        None
    }
}

fn spill(flat: &Flat, id: usize) -> Option<String> {
    Some(match flat[id].actual?.spilled_bytes? {
        0 => "ran out of memory and spilled to disk".to_owned(),
        spilled => format!("ran out of memory and spilled {} to disk", bytes(spilled)),
    })
}

fn automatic_index(flat: &Flat, id: usize) -> Option<String> {
    flat[id].automatic_index.then(|| "an index is built for this statement alone; a lasting one may help".to_owned())
}

/// The rows expected and found in one loop.
fn expected_and_found(flat: &Flat, id: usize) -> Option<(f64, f64)> {
    let actual = flat[id].actual.filter(|actual| actual.loops != Some(0.0))?;
    Some((flat[id].estimate.rows?, actual.rows / actual.loops.unwrap_or(1.0)))
}

/// The nodes where a bad estimate begins. Those above inherit it, and would only repeat the finding.
fn misjudged(flat: &Flat) -> Vec<bool> {
    let mut may_stop_early = vec![false; flat.ids().len()];
    for id in flat.ids() {
        let node = &flat[id];
        let stops_input = node.op == Op::Limit || node.join_method == Some(JoinMethod::Merge);
        let takes_all = matches!(node.op, Op::Sort | Op::Hash | Op::Aggregate);
        let passed_down = stops_input || (may_stop_early[id] && !takes_all);
        flat.children(id).for_each(|child| may_stop_early[child] = passed_down);
    }
    let mut begins = vec![false; may_stop_early.len()];
    let mut inherited = begins.clone();
    for id in flat.ids().rev() {
        let is_wrong = expected_and_found(flat, id).is_some_and(|(expected, found)| {
            let (low, high) = (expected.min(found).max(1.0), expected.max(found));
            // A scan with no condition falls short only when a join or a limit above cut it short.
            let was_cut_short = may_stop_early[id] || (flat[id].is_source() && flat[id].conditions().next().is_none());
            high >= BAD_ESTIMATE_FACTOR * low && high - low >= BAD_ESTIMATE_ROWS && (found > expected || !was_cut_short)
        });
        let from_below = flat.inputs(id).any(|input| inherited[input]);
        begins[id] = is_wrong && !from_below && (flat[id].is_source() || !flat.is_helper(id));
        inherited[id] = begins[id] || from_below;
    }
    begins
}

fn bad_estimate(flat: &Flat, id: usize) -> Option<String> {
    let (expected, found) = expected_and_found(flat, id)?;
    Some(format!("the planner expected {} and found {}", counted(expected, "row"), count(found)))
}
