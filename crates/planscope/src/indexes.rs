//! What `whatif` and `advise` both need to know about an index.

use planscope_core::Plan;
use planscope_core::run::{Index, Relation};
use planscope_core::whatif::IndexFacts;
use planscope_engines::sandbox::{CreateIndex, IndexShape, NewIndex};

pub fn facts(statement: &CreateIndex, table: &str, new: &NewIndex) -> IndexFacts {
    let (name, analyze) = (new.name.clone(), new.analyze.clone());
    IndexFacts { name, table: table.to_owned(), sql: statement.sql(), analyze, bytes: new.bytes }
}

pub fn shapes<'a>(platform: &'a str, table: &'a Relation) -> impl Iterator<Item = (&'a Index, IndexShape)> {
    table.indexes.iter().filter_map(move |index| Some((index, IndexShape::parse(platform, &index.definition)?)))
}

/// Whether `plan` reads the index, or one of its parts.
pub fn uses(plan: &Plan, index: &NewIndex) -> bool {
    plan.nodes().filter_map(|node| node.index.as_ref()).any(|name| *name == index.name || index.parts.contains(name))
}

/// An index that the database has, with the indexes of its table's partitions that are defined alike.
pub fn with_parts(index: &Index, table: &Relation, relations: &[Relation]) -> NewIndex {
    let partitions = relations.iter().filter(|partition| partition.partition_of.as_ref() == Some(&table.name));
    let parts = partitions.flat_map(|partition| &partition.indexes).filter(|part| part.definition == index.definition);
    NewIndex { name: index.name.clone(), parts: parts.map(|part| part.name.clone()).collect(), ..NewIndex::default() }
}
