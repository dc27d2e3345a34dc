//! Changes in how tables are joined, and in what order.

use std::collections::{HashMap, HashSet};

use super::{Differ, Event, words};
use crate::compare::ChangeKind::*;
use crate::compare::Pair;
use crate::compare::view::View;
use crate::plan::{JoinMethod, JoinType};
use crate::words::{counted, list};
use crate::{Node, Op};

/// The most tables whose whole order can be taken in at a glance.
const SPELLED_OUT: usize = 4;

impl Differ<'_> {
    /// Returns whether the join order changed.
    pub(super) fn joins(&mut self) -> bool {
        let unordered = |(outer, inner): (u64, u64)| (outer.min(inner), outer.max(inner));
        let mut kept = HashSet::new();
        for ids in self.pairs().filter(|&ids| self.nodes(ids).after.op == Op::Join).collect::<Vec<_>>() {
            let sides = self.views.zip(ids).map(|(view, id)| view.shared_join(id));
            if !sides.map(|sides| sides.map(unordered)).differs() {
                kept.extend(sides.after.map(unordered));
                self.same_join(ids, sides.differs());
            }
        }
        let moved = self.views.map(|view| {
            let has_moved = |&id: &usize| view.shared_join(id).is_some_and(|sides| !kept.contains(&unordered(sides)));
            view.flat.ids().filter(has_moved).collect::<Vec<_>>()
        });
        let is_reordered = !moved.before.is_empty() && !moved.after.is_empty();
        if is_reordered {
            self.join_order(moved);
        }
        is_reordered
    }

    /// A join that brings the same two sets of tables together in both plans.
    fn same_join(&mut self, ids: Pair<usize>, is_swapped: bool) {
        let (joins, view) = (self.nodes(ids), self.views.after);
        let methods = joins.map(method).both().filter(Pair::differs);
        let types = joins.map(join_type).both().filter(Pair::differs);
        let is_swapped = is_swapped && !self.across_platforms;
        let Some((outer, inner)) =
            view.flat.join_sides(ids.after).filter(|_| methods.or(types).is_some() || is_swapped)
        else {
            return;
        };
        let [outer, inner] = [outer, inner].map(|side| view.source_names(side));
        let mut event = self.about(ids);
        if let Some(methods) = methods {
            event.says(JoinMethodChanged, format!("{} became a {}", methods.before, methods.after), words(methods));
        }
        if let Some(types) = types {
            event.says(JoinTypeChanged, format!("is now {}, not {}", types.after, types.before), words(types));
        }
        if is_swapped {
            let (inner_role, outer_role) = match joins.after.join_method {
                Some(JoinMethod::Hash) => ("is now hashed", "is no longer hashed"),
                Some(JoinMethod::NestedLoop) => ("is now the inner loop", "is now the outer loop"),
                _ => ("now comes second", "now comes first"),
            };
            let (smaller, role) = if inner.len() > outer.len() { (&outer, outer_role) } else { (&inner, inner_role) };
            let which = if let [table] = &smaller[..] { table } else { "that side" };
            let inner_sides = words(Pair { before: list(&outer), after: list(&inner) });
            event.says(JoinSidesSwapped, format!("sides swapped, so {which} {role}"), inner_sides.clone());
            event.kinds.push((JoinOrderChanged, inner_sides));
        }
        self.record(event);
    }

    fn join_order(&mut self, moved: Pair<Vec<usize>>) {
        let mut orders = self.views.zip(moved.as_ref()).map(|(view, joins)| order(view, joins));
        // From here on, a table goes by its id in the later plan.
        orders.before = orders.before.iter().filter_map(|&id| self.views.before.twins[id]).collect();
        let names = orders.as_ref().map(|order| order.iter().map(|&id| self.views.after.name(id)).collect::<Vec<_>>());
        let clause = if !orders.differs() {
            format!("{} are grouped differently", list(&names.after))
        } else if names.before.len().max(names.after.len()) <= SPELLED_OUT {
            format!("{} became {}", names.before.join(" → "), names.after.join(" → "))
        } else {
            self.outline(&orders, &names)
        };
        let nodes = self
            .views
            .zip(moved.as_ref())
            .map(|(view, joins)| joins.iter().flat_map(|&id| view.with_helpers(id)).collect());
        let mut event = Event::new("join order", nodes);
        event.says(JoinOrderChanged, clause, words(names.map(|names| names.join(", "))));

        let tally = |wanted| {
            self.views
                .zip(moved.as_ref())
                .map(|(view, joins)| joins.iter().filter(|&&id| method(&view.flat[id]) == Some(wanted)).count())
        };
        let methods = ["hash join", "merge join", "nested loop", "cross product", "range join"]
            .map(|method| (method, tally(method)));
        if methods.iter().any(|(_, tally)| tally.after < tally.before)
            && let Some((method, tally)) = methods.into_iter().find(|(_, tally)| tally.after > tally.before)
        {
            let values = tally.map(|joins| counted(joins as f64, method));
            let earlier = if tally.before == 0 { "none".to_owned() } else { tally.before.to_string() };
            event.says(JoinMethodChanged, format!("{} instead of {earlier}", values.after), words(values));
        }
        self.record(event);
    }

    /// A long join order in brief: where it starts, and the table whose move matters most.
    fn outline(&self, orders: &Pair<Vec<usize>>, names: &Pair<Vec<String>>) -> String {
        let earlier: HashMap<_, _> = orders.before.iter().zip(0..).collect();
        let moves = orders.after.iter().zip(0_usize..).filter_map(|(id, now)| Some((*id, *earlier.get(id)?, now)));
        let weight = |&(id, was, now): &(usize, usize, usize)| {
            let ids = Pair { before: self.views.after.twins[id].into_iter().collect(), after: vec![id] };
            (self.growth(&ids).abs() as u64, was.abs_diff(now))
        };
        let mut parts = Vec::new();
        let starts = names.as_ref().map(|names| names.first().cloned().unwrap_or_default());
        if starts.differs() {
            parts.push(format!("starts from {}, not {}", starts.after, starts.before));
        }
        if let Some((_, was, now)) = moves.filter(|&(_, was, now)| was != now && now > 0).max_by_key(weight) {
            parts.push(format!("{} comes {}, not {}", names.after[now], ordinal(now + 1), ordinal(was + 1)));
        }
        parts.join("; ")
    }
}

fn method(join: &Node) -> Option<&'static str> {
    Some(match join.join_method? {
        JoinMethod::NestedLoop if join.join_type == Some(JoinType::Cross) => "cross product",
        JoinMethod::NestedLoop => "nested loop",
        JoinMethod::Hash => "hash join",
        JoinMethod::Merge => "merge join",
        JoinMethod::Range => "range join",
    })
}

fn join_type(join: &Node) -> Option<&'static str> {
    Some(match join.join_type? {
        JoinType::Inner | JoinType::Cross => "an inner join",
        JoinType::Left | JoinType::Right => "an outer join",
        JoinType::Full => "a full join",
        JoinType::Semi | JoinType::RightSemi => "a semi join",
        JoinType::Anti | JoinType::RightAnti => "an anti join",
        JoinType::Mark => "a mark join",
    })
}

/// The paired sources beneath `joins`, in the order in which they are joined: the side that holds more goes first,
/// whether it is hashed or probes, and of equal sides the outer.
fn order(view: &View, joins: &[usize]) -> Vec<usize> {
    let View { flat, held, .. } = view;
    let (mut order, mut visited) = (Vec::new(), vec![false; held.len()]);
    let mut pending: Vec<_> = joins.iter().rev().copied().collect();
    while let Some(id) = pending.pop() {
        match flat.join_sides(id) {
            _ if std::mem::replace(&mut visited[id], true) => {}
            _ if flat[id].is_source() => order.extend(view.twins[id].and(Some(id))),
            Some((outer, inner)) if held[inner] > held[outer] => pending.extend([outer, inner]),
            Some((outer, inner)) => pending.extend([inner, outer]),
            None => pending.extend(flat.inputs(id).collect::<Vec<_>>().into_iter().rev()),
        }
    }
    order
}

fn ordinal(number: usize) -> String {
    let ending = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{ending}")
}
