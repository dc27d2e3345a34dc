//! Changes to the indexes, tables and views that a query uses.

use std::collections::{BTreeSet, HashSet};

use super::{Odds, Suspects, sure_if};
use crate::Node;
use crate::compare::facts::Facts;
use crate::compare::view::View;
use crate::compare::{CauseKind, Pair};
use crate::expr::{Kind, lex, split_list, unquote};
use crate::plan::Access;
use crate::run::{Index, Relation, RelationKind};
use crate::words::excerpt;

/// The indexes that a plan uses.
#[derive(Default)]
pub(super) struct Usage<'a> {
    indexes: HashSet<&'a str>,
    /// Tables searched through an index that the engine does not name.
    searched: HashSet<&'a str>,
}

impl<'a> Usage<'a> {
    pub(super) fn of(view: &View<'a>) -> Self {
        let is_unnamed =
            |node: &&Node| node.access == Some(Access::Search) && node.index.is_none() && !node.automatic_index;
        Self {
            indexes: view.plan.nodes().filter_map(|node| node.index.as_deref()).collect(),
            searched: view.plan.nodes().filter(is_unnamed).filter_map(|node| node.table.as_deref()).collect(),
        }
    }

    fn has(&self, table: &str, index: &str) -> bool {
        self.indexes.contains(index) || self.searched.contains(table)
    }
}

pub(super) fn indexes(tables: Pair<&Relation>, usage: &Pair<Usage>, suspects: &mut Suspects) {
    let (table, Pair { before, after }) = (&tables.after.name, tables.map(|table| &table.indexes));
    let has = |indexes: &[Index], name: &str| indexes.iter().any(|index| index.name == name);
    let mut created: Vec<_> = after.iter().filter(|index| !has(before, &index.name)).collect();
    for old in before.iter().filter(|old| !after.contains(old)) {
        let name = &old.name;
        let is_used = usage.before.has(table, name) || usage.after.has(table, name);
        let same = created.iter().position(|new| (&new.definition, new.unique) == (&old.definition, old.unique));
        let message = match same {
            _ if has(after, name) => format!("index {name} on {table} was redefined"),
            Some(at) => format!("index {name} was renamed to {}", created.remove(at).name),
            None => format!("index {name} was dropped"),
        };
        suspects.lost_its_index |= is_used && same.is_none();
        suspects.add(sure_if(is_used, Odds::Remote), CauseKind::Schema, message);
    }
    for Index { name, .. } in created {
        suspects.add(
            sure_if(usage.after.has(table, name), Odds::Remote),
            CauseKind::Schema,
            format!("index {name} was created on {table}"),
        );
    }
}

/// The words of the query and of its views, in lower case, with `*` if it selects every column.
pub(super) fn names_in_use(facts: Pair<Facts>) -> HashSet<String> {
    let views = facts.after.relations().filter(|relation| relation.kind == RelationKind::View);
    let texts = views.map(|view| &view.definition).chain([&facts.after.query.statement.sql]);
    let texts = texts.map(|text| text.replace("(*)", "()")).collect::<Vec<_>>();
    texts.iter().flat_map(|text| lex(text)).map(|token| unquote(token.text).to_lowercase()).collect()
}

pub(super) fn definition(relations: Pair<&Relation>, names: &HashSet<String>, suspects: &mut Suspects) {
    let definitions = relations.map(|relation| &*relation.definition);
    let name = &relations.after.name;
    if !definitions.differs() || definitions.before.is_empty() || definitions.after.is_empty() {
        return;
    }
    if relations.before.kind == RelationKind::View || relations.after.kind == RelationKind::View {
        return suspects.add(Odds::Sure, CauseKind::Schema, format!("view {name} was redefined"));
    }
    let parts = definitions.map(|text| {
        let is_statement = lex(text).next().is_some_and(|first| first.is_word("CREATE"));
        let body = crate::expr::enclosed(text)
            .filter(|_| is_statement || text.starts_with('('))
            .map_or(text, |(body, _)| body);
        split_list(body).into_iter().collect::<BTreeSet<_>>()
    });
    let altered: Vec<_> = parts.after.difference(&parts.before).chain(parts.before.difference(&parts.after)).collect();
    let is_named = |part: &&&str| {
        let first = lex(part).next().filter(|token| matches!(token.kind, Kind::Word | Kind::QuotedName));
        first.is_some_and(|token| names.contains(&unquote(token.text).to_lowercase()))
    };
    let telling = altered.iter().copied().find(is_named);
    let detail = telling.or(altered.first().copied()).map_or(String::new(), |part| {
        format!(": it {} {}", if parts.after.contains(part) { "now has" } else { "no longer has" }, excerpt(part))
    });
    let selects_all = names.contains("*") && parts.before.len() != parts.after.len();
    suspects.add(
        sure_if(telling.is_some() || selects_all, Odds::Possible),
        CauseKind::Schema,
        format!("table {name} was altered{detail}"),
    );
}
