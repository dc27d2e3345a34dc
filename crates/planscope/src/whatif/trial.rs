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
    pub fn drop(&mut self, written: &str) -> Result<()> {
        let bare = unquote(written);
        let known = || self.relations.iter().flat_map(|table| table.indexes.iter().map(move |index| (table, index)));
        let found = known().find(|(_, index)| index.name == bare);
        let (table, dropped) = match found.or_else(|| known().find(|(_, index)| index.name.eq_ignore_ascii_case(&bare)))
        {
            Some((table, index)) => (table.name.clone(), with_parts(index, table, &self.relations)),
            None => (String::new(), NewIndex { name: bare.into(), ..NewIndex::default() }),
        };
        let name = dropped.name.clone();
        self.sandbox.drop_index(&name).map_err(|error| match error {
            engines::Error::Statement(_) if table.is_empty() && known().next().is_some() => {
                Error::unknown("index to drop called", &name, known().map(|(_, index)| index.name.as_str()))
            }
            other => other.into(),
        })?;
        self.relations.iter_mut().for_each(|table| table.indexes.retain(|index| index.name != name));
        let index =
            IndexFacts { sql: format!("DROP INDEX {}", sql::identifier(&name)), name, table, ..IndexFacts::default() };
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
