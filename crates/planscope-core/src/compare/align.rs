//! Pairs the nodes of two plans by what they are, not by where they stand.
//!
//! Each round pairs the nodes that are still free and agree on a key, and each key is looser than the last. So the best
//! matches are made first, and the time stays linear.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};

use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use super::Pair;
use super::partitions::stem;
use super::view::{View, bare, details, expressions};
use crate::expr::equal_but_for_literals;
use crate::{Node, Op, Plan};

/// Whether two plans differ in nothing but their figures and their literals.
pub(super) fn are_alike(plans: Pair<&Plan>) -> bool {
    fn shape(node: &Node) -> impl PartialEq {
        let what = (node.op, &node.name, node.role, &node.label, node.correlated, node.partial, node.children.len());
        let access = (&node.table, &node.alias, node.access, &node.index, node.covering, node.automatic_index);
        let how = (node.join_type, node.join_method, &node.temp_reason, node.partitions, &node.distribution);
        (what, access, how, expressions(node).map(<[_]>::len))
    }
    // Two plans of one shape have as many nodes.
    plans.before.nodes().zip(plans.after.nodes()).all(|(before, after)| {
        let mut texts = expressions(before).into_iter().flatten().zip(expressions(after).into_iter().flatten());
        shape(before) == shape(after) && texts.all(|(before, after)| equal_but_for_literals(before, after))
    })
}

/// Pairs each node with the one in its place, for plans that are known to have one shape.
pub(super) fn by_position(views: &mut Pair<View>) {
    for view in [&mut views.before, &mut views.after] {
        view.twins = view.flat.ids().map(Some).collect();
    }
    mark_sources(views);
}

pub(super) fn by_meaning(views: &mut Pair<View>) {
    pair_sources(views);
    mark_sources(views);
    pair_operators(views);
}

fn pair_sources(views: &mut Pair<View>) {
    let relation = |view: &View, id: usize| {
        let node = &view.flat[id];
        let name = node.table.as_ref().or(node.label.as_ref()).map(|name| name.to_lowercase());
        node.is_source().then(|| hash((node.op, name)))
    };
    let nesting = views.as_ref().map(nesting);
    let keys = views.as_ref().zip(nesting).map(|(view, nesting)| {
        let keys_of = |id: usize| {
            let (node, relation, local) = (&view.flat[id], relation(view, id)?, &view.local[id]);
            let masked: Vec<_> = local.iter().map(|condition| &condition.masked).collect();
            let conditions: Vec<_> = node.where_terms.iter().chain(&node.filters).map(|text| bare(text)).collect();
            // Having no condition of its own says nothing about which scan this is.
            let if_filtered = |key| (!local.is_empty()).then_some(key);
            Some([
                Some(hash((relation, local, &node.alias, nesting[id]))),
                Some(hash((relation, conditions, &node.index, nesting[id]))),
                if_filtered(hash((relation, local))),
                if_filtered(hash((relation, masked))),
                Some(hash((relation, nesting[id]))),
                Some(relation),
                // A renamed CTE, or another partition of one table.
                Some(hash((node.op, node.table.as_ref().map(|table| family_or_stem(view, id, table))))),
            ])
        };
        view.flat.ids().map(keys_of).collect::<Vec<_>>()
    });
    pair_in_rounds(views, keys);
}

fn family_or_stem<'a>(view: &View<'a>, id: usize, table: &'a str) -> &'a str {
    match view.catalog.and_then(|catalog| catalog.table(&view.flat[id])) {
        Some(relation) => relation.partition_of.as_deref().unwrap_or(table),
        None => stem(table),
    }
}

/// How many subqueries enclose each node.
fn nesting(view: &View) -> Vec<usize> {
    let mut nesting = Vec::new();
    for id in view.flat.ids() {
        nesting
            .push(view.flat.parent(id).map_or(0, |parent| nesting[parent]) + usize::from(view.flat[id].is_subplan()));
    }
    nesting
}

/// Gives each pair of sources a random number, and each other node the sum of those beneath it.
fn mark_sources(views: &mut Pair<View>) {
    for (view, is_before) in [(&mut views.before, true), (&mut views.after, false)] {
        let View { flat, twins, sources, .. } = view;
        for id in flat.ids().rev() {
            sources[id] = match twins[id] {
                Some(twin) if flat[id].is_source() => hash(if is_before { id } else { twin }),
                _ => flat.inputs(id).fold(0, |sum, input| sources[input].wrapping_add(sum)),
            };
        }
        for id in flat.ids().filter(|&id| flat[id].op == Op::IndexProbe) {
            sources[id] = flat.parent(id).map_or(0, |parent| sources[parent]);
        }
    }
}

fn pair_operators(views: &mut Pair<View>) {
    let keys = views.as_ref().map(|view| {
        let flat = &view.flat;
        // One of the paired sources beneath each node, subqueries included.
        let mut anchors: Vec<_> =
            flat.ids().map(|id| if flat[id].is_source() { view.sources[id] } else { 0 }).collect();
        for id in flat.ids().rev() {
            anchors[id] = flat.children(id).map(|child| anchors[child]).fold(anchors[id], u64::max);
        }
        let keys_of = |id: usize| {
            let (node, sources) = (&flat[id], view.sources[id]);
            let kind = hash((node.op, node.partial, flat.is_helper(id)));
            let computed = details(node).map(|(_, texts)| texts.iter().map(|text| bare(text)).collect::<Vec<_>>());
            let sides = view.shared_join(id);
            let same = (node.op, &node.name, &node.index, &node.filters, &node.projections, &node.temp_reason);
            (!node.is_source()).then(|| {
                [
                    Some(match sides {
                        Some((outer, inner)) => hash((outer.min(inner), outer.max(inner))),
                        None => hash((same, &computed, sources)),
                    }),
                    (sources != 0).then(|| hash((kind, sources, sides.is_some()))),
                    // In another join order, the join that brings in the same table.
                    sides.map(|(_, inner)| inner),
                    (anchors[id] != 0).then(|| hash((kind, anchors[id]))),
                    // The same step over other tables.
                    (node.op != Op::Join && !flat.is_helper(id)).then(|| hash((kind, computed))),
                ]
            })
        };
        flat.ids().map(keys_of).collect()
    });
    pair_in_rounds(views, keys);
}

/// Equal keys pair from the leaves up, so that of two like nodes it is the upper one that was added.
fn pair_in_rounds<const ROUNDS: usize>(views: &mut Pair<View>, keys: Pair<Vec<Option<[Option<u64>; ROUNDS]>>>) {
    for round in 0..ROUNDS {
        let free = views
            .as_ref()
            .zip(keys.as_ref())
            .map(|(view, keys)| view.unpaired().filter_map(|id| Some((id, keys[id]?[round]?))).collect::<Vec<_>>());
        let mut waiting: HashMap<_, Vec<_>> = HashMap::new();
        free.before.into_iter().for_each(|(id, key)| waiting.entry(key).or_default().push(id));
        for (after, key) in free.after.into_iter().rev() {
            if let Some(before) = waiting.get_mut(&key).and_then(Vec::pop) {
                (views.before.twins[before], views.after.twins[after]) = (Some(after), Some(before));
            }
        }
    }
}

pub(super) fn hash(value: impl Hash) -> u64 {
    Xxh3DefaultBuilder::new().hash_one(value)
}
