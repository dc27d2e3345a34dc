//! Puts a finished search into the words of an [`Advice`].

use planscope_core::compare::{Basis, Pair};
use planscope_core::run::{Index, Relation, RelationKind};
use planscope_core::words::list;

use super::queries::Query;
use super::search::Search;
use super::{Advice, AdvisedIndex, Helped, SpareIndex};
use crate::indexes::{facts, shapes, uses, with_parts};

pub fn advice(
    platform: &str,
    search: &Search,
    relations: &[Relation],
    candidates_tried: usize,
    mut warnings: Vec<String>,
) -> Advice {
    let mut total = Pair::default();
    for (calls, amount) in search.queries.iter().filter_map(|query| Some((query.calls, amount(query)?))) {
        total = total.zip(amount).map(|(total, amount): (f64, f64)| total + calls * amount);
    }
    warnings.extend(doubts(search, relations));
    let (redundant, unused) =
        spare(platform, search, relations).into_iter().partition(|index| index.served_by.is_some());
    Advice {
        platform: platform.to_owned(),
        method: search.meter.sandbox.method(),
        basis: if search.meter.measures { Basis::Measured } else { Basis::Estimated },
        candidates_tried,
        total,
        indexes: advised(search, relations),
        redundant,
        unused,
        warnings,
    }
}

fn amount(query: &Query) -> Option<Pair<f64>> {
    Pair { before: &query.original, after: &query.current }.map(|state| state.is_known.then_some(state.amount)).both()
}

fn advised(search: &Search, relations: &[Relation]) -> Vec<AdvisedIndex> {
    let mut indexes = Vec::new();
    for chosen in &search.chosen {
        let table =
            relations.iter().find(|table| table.key() == chosen.candidate.table).map_or("", |table| &table.name);
        indexes.push(AdvisedIndex {
            index: facts(&chosen.candidate.index, table, &chosen.built),
            gain: 0.0,
            helps: Vec::new(),
        });
    }
    let saving = |query: &Query| query.calls * (query.original.amount - query.current.amount);
    let mut helped: Vec<_> = search.queries.iter().filter(|query| saving(query) > 0.0).collect();
    helped.sort_by(|a, b| saving(b).total_cmp(&saving(a)));
    for query in helped {
        let all = indexes.iter_mut().zip(&search.chosen);
        let used: Vec<_> = all.filter(|(_, chosen)| uses(&query.current.plan, &chosen.built)).collect();
        let share = amount(query).map_or(0.0, |_| saving(query) / used.len() as f64);
        for (index, _) in used {
            index.gain += share;
            index.helps.push(Helped { id: query.id.clone(), amount: amount(query) });
        }
    }
    indexes
}

/// The database's own indexes that it could do without. A unique one is a constraint, and so never spare.
fn spare(platform: &str, search: &Search, relations: &[Relation]) -> Vec<SpareIndex> {
    let mut spare = Vec::new();
    for table in relations.iter().filter(|table| table.partition_of.is_none()) {
        let is_used = |index: &Index| {
            let index = with_parts(index, table, relations);
            search.queries.iter().any(|query| uses(&query.current.plan, &index))
        };
        let own: Vec<_> = shapes(platform, table).collect();
        let advised = search.chosen.iter().map(|chosen| &chosen.candidate).filter(|it| it.table == table.key());
        for (at, (index, shape)) in own.iter().enumerate().filter(|(_, (index, _))| !index.unique) {
            // Of two that are the same, only the later is redundant.
            let stand_in = own.iter().enumerate().find(|(other_at, (other, other_shape))| {
                other_shape.serves(shape) && (*other_at < at || other.unique || !shape.serves(other_shape))
            });
            let advised = || advised.clone().find(|it| it.index.shape.serves(shape)).map(|it| &it.index.name);
            let served_by = stand_in.map(|(_, (other, _))| &other.name).or_else(advised).cloned();
            if served_by.is_some() || !is_used(index) {
                let (name, definition) = (index.name.clone(), index.definition.clone());
                spare.push(SpareIndex { name, table: table.name.clone(), definition, served_by });
            }
        }
    }
    spare
}

fn doubts(search: &Search, relations: &[Relation]) -> Vec<String> {
    let ids = |wanted: &dyn Fn(&Query) -> bool| {
        search.queries.iter().filter(|query| wanted(query)).map(|query| query.id.as_str()).collect::<Vec<_>>()
    };
    let tables = |wanted: fn(&Relation) -> bool| {
        let tables = relations.iter().filter(|table| table.kind == RelationKind::Table && table.partition_of.is_none());
        tables.filter(|table| wanted(table)).map(|table| table.name.as_str()).collect::<Vec<_>>()
    };
    let gains_index = |query: &Query| search.chosen.iter().any(|chosen| query.uses(&chosen.candidate.table));
    [
        (
            tables(|table| table.rows == Some(0)),
            "empty, so nothing can be learnt about indexes there. Load realistic data",
        ),
        (tables(|table| table.never_analyzed), "never analysed, so the planner guesses. Run ANALYZE"),
        (
            ids(&|query| amount(query).is_none()),
            "judged by plan alone and left out of the totals, for writing, lacking values or running past the timeout",
        ),
        (ids(&|query| query.writes && gains_index(query)), "keeping the new indexes up to date is not counted"),
    ]
    .into_iter()
    .filter(|(names, _)| !names.is_empty())
    .map(|(names, doubt)| format!("{}: {doubt}", list(&names)))
    .collect()
}
