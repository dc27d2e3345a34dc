//! Makes a proposal's changes in the sandbox, one at a time.

use planscope_core::expr::unquote;
use planscope_core::run::{Index, Relation};
use planscope_core::whatif::{Action, IndexFacts, TriedIndex};
use planscope_engines::sandbox::{CreateIndex, NewIndex, Sandbox};
use planscope_engines::{self as engines, sql};

use crate::error::rejected;
use crate::indexes::{facts, shapes, with_parts};
use crate::{Error, Result};

/// The changes so far, each with the names that plans print for it, and the tables as they would then be.
pub struct Trial<'a> {
    pub platform: &'static str,
    pub sandbox: &'a mut dyn Sandbox,
    pub relations: Vec<Relation>,
    pub tried: Vec<(TriedIndex, NewIndex)>,
}

impl Trial<'_> {
    /// `written` may begin with the index's schema.
    pub fn drop(&mut self, written: &str) -> Result<()> {
        let bare = unquote(written);
        let known = || self.relations.iter().flat_map(|table| table.indexes.iter().map(move |index| (table, index)));
        let spellings = known().flat_map(|(table, index)| {
            let qualified = table.schema.as_deref().map(|schema| vec![schema, &index.name]);
            [vec![&*index.name]].into_iter().chain(qualified).map(move |parts| (table, index, parts))
        });
        let found = spellings.filter(|(.., parts)| parts.join(".").eq_ignore_ascii_case(&bare));
        // A name in the very same case comes first.
        let (table, dropped, parts) = match found.min_by_key(|(.., parts)| parts.join(".") != bare) {
            Some((table, index, parts)) => (Some(table), with_parts(index, table, &self.relations), parts),
            None => (None, NewIndex { name: bare.to_string(), ..NewIndex::default() }, bare.split('.').collect()),
        };
        self.sandbox.drop_index(&parts.join(".")).map_err(|error| match error {
            engines::Error::Statement(_) if table.is_none() && known().next().is_some() => {
                Error::unknown("index to drop called", &bare, known().map(|(_, index)| index.name.as_str()))
            }
            other => other.into(),
        })?;
        let sql = format!("DROP INDEX {}", parts.into_iter().map(sql::identifier).collect::<Vec<_>>().join("."));
        let (key, table) = table.map(|table| (table.key(), table.name.clone())).unwrap_or_default();
        for owner in self.relations.iter_mut().filter(|table| table.key() == key) {
            owner.indexes.retain(|index| index.name != dropped.name);
        }
        let index = IndexFacts { sql, name: dropped.name.clone(), table, ..IndexFacts::default() };
        self.tried.push((TriedIndex { action: Action::Dropped, index, used_by: Vec::new(), existing: None }, dropped));
        Ok(())
    }

    pub fn create(&mut self, statement: &CreateIndex, key: &str) -> Result<()> {
        let at = self.relations.iter().position(|table| table.key() == key);
        let at = at.ok_or_else(|| Error::usage(format!("{key} cannot have an index. Name a table")))?;
        let table = &self.relations[at];
        let serving: Vec<_> =
            shapes(self.platform, table).filter(|(_, shape)| shape.serves(&statement.shape)).collect();
        let same =
            serving.iter().find(|(index, shape)| statement.shape.serves(shape) && index.unique >= statement.unique);
        let existing = same.or(serving.first()).map(|(index, _)| index.name.clone());
        let explained = |cause: String| {
            let step = if cause.contains("already") { ". Choose another name, or add --drop-index" } else { "" };
            format!("`{}`: {cause}{step}", statement.sql())
        };
        let (action, new) = match same {
            Some((index, _)) => (Action::AlreadyExists, with_parts(index, table, &self.relations)),
            None => {
                (Action::Created, self.sandbox.create_index(statement).map_err(|error| rejected(error, explained))?)
            }
        };
        let index = facts(statement, &table.name, &new);
        if action == Action::Created {
            let (name, definition) = (new.name.clone(), statement.definition.clone());
            self.relations[at].indexes.push(Index { name, definition, unique: statement.unique });
        }
        self.tried.push((TriedIndex { action, index, used_by: Vec::new(), existing }, new));
        Ok(())
    }
}
