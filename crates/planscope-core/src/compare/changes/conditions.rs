//! Changes in conditions: which there are, where they are applied, and in what order.

use std::collections::{HashMap, HashSet};

use super::{Differ, Only, became, quoted, words};
use crate::compare::ChangeKind::*;
use crate::compare::Pair;
use crate::compare::view::{View, bare, details};
use crate::expr::{Canonical, Kind, lex};
use crate::{Node, Op};

/// A condition as a node applies it.
struct Applied<'a> {
    node: usize,
    text: &'a str,
    masked: String,
}

fn applied<'a>(view: &View<'a>) -> Vec<Applied<'a>> {
    let of_node =
        |node| view.flat.node(node).conditions().map(move |text| Applied { node, text, masked: bare(text).masked });
    view.flat.ids().filter(|&id| view.flat[id].op != Op::IndexProbe).flat_map(of_node).collect()
}

impl Differ<'_> {
    pub(super) fn conditions(&mut self, is_reordered: bool) {
        let conditions = self.views.map(applied);
        self.pushdown(conditions.as_ref());
        self.rewritten(conditions.as_ref(), is_reordered);
        for ids in self.pairs() {
            let nodes = self.nodes(ids);
            let lists = [nodes.map(|node| &node.filters), nodes.map(|node| &node.join_conditions)];
            if let Some(texts) = lists.into_iter().find(|texts| are_permuted(*texts)) {
                let mut event = self.about(ids);
                let clause = format!("conditions were reordered, and {} comes first", quoted(&texts.after[..1]));
                event.says(ConditionsReordered, clause, words(texts.map(|texts| texts.join(" AND "))));
                self.record(event);
            }
        }
    }

    /// A condition that a scan applies in one plan, and a later operator in the other.
    fn pushdown(&mut self, conditions: Pair<&Vec<Applied>>) {
        for only in Only::EITHER {
            let (view, other) = (only.of(self.views), only.other().of(self.views));
            let late = only.other().of(conditions).iter().filter(|condition| other.flat[condition.node].op != Op::Scan);
            let late: HashSet<_> = late.map(|condition| &condition.masked).collect();
            let is_local =
                |view: &View, id: usize, masked: &String| view.local[id].iter().any(|local| local.masked == *masked);
            for Applied { node, text, masked } in only.of(conditions) {
                if let Some(twin) =
                    view.twins[*node].filter(|_| view.flat[*node].op == Op::Scan && late.contains(masked))
                    && is_local(view, *node, masked)
                    && !is_local(other, twin, masked)
                {
                    let mut event =
                        self.about(only.pick(Pair { before: *node, after: twin }, Pair { before: twin, after: *node }));
                    let clause =
                        format!("{} is {} pushed down to the scan", quoted(&[text]), only.pick("no longer", "now"));
                    event.says(only.pick(PushdownLost, PushdownGained), clause, only.holding(Some((*text).to_owned())));
                    self.record(event);
                }
            }
        }
    }

    /// Conditions that only one plan has, wherever it applies them.
    fn rewritten(&mut self, conditions: Pair<&Vec<Applied>>, is_reordered: bool) {
        let explained = self.explained();
        // By the node of the later plan, where there is one.
        let mut found: HashMap<_, Pair<Vec<&str>>> = HashMap::new();
        for only in Only::EITHER {
            let view = only.of(self.views);
            let elsewhere: HashSet<_> = only.other().of(conditions).iter().map(|condition| &condition.masked).collect();
            for &Applied { node, text, ref masked } in only.of(conditions) {
                let twin = view.twins[node];
                // The conditions of an added table or operator come with it, and another join order implies others.
                let is_implied =
                    (twin.is_none() && view.flat[node].op != Op::Filter) || (is_reordered && equates_columns(text));
                if !elsewhere.contains(masked) && !is_implied {
                    let ids = only.pick((twin, Some(node)), (Some(node), twin));
                    let Pair { before, after } = found.entry(ids).or_default();
                    only.pick(before, after).push(text);
                }
            }
        }
        let mut found = Vec::from_iter(found);
        found.sort_unstable_by_key(|(ids, _)| *ids);
        for ((after, before), texts) in found {
            // An index brings conditions of its own, such as the range around a LIKE.
            if (texts.before.is_empty() || texts.after.is_empty()) && after.is_some_and(|id| explained.after[id]) {
                continue;
            }
            let clause = became("condition", texts.as_ref().map(Vec::as_slice));
            let mut event = match (before, after) {
                (Some(before), Some(after)) => self.about(Pair { before, after }),
                (Some(id), None) => self.about_one(Only::Before, id),
                (_, id) => self.about_one(Only::After, id.unwrap_or_default()),
            };
            event.says(ConditionChanged, clause, texts.map(|texts| (!texts.is_empty()).then(|| texts.join(" AND "))));
            self.record(event);
        }
    }

    /// The same expression with another literal.
    pub(super) fn values(&mut self) {
        for ids in self.pairs().filter(|&ids| self.nodes(ids).after.op != Op::IndexProbe).collect::<Vec<_>>() {
            let Pair { before, after } = self.nodes(ids).map(spelled);
            let is_new = |new: &Canonical| !before.iter().any(|(_, _, old)| old == new);
            let changed = after.iter().filter(|(_, _, new)| is_new(new)).find_map(|(heading, text, new)| {
                let (_, old, _) =
                    before.iter().find(|(old_heading, _, old)| old_heading == heading && old.masked == new.masked)?;
                Some((heading, Pair { before: old, after: text }))
            });
            if let Some((heading, texts)) = changed {
                let mut event = self.about(ids);
                let clause = became(heading, texts.map(std::slice::from_ref));
                event.says(ValueChanged, clause, words(texts));
                self.record(event);
            }
        }
    }
}

fn spelled(node: &Node) -> Vec<(&'static str, &str, Canonical)> {
    let details =
        details(node).into_iter().flat_map(|(heading, texts)| texts.iter().map(move |text| (heading, &**text)));
    let conditions = node.conditions().map(|text| ("condition", text));
    conditions.chain(details).map(|(heading, text)| (heading, text, bare(text))).collect()
}

fn are_permuted(texts: Pair<&Vec<String>>) -> bool {
    if texts.before.len() != texts.after.len() || texts.before.len() < 2 || !texts.differs() {
        return false;
    }
    let mut masked = texts.map(|texts| texts.iter().map(|text| bare(text).masked).collect::<Vec<_>>());
    let in_another_order = masked.differs();
    masked.before.sort_unstable();
    masked.after.sort_unstable();
    in_another_order && !masked.differs()
}

fn equates_columns(text: &str) -> bool {
    lex(text).all(|token| {
        matches!(token.kind, Kind::Word | Kind::QuotedName | Kind::Open | Kind::Close)
            || ["=", ".", "::"].contains(&token.text)
    })
}
