//! How alike two plans are, over their pairing.

use std::collections::BTreeSet;

use super::align::hash;
use super::view::{View, bare, details, expressions};
use super::{Pair, Similarity};
use crate::expr::columns;
use crate::plan::JoinType;
use crate::{Node, Op, Plan};

/// The shares of the structural, operator and property scores in the overall one.
const SHARES: [f64; 3] = [0.4, 0.4, 0.2];

/// The credit for an operator that does the same job by another method: a scan for a search, a hash join for a loop.
const OTHER_METHOD_CREDIT: f64 = 0.5;

impl Similarity {
    /// For plans that differ in their literals at most.
    pub(super) fn of_alike(plans: Pair<&Plan>) -> Self {
        let mut similarity = Self { structural: 1.0, operator: 1.0, ..Self::default() };
        for (before, after) in plans.before.nodes().zip(plans.after.nodes()) {
            let nodes = Pair { before, after };
            similarity.operators = similarity.operators.map(|count| count + 1);
            similarity.note(if nodes.map(expressions).differs() { overlap(nodes.map(properties)) } else { 1.0 });
        }
        similarity.property /= similarity.operators.after as f64;
        similarity.weighed()
    }

    /// Across platforms only the logical operators count, and their methods do not.
    pub(super) fn of(views: Pair<&View>, across_platforms: bool) -> Self {
        let counts = |view: &View, id: usize| {
            let is_logical =
                || !view.flat.is_helper(id) && !matches!(view.flat[id].op, Op::Project | Op::Filter | Op::Cte);
            !across_platforms || is_logical()
        };
        let pairs: Vec<_> =
            views.before.pairs().filter(|&(a, b)| counts(views.before, a) && counts(views.after, b)).collect();
        let ids = Pair {
            before: pairs.iter().map(|pair| pair.0).collect(),
            after: pairs.iter().map(|pair| pair.1).collect(),
        };
        let places = views.zip(ids).map(|(view, ids): (_, Vec<_>)| places(view, &ids));
        let operators = views.map(|view| view.flat.ids().filter(|&id| counts(view, id)).count());
        let total = operators.before + operators.after;

        let mut similarity = Self { operators, structure_mismatches: total - 2 * pairs.len(), ..Self::default() };
        let mut surplus_by_level = vec![0_isize; pairs.len()];
        for &(before, after) in &pairs {
            let place = Pair { before: places.before[before], after: places.after[after] };
            surplus_by_level[place.before.level] += 1;
            surplus_by_level[place.after.level] -= 1;
            let has_moved = place.before.parent.and_then(|parent| views.before.twins[parent]) != place.after.parent;
            similarity.structure_mismatches += usize::from(has_moved);

            let nodes = Pair { before: &views.before.flat[before], after: &views.after.flat[after] };
            let other_method =
                !across_platforms && nodes.map(|node| (node.access, node.join_method, node.strategy())).differs();
            similarity.type_mismatches += usize::from(other_method);
            similarity.operator += if other_method { OTHER_METHOD_CREDIT } else { 1.0 };

            similarity.note(overlap(nodes.map(if across_platforms { portable_properties } else { properties })));
        }
        let off_level: isize = surplus_by_level.iter().filter(|surplus| surplus.is_positive()).sum();
        let share = |matched: f64| if total == 0 { 1.0 } else { 2.0 * matched / total as f64 };
        similarity.structural = share(pairs.len() as f64 - off_level as f64);
        similarity.operator = share(similarity.operator);
        similarity.property = if pairs.is_empty() { share(0.0) } else { similarity.property / pairs.len() as f64 };
        similarity.weighed()
    }

    /// Counts how far the properties of one pair of nodes agree.
    fn note(&mut self, agreement: f64) {
        self.property_mismatches += usize::from(agreement < 1.0);
        self.property += agreement;
    }

    fn weighed(self) -> Self {
        let scores = [self.structural, self.operator, self.property];
        Self { overall: scores.iter().zip(SHARES).map(|(score, share)| score * share).sum(), ..self }
    }
}

/// Where a node stands among the paired nodes, so that one added node does not shift every level beneath it.
#[derive(Clone, Copy, Default)]
struct Place {
    parent: Option<usize>,
    level: usize,
}

fn places(view: &View, paired: &[usize]) -> Vec<Place> {
    let mut is_paired = vec![false; view.twins.len()];
    paired.iter().for_each(|&id| is_paired[id] = true);
    let mut places: Vec<Place> = Vec::with_capacity(is_paired.len());
    for id in view.flat.ids() {
        places.push(match view.flat.parent(id) {
            Some(parent) if is_paired[parent] => Place { parent: Some(parent), level: places[parent].level + 1 },
            Some(parent) => places[parent],
            None => Place::default(),
        });
    }
    places
}

fn overlap(properties: Pair<BTreeSet<u64>>) -> f64 {
    let Pair { before, after } = properties;
    2.0 * before.intersection(&after).count() as f64 / (before.len() + after.len()) as f64
}

fn identity(node: &Node) -> u64 {
    let join_type =
        node.join_type.map(JoinType::leftward).filter(|kind| !matches!(kind, JoinType::Inner | JoinType::Cross));
    hash((node.table.as_ref().map(|table| table.to_lowercase()), join_type))
}

fn properties(node: &Node) -> BTreeSet<u64> {
    let mut properties = BTreeSet::from([identity(node)]);
    properties.extend(node.index.as_ref().map(|index| hash((index, node.covering))));
    properties.extend(node.automatic_index.then(|| hash("automatic")));
    properties.extend(node.temp_reason.as_ref().map(hash));
    let conditions = [("search", &node.where_terms[..]), ("join", &node.join_conditions), ("filter", &node.filters)];
    for (heading, texts) in details(node).into_iter().chain(conditions) {
        properties.extend(texts.iter().enumerate().map(|(at, text)| hash((heading, at, bare(text)))));
    }
    properties.extend(node.projections.iter().map(|text| hash(bare(text))));
    properties
}

/// Engines spell expressions differently, but name the same columns in their keys.
fn portable_properties(node: &Node) -> BTreeSet<u64> {
    node.group_keys
        .iter()
        .chain(&node.sort_keys)
        .flat_map(|text| columns(text))
        .map(hash)
        .chain([identity(node)])
        .collect()
}
