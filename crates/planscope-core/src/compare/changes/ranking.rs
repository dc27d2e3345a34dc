//! Weighs events by the work that they explain, and turns them into a few sentences.

use std::collections::HashMap;
use std::hash::Hash;

use super::{Differ, Event, MANY_LOOPS, words};
use crate::Work;
use crate::compare::ChangeKind::{self, JoinOrderChanged, LessWork, MoreWork};

use crate::compare::{Change, Pair, Verdict};
use crate::words::{count, counted, list};

/// A node that did not change gets a sentence if it accounts for this much of the difference in work.
const TELLING_SHARE: f64 = 0.25;

/// Sentences that always stand, and the most that may. Between the two, an event must explain [`MINOR_SHARE`].
const SENTENCES: std::ops::RangeInclusive<usize> = 3..=6;
const MINOR_SHARE: f64 = 0.03;

/// Pages say more to a reader than row operations, and are quoted if they make up this much of the difference.
const PAGES_SHARE: f64 = 0.02;

/// So few row operations take microseconds, and are not worth quoting.
const FEW_ROW_OPERATIONS: u64 = 100;

/// Figures closer than this factor are not worth quoting.
const NOTABLE_FACTOR: f64 = 1.2;

impl<'a> Differ<'a> {
    /// How much more work some nodes do; or how much more they cost, where work was not counted by node.
    pub(super) fn growth(&self, nodes: &Pair<Vec<usize>>) -> f64 {
        let amounts = match self.work(nodes) {
            Some(work) => work.map(|work| work.total as f64),
            None => self.cost(nodes),
        };
        amounts.after - amounts.before
    }

    fn work(&self, nodes: &Pair<Vec<usize>>) -> Option<Pair<Work>> {
        let work = self.views.zip(nodes.as_ref()).map(|(view, ids)| Work::sum(ids.iter().map(|&id| view.work[id])));
        let is_counted = !self.across_platforms && self.views.before.is_counted && self.views.after.is_counted;
        is_counted.then(|| work.map(Option::unwrap_or_default))
    }

    fn cost(&self, nodes: &Pair<Vec<usize>>) -> Pair<f64> {
        let costs = self.views.zip(nodes.as_ref()).map(|(view, ids)| ids.iter().map(|&id| view.costs[id]).sum());
        if self.across_platforms { Pair::default() } else { costs }
    }

    fn total_growth(&self) -> f64 {
        self.growth(&self.views.map(|view| view.flat.ids().collect()))
    }

    /// Nodes that stayed as they were, and yet do much of the work that was added or saved.
    pub(super) fn work_shifts(&mut self) {
        let (explained, total) = (self.explained(), self.total_growth());
        for ids in self.pairs().filter(|ids| !explained.before[ids.before] && !explained.after[ids.after]) {
            let nodes = self.nodes(ids);
            let Some(actual) =
                nodes.map(|node| node.actual).both().filter(|_| !self.views.after.flat.is_helper(ids.after))
            else {
                continue;
            };
            let mut event = self.about(ids);
            if total == 0.0 || self.growth(&event.nodes) / total < TELLING_SHARE {
                continue;
            }
            let loops = actual.map(|actual| actual.loops.unwrap_or(1.0));
            let rows = actual.map(|actual| actual.rows + actual.rows_removed);
            let is_repeated = is_notable(loops) && loops.before.max(loops.after) >= MANY_LOOPS;
            let kept = actual.map(|actual| actual.rows);
            let (clause, values) = if is_repeated {
                let verb = if nodes.after.where_terms.is_empty() { "runs" } else { "is searched" };
                (format!("{verb} {} instead of {}", counted(loops.after, "time"), count(loops.before)), loops)
            } else if is_notable(rows) {
                let verb = if nodes.after.is_source() { "reads" } else { "handles" };
                (format!("{verb} {} instead of {}", counted(rows.after, "row"), count(rows.before)), rows)
            } else if is_notable(actual.map(|actual| actual.own_pages.unwrap_or_default() as f64)) {
                (format!("touches {} pages for about as many rows", if total > 0.0 { "more" } else { "fewer" }), rows)
            } else if is_notable(kept) {
                (format!("keeps {} instead of {}", counted(kept.after, "row"), count(kept.before)), kept)
            } else {
                continue;
            };
            let kind = if self.verdict == Verdict::Regressed { MoreWork } else { LessWork };
            let values = words(values.map(f64::round));
            // How often a table is searched follows from its place in the join order.
            if let Some(order) = self.events.iter_mut().find(|event| is_repeated && event.is_join_order()) {
                order.says(kind, format!("{} {clause}", event.subject), values);
                order.absorb_nodes(event.nodes);
            } else {
                event.says(kind, clause, values);
                self.record(event);
            }
        }
    }

    pub(super) fn ranked(mut self) -> Vec<Change> {
        let events = std::mem::take(&mut self.events);
        let events = self.merge_repeats(merge_twins(events));
        let total = if self.verdict == Verdict::Unchanged { 0.0 } else { self.total_growth() };
        let mut events: Vec<_> = events.into_iter().map(|event| (self.growth(&event.nodes), event)).collect();
        let moved: f64 = events.iter().map(|(growth, _)| growth.abs()).sum();
        let is_minor = |growth: f64| growth.abs() < MINOR_SHARE * moved;
        // What pushes the way that the total went comes before what pushes against it.
        let rank = |(growth, event): &(f64, Event)| {
            (!is_minor(*growth), growth * total > 0.0, growth.abs(), self.stake(event))
        };
        events.sort_by(|a, b| rank(b).partial_cmp(&rank(a)).unwrap_or(std::cmp::Ordering::Equal));

        let is_alone = events.len() == 1;
        let stands = |(at, (growth, event)): &(usize, (f64, Event))| {
            at < SENTENCES.start() || (at < SENTENCES.end() && !is_minor(*growth)) || event.is_join_order()
        };
        let (mut major, mut minor): (Vec<_>, Vec<_>) = events.into_iter().enumerate().partition(stands);
        if minor.len() == 1 {
            major.append(&mut minor);
        }
        let mut subjects: Vec<_> = minor.iter().filter_map(|(_, (_, event))| event.table.clone()).collect();
        subjects.sort_unstable();
        subjects.dedup();
        let concern = if subjects.is_empty() { String::new() } else { format!(", at {}", list(&subjects)) };
        let rest = format!(
            "{}{concern}",
            counted(minor.len() as f64, if moved > 0.0 { "smaller change" } else { "more change" })
        );

        let major = major.into_iter().map(|(_, (_, event))| (self.sentence(&event, is_alone), event));
        let minor = minor.into_iter().map(|(_, (_, event))| (rest.clone(), event));
        major.chain(minor).flat_map(|(message, event)| event.into_changes(message)).collect()
    }

    /// What ranks events when no work or cost does: the size of the table, and a change for the worse first.
    fn stake(&self, event: &Event) -> (bool, f64) {
        let rows = event.nodes.after.first().and_then(|&id| self.views.after.table_rows(id));
        (event.kinds[0].0.is_for_the_worse(), rows.unwrap_or_default())
    }

    /// One event for the same thing happening in many places, such as the partitions of a table.
    fn merge_repeats(&self, events: Vec<Event>) -> Vec<Event> {
        let groups = grouped(events, |event| {
            let kinds: Vec<ChangeKind> = event.kinds.iter().map(|(kind, _)| *kind).collect();
            self.family(event)
                .map(|family| (family, kinds))
                .ok_or_else(|| (event.subject.clone(), event.clauses.clone()))
        });
        let merge = |(mut first, others): (Event, Vec<Event>)| {
            let places = others.len() as f64 + 1.0;
            match (self.family(&first), first.clauses.last_mut()) {
                _ if others.is_empty() => {}
                (Some(family), _) => {
                    first.subject = format!("{family}, in {} such as {}", counted(places, "partition"), first.subject);
                    first.table = Some(family.to_owned());
                }
                (_, last) => last.into_iter().for_each(|last| *last += &format!(", in {}", counted(places, "place"))),
            }
            others.into_iter().for_each(|other| first.absorb_nodes(other.nodes));
            first
        };
        groups.into_iter().map(merge).collect()
    }

    /// The partitioned table, if the event is about one of its partitions.
    fn family(&self, event: &Event) -> Option<&'a str> {
        let scan = event.nodes.after.first().filter(|&&id| self.views.after.flat[id].table == event.table)?;
        self.families.of(self.views.after, *scan)
    }

    fn sentence(&self, event: &Event, is_alone: bool) -> String {
        let colon = if event.subject.is_empty() { "" } else { ": " };
        // An engine that counts only totals still tells what a sole change did.
        let totals = || self.views.map(|view| view.plan.work()).both().filter(|_| is_alone && !self.across_platforms);
        let figures = match self.work(&event.nodes).or_else(totals) {
            Some(work) => {
                let pages = work.map(|work| work.pages.unwrap_or_default() as f64);
                let has_pages = !self.views.map(|view| view.plan.counters.pages.is_some()).differs();
                let growth = |amounts: Pair<u64>| amounts.after as f64 - amounts.before as f64;
                let by_rows = growth(work.map(|work| work.rows)) / growth(work.map(|work| work.total));
                let agrees = by_rows < 1.0 - PAGES_SHARE;
                let says_rows = matches!(event.kinds[0].0, MoreWork | LessWork);
                let are_few = work.before.rows.max(work.after.rows) < FEW_ROW_OPERATIONS;
                let rows = || {
                    figures(work.map(|work| work.rows as f64), "", " row operations").filter(|_| !says_rows && !are_few)
                };
                figures(pages, "", " pages").filter(|_| has_pages && agrees).or_else(rows)
            }
            None => figures(self.cost(&event.nodes), "cost ", ""),
        };
        format!("{}{colon}{}{}", event.subject, event.clauses.join("; "), figures.unwrap_or_default())
    }
}

impl Event {
    fn is_join_order(&self) -> bool {
        self.kinds[0].0 == JoinOrderChanged
    }

    fn absorb_nodes(&mut self, nodes: Pair<Vec<usize>>) {
        self.nodes.before.extend(nodes.before);
        self.nodes.after.extend(nodes.after);
    }

    fn into_changes(self, message: String) -> impl Iterator<Item = Change> {
        let Self { kinds, table, nodes, .. } = self;
        kinds.into_iter().map(move |(kind, Pair { before, after })| Change {
            kind,
            message: message.clone(),
            table: table.clone(),
            before,
            after,
            nodes: nodes.clone(),
        })
    }
}

/// One event for all that happened to the same nodes.
fn merge_twins(events: Vec<Event>) -> Vec<Event> {
    let groups = grouped(events, |event| (event.nodes.before.clone(), event.nodes.after.clone(), event.table.clone()));
    let merge = |(mut first, others): (Event, Vec<Event>)| {
        for other in others {
            first.clauses.extend(other.clauses);
            first.kinds.extend(other.kinds);
        }
        first
    };
    groups.into_iter().map(merge).collect()
}

/// The first event of each key, in order, with the others of that key.
fn grouped<K: Eq + Hash>(events: Vec<Event>, key: impl Fn(&Event) -> K) -> Vec<(Event, Vec<Event>)> {
    let (mut groups, mut places): (Vec<(Event, Vec<Event>)>, HashMap<_, _>) = Default::default();
    for event in events {
        let at = *places.entry(key(&event)).or_insert(groups.len());
        match groups.get_mut(at) {
            Some((_, others)) => others.push(event),
            None => groups.push((event, Vec::new())),
        }
    }
    groups
}

fn is_notable(amounts: Pair<f64>) -> bool {
    let Pair { before, after } = amounts.map(f64::round);
    before.max(after) > before.min(after) * NOTABLE_FACTOR
}

fn figures(amounts: Pair<f64>, prefix: &str, unit: &str) -> Option<String> {
    let unit = if amounts.after == 1.0 { unit.trim_end_matches('s') } else { unit };
    is_notable(amounts).then(|| format!(" ({prefix}{} → {}{unit})", count(amounts.before), count(amounts.after)))
}
