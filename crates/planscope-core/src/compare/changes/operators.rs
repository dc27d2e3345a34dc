//! Changes in the operators above the scans and joins.

use super::{Differ, Event, Only, became, quoted, words};
use crate::compare::ChangeKind::*;
use crate::compare::Pair;
use crate::compare::view::{View, bare, details};
use crate::words::bytes;
use crate::{Node, Op};

impl Differ<'_> {
    /// Operators that only one plan has, unless they came with something that is already reported.
    pub(super) fn operators(&mut self) {
        let explained = self.explained();
        for only in Only::EITHER {
            let view = only.of(self.views);
            for id in view.unpaired().filter(|&id| !only.of(explained.as_ref())[id]) {
                let node = &view.flat[id];
                let is_sort = node.temp_reason.is_some() || node.op == Op::Sort;
                let is_plumbing = matches!(node.op, Op::Project | Op::Filter | Op::Join | Op::Cte) || node.is_source();
                let appends_partitions = || view.flat.subtree(id).any(|scan| self.families.of(view, scan).is_some());
                let is_worth_a_sentence = match node.op {
                    _ if self.across_platforms => false,
                    Op::Union if appends_partitions() => false,
                    _ => (is_sort && !node.partial) || !(is_plumbing || view.flat.is_helper(id)),
                };
                if is_worth_a_sentence {
                    self.one_operator(only, id);
                }
            }
        }
    }

    fn one_operator(&mut self, only: Only, id: usize) {
        let node = &only.of(self.views).flat[id];
        let mut event = Event::new("", only.holding(vec![id]));
        if let Some(reason) = &node.temp_reason {
            temporary_btree(only, reason, &mut event);
        } else {
            let (kind, what) = match node.op {
                Op::Sort if node.sort_keys.is_empty() => (only.pick(SortRemoved, SortAdded), "a sort".to_owned()),
                Op::Sort => (only.pick(SortRemoved, SortAdded), format!("a sort by {}", quoted(&node.sort_keys))),
                _ => (only.pick(OperatorRemoved, OperatorAdded), node.name.clone()),
            };
            event.says(
                kind,
                format!("{what} was {}", only.pick("removed", "added")),
                only.holding(Some(node.name.clone())),
            );
        }
        self.record(event);
    }

    /// Paired operators that work in another way, or on other keys.
    pub(super) fn operator_details(&mut self) {
        for ids in self.pairs() {
            let (nodes, mut event) = (self.nodes(ids), self.about(ids));
            let reasons = nodes.map(|node| node.temp_reason.as_deref());
            let names = nodes.map(Node::strategy);
            let is_finishing =
                |(view, id): (&View, usize)| view.with_helpers(id).iter().any(|&below| view.flat[below].partial);
            if let Some(only) = Only::with(reasons.map(|reason| reason.is_some())) {
                temporary_btree(only, only.of(reasons).unwrap_or_default(), &mut event);
            } else if let Some(reasons) = reasons.both().filter(Pair::differs) {
                event.subject.clear();
                let clause = format!("a temporary b-tree is now built for {}, not {}", reasons.after, reasons.before);
                event.says(OperatorChanged, clause, words(reasons));
            } else if names.differs() && !nodes.after.partial && !self.views.zip(ids).map(is_finishing).differs() {
                event.subject.clear();
                event.says(OperatorChanged, format!("{} became {}", names.before, names.after), words(names));
            }
            if let Some(moves) = nodes.map(|node| node.distribution.as_ref()).both().filter(Pair::differs) {
                let clause = format!("rows are distributed by {} instead of {}", moves.after, moves.before);
                event.says(DistributionChanged, clause, words(moves));
            }
            if !self.views.after.flat.is_helper(ids.after) {
                for ((heading, before), (_, after)) in details(nodes.before).into_iter().zip(details(nodes.after)) {
                    let texts = Pair { before, after };
                    // Not every method prints its keys.
                    let is_unprinted =
                        names.differs() && heading == "grouping" && (before.is_empty() || after.is_empty());
                    if !is_unprinted && differ_in_meaning(texts, heading == "order") {
                        let clause = became(heading, texts);
                        event.says(OperatorChanged, clause, words(texts.map(|texts| texts.join(", "))));
                    }
                }
            }
            self.record(event);
        }
    }

    pub(super) fn parallelism(&mut self) {
        let gathers = self.views.map(|view| {
            view.flat.ids().filter(|&id| view.flat[id].workers.is_some_and(|workers| workers > 0)).collect::<Vec<_>>()
        });
        if let Some(only) = Only::with(gathers.as_ref().map(|gathers| !gathers.is_empty())) {
            let workers = only.of(self.views).plan.nodes().filter_map(|node| node.workers).max().unwrap_or_default();
            let staff = crate::words::counted(workers.into(), "worker");
            let mut event = Event::new("", gathers);
            let clause = only.pick(
                format!("no longer runs in parallel; it had {staff}"),
                format!("now runs in parallel, with {staff}"),
            );
            event.says(only.pick(ParallelismLost, ParallelismGained), clause, only.holding(Some(workers.to_string())));
            self.record(event);
        }
    }

    pub(super) fn spills(&mut self) {
        if self.views.map(|view| view.plan.root.actual).both().is_none() {
            return;
        }
        let spilled = |view: &View, id: usize| view.flat[id].actual?.spilled_bytes;
        for only in Only::EITHER {
            let (view, other) = (only.of(self.views), only.other().of(self.views));
            for id in view.flat.ids() {
                let twin = view.twins[id];
                // That a removed operator no longer spills goes without saying.
                let is_news = twin.map_or(only == Only::After, |twin| spilled(other, twin).is_none());
                let Some(amount) = spilled(view, id).filter(|_| is_news) else { continue };
                let mut event = match twin {
                    Some(twin) => {
                        self.about(only.pick(Pair { before: id, after: twin }, Pair { before: twin, after: id }))
                    }
                    None => self.about_one(only, id),
                };
                let size = if amount > 0 { format!(" {}", bytes(amount)) } else { String::new() };
                let clause = only.pick("no longer spills to disk".to_owned(), format!("spills{size} to disk"));
                event.says(only.pick(SpillRemoved, SpillIntroduced), clause, only.holding(Some(amount.to_string())));
                self.record(event);
            }
        }
    }

    /// The fingerprints differ and nothing above says why, so this names the first node that does.
    pub(super) fn any_difference(&mut self) {
        let unpaired = |only: Only| {
            let view = only.of(self.views);
            Some((only, view.unpaired().find(|&id| view.flat[id].op != Op::Output)?))
        };
        if let Some((only, id)) = Only::EITHER.into_iter().find_map(unpaired) {
            return self.one_operator(only, id);
        }
        let spelled = |node: &Node| {
            let lists = [
                &node.where_terms,
                &node.join_conditions,
                &node.filters,
                &node.projections,
                &node.sort_keys,
                &node.group_keys,
            ];
            lists.map(|texts| texts.join(", "))
        };
        let mut differences = self.pairs().filter_map(|ids| {
            let Pair { before, after } = self.nodes(ids).map(spelled);
            let mut lists = before.into_iter().zip(after).map(|(before, after)| Pair { before, after });
            Some((ids, lists.find(|texts| texts.as_ref().map(|text| crate::expr::mask_literals(text)).differs())?))
        });
        // Two partitions of one table are no other plan.
        let is_partition = |ids: Pair<usize>| self.families.of(self.views.after, ids.after).is_some();
        let (mut event, clause, values) = match differences.next() {
            Some((ids, texts)) => {
                let Pair { before, after } =
                    texts.as_ref().map(|text| if text.is_empty() { "none".into() } else { quoted(&[text]) });
                (self.about(ids), format!("{before} became {after}"), words(texts))
            }
            None if self.pairs().any(|ids| is_partition(ids) && self.nodes(ids).map(|scan| &scan.table).differs()) => {
                return;
            }
            None => (Event::default(), "the same operators are arranged differently".to_owned(), Pair::default()),
        };
        event.says(OperatorChanged, clause, values);
        self.record(event);
    }
}

fn temporary_btree(only: Only, reason: &str, event: &mut Event) {
    let clause = format!("a temporary b-tree is {} built for {reason}", only.pick("no longer", "now"));
    event.says(only.pick(TempBtreeRemoved, TempBtreeIntroduced), clause, only.holding(Some(reason.to_owned())));
}

fn differ_in_meaning(texts: Pair<&[String]>, order_matters: bool) -> bool {
    let masked = |texts: &[String]| {
        let mut masked: Vec<_> = texts.iter().map(|text| bare(text).masked).collect();
        if !order_matters {
            masked.sort_unstable();
        }
        masked
    };
    texts.differs() && texts.map(masked).differs()
}
