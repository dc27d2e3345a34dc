//! Changes in which tables, partitions and subqueries are read.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{Differ, Event, Only, words};
use crate::Op;
use crate::compare::ChangeKind::*;
use crate::compare::Pair;
use crate::compare::view::View;
use crate::words::{count, counted, list};

/// A table gains a partition now and then. Reading half as many again is pruning that failed.
const PRUNING_FACTOR: f64 = 1.5;

impl Differ<'_> {
    pub(super) fn partitions(&mut self) {
        let mut scans: BTreeMap<_, Pair<Vec<usize>>> = BTreeMap::new();
        for only in Only::EITHER {
            let view = only.of(self.views);
            // A partition that is pruned while the statement runs stays in the plan.
            for id in view.flat.ids().filter(|&id| view.flat[id].actual.is_none_or(|actual| actual.loops != Some(0.0)))
            {
                if let Some(family) = self.families.of(view, id) {
                    let Pair { before, after } = scans.entry(family).or_default();
                    only.pick(before, after).push(id);
                }
            }
        }
        for (family, scans) in scans {
            let tables = self
                .views
                .zip(scans.as_ref())
                .map(|(view, ids)| ids.iter().map(|&id| &view.flat[id].table).collect::<HashSet<_>>().len() as f64);
            let event = Event { table: Some(family.to_owned()), ..Event::new(family, scans) };
            self.pruning(event, tables);
        }
        for ids in self.pairs() {
            if let Some(read) = self.nodes(ids).map(|scan| scan.partitions).both() {
                self.pruning(self.about(ids), read.map(|read| read as f64));
            }
        }
    }

    fn pruning(&mut self, mut event: Event, read: Pair<f64>) {
        let kind = match read {
            Pair { before, after } if before == after => return,
            Pair { before, after } if before > 0.0 && after >= before * PRUNING_FACTOR => PruningLost,
            Pair { before, after } if after > 0.0 && before >= after * PRUNING_FACTOR => PruningGained,
            _ => PartitionsChanged,
        };
        let clause = format!("reads {} instead of {}", counted(read.after, "partition"), count(read.before));
        event.says(kind, clause, words(read));
        self.record(event);
    }

    /// Tables that one plan reads and the other does not, with the operators that exist only for them.
    pub(super) fn tables(&mut self) {
        for only in Only::EITHER {
            let (view, other) = (only.of(self.views), only.other().of(self.views));
            let is_table =
                |&id: &usize| matches!(view.flat[id].op, Op::Scan | Op::Function) && view.flat[id].is_source();
            let scans: Vec<_> =
                view.unpaired().filter(is_table).filter(|&id| self.families.of(view, id).is_none()).collect();
            let Some(&first) = scans.first() else { continue };
            let mut seen = HashSet::new();
            let names: Vec<_> = scans
                .iter()
                .map(|&id| crate::words::subject(&view.flat[id]))
                .filter(|name| seen.insert(*name))
                .collect();
            let clause = match (&names[..], other.scans_of(names[0])) {
                ([table], 1..) => {
                    let Pair { before, after } = self.views.map(|view| view.scans_of(table));
                    format!("{table} is read {} instead of {}", occasions(after), occasions(before))
                }
                _ => format!("{} {}", only.pick("no longer reads", "now also reads"), list(&names)),
            };
            let mut event = Event::new("", only.holding(serving(view, &scans)));
            event.table = view.flat[first].table.clone().filter(|_| names.len() == 1);
            event.says(MajorSubtreeChange, clause, only.holding(Some(names.join(", "))));
            self.record(event);
        }
        for ids in self.pairs() {
            let tables = self.nodes(ids).map(|scan| scan.table.as_ref().filter(|_| scan.op == Op::Scan)).both();
            let families = self.views.zip(ids).map(|(view, id)| self.families.of(view, id));
            if let Some(tables) = tables.filter(|tables| tables.map(|table| table.to_lowercase()).differs())
                && families.both().is_none()
            {
                let mut event = self.about(ids);
                event.says(MajorSubtreeChange, format!("is read instead of {}", tables.before), words(tables));
                self.record(event);
            }
        }
    }

    /// Results that one plan computes apart and then reads, and the other merges into the query.
    pub(super) fn ctes(&mut self) {
        let is_cte = |view: &View, id: usize| matches!(view.flat[id].op, Op::Cte | Op::CteScan);
        for only in Only::EITHER {
            let view = only.of(self.views);
            let label = |id: usize| view.flat[id].label.as_deref();
            let kept: HashSet<_> = view.pairs().filter(|&(id, _)| is_cte(view, id)).map(|(id, _)| label(id)).collect();
            let nodes: Vec<_> = view.unpaired().filter(|&id| is_cte(view, id) && !kept.contains(&label(id))).collect();
            if nodes.is_empty() {
                continue;
            }
            let labels = Vec::from_iter(nodes.iter().filter_map(|&id| label(id)).collect::<BTreeSet<_>>());
            let mut event = Event::new(
                if labels.is_empty() { "a subquery".to_owned() } else { list(&labels) },
                only.holding(nodes),
            );
            let clause = only
                .pick("is now inlined, not computed apart", "is now materialized apart from the query, not inlined");
            event.says(only.pick(CteInlined, CteMaterialized), clause, only.holding(Some(labels.join(", "))));
            self.record(event);
        }
    }

    /// Tables that came into a subquery that runs for each outer row, or left one.
    pub(super) fn correlation(&mut self) {
        let repeated = self.views.map(|view| {
            let mut repeated: Vec<bool> = Vec::new();
            for id in view.flat.ids() {
                repeated.push(view.flat[id].correlated || view.flat.parent(id).is_some_and(|parent| repeated[parent]));
            }
            repeated
        });
        for only in Only::EITHER {
            let flipped = |ids: Pair<usize>| Only::with(repeated.as_ref().zip(ids).map(|(repeated, id)| repeated[id]));
            let scans: Vec<_> =
                self.pairs().filter(|&ids| self.nodes(ids).after.is_source() && flipped(ids) == Some(only)).collect();
            let names: Vec<_> = scans.iter().map(|ids| self.views.after.name(ids.after)).collect();
            let Some(&first) = scans.first() else { continue };
            let nodes = Pair {
                before: scans.iter().map(|ids| ids.before).collect(),
                after: scans.iter().map(|ids| ids.after).collect(),
            };
            let mut event = Event { subject: list(&names), nodes, ..self.about(first) };
            let clause = only.pick(
                "is no longer read by a correlated subquery",
                "is now read by a correlated subquery, once for each outer row",
            );
            event.says(only.pick(SubqueryDecorrelated, SubqueryCorrelated), clause, Pair::default());
            self.record(event);
        }
    }
}

fn occasions(times: usize) -> String {
    match times {
        1 => "once".to_owned(),
        2 => "twice".to_owned(),
        _ => format!("{} times", count(times as f64)),
    }
}

/// The scans, the joins and unions that attach them, and whatever lies between.
fn serving(view: &View, scans: &[usize]) -> Vec<usize> {
    let mut nodes = BTreeSet::new();
    for &scan in scans {
        nodes.extend(view.with_helpers(scan));
        for above in view.flat.ancestors(scan) {
            let is_alone = view.sources[above] == 0;
            let serves =
                view.twins[above].is_none() && (is_alone || matches!(view.flat[above].op, Op::Join | Op::Union));
            let is_new = serves && nodes.insert(above);
            if !is_new || !is_alone {
                break;
            }
        }
    }
    nodes.into_iter().collect()
}
