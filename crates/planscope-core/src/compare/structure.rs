//! The verdict for plans that have neither counters nor costs.

use super::facts::TINY_TABLE_ROWS;
use super::view::View;
use super::{Change, ChangeKind, Options, Pair, Verdict, verdict};
use crate::Op;
use crate::plan::{Access, JoinMethod};

/// A search finds a small part of its table, so sorting what it finds weighs less than scanning that table.
const SEARCHED_SHARE: f64 = 0.1;

impl ChangeKind {
    pub(super) fn is_for_the_worse(self) -> bool {
        use ChangeKind::*;
        matches!(self, SearchToScan | AutomaticIndexIntroduced | TempBtreeIntroduced | SortAdded | PruningLost)
    }

    fn is_for_the_better(self) -> bool {
        use ChangeKind::*;
        matches!(self, ScanToSearch | AutomaticIndexRemoved | TempBtreeRemoved | SortRemoved | PruningGained)
    }
}

/// Weighs the changes for the worse against those for the better, each by the size of its table.
pub(super) fn verdict(views: Pair<&View>, changes: &[Change], options: &Options) -> Verdict {
    let (mut worse, mut better) = (Vec::new(), Vec::new());
    for change in changes {
        let nodes = views.zip(change.nodes.as_ref());
        let quadratic =
            nodes.map(|(view, ids)| change.kind == ChangeKind::JoinMethodChanged && tries_every_pair(view, ids));
        if change.kind.is_for_the_worse() || (quadratic.after && !quadratic.before) {
            worse.extend(stake(nodes.after));
        } else if change.kind.is_for_the_better() || (quadratic.before && !quadratic.after) {
            better.extend(stake(nodes.before));
        }
    }
    match (worse.is_empty(), better.is_empty()) {
        (true, true) => Verdict::Unchanged,
        (false, true) => Verdict::Regressed,
        (true, false) => Verdict::Improved,
        (false, false) => {
            let stakes = Pair { before: better, after: worse }.map(|stakes| stakes.into_iter().sum::<Option<f64>>());
            stakes.both().map_or(Verdict::Unchanged, |stakes| verdict::by_growth(stakes, options))
        }
    }
}

/// The rows at stake beneath some nodes, or that their number is unknown. Nothing if all their tables are tiny.
fn stake((view, ids): (&View, &Vec<usize>)) -> Option<Option<f64>> {
    let mut scans: Vec<_> =
        ids.iter().flat_map(|&id| view.flat.subtree(id)).filter(|&id| view.flat[id].op == Op::Scan).collect();
    scans.sort_unstable();
    scans.dedup();
    let is_tiny = |&id: &usize| view.table_rows(id).is_some_and(|rows| rows < TINY_TABLE_ROWS as f64);
    let rows_read = |&id: &usize| {
        let is_searched = view.flat[id].access == Some(Access::Search) && !view.flat[id].automatic_index;
        view.table_rows(id).map(|rows| if is_searched { rows * SEARCHED_SHARE } else { rows })
    };
    if scans.is_empty() {
        return Some(None);
    }
    (!scans.iter().all(is_tiny)).then(|| scans.iter().map(rows_read).sum())
}

/// Whether some join is a nested loop that no index helps.
fn tries_every_pair(view: &View, ids: &[usize]) -> bool {
    let is_searched = |inner| view.flat.subtree(inner).any(|id| view.flat[id].access == Some(Access::Search));
    let mut loops = ids.iter().filter(|&&id| view.flat[id].join_method == Some(JoinMethod::NestedLoop));
    loops.any(|&id| view.flat.join_sides(id).is_some_and(|(_, inner)| !is_searched(inner)))
}
