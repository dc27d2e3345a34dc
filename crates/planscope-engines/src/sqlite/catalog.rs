//! What `sqlite_schema` lists.

use std::collections::HashMap;

use rusqlite::Connection;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Table,
    VirtualTable,
    View,
    Index,
    Trigger,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub kind: Kind,
    pub name: String,
    /// The table that an index or trigger is on; otherwise the name again.
    pub table: String,
    pub root_page: i64,
    /// Empty for the index of a UNIQUE or PRIMARY KEY constraint.
    pub sql: String,
}

#[derive(Default)]
pub struct Catalog {
    version: Option<i64>,
    /// In the order of the schema, which breaks the planner's ties.
    pub entries: Vec<Entry>,
    by_name: HashMap<String, usize>,
}

impl Catalog {
    /// Reads the schema if it has changed. That makes SQLite read it again too, which EXPLAIN alone never does.
    pub fn refresh(&mut self, connection: &Connection) -> rusqlite::Result<()> {
        let version = Some(connection.prepare_cached("PRAGMA schema_version")?.query_row([], |row| row.get(0))?);
        if version == self.version {
            return Ok(());
        }
        let mut listing = connection.prepare("SELECT type, name, tbl_name, rootpage, sql FROM sqlite_schema")?;
        let entries = listing.query_map([], |row| {
            let text = |at| row.get_ref(at).map(|value| String::from_utf8_lossy(value.as_bytes().unwrap_or_default()));
            let root_page = row.get(3).unwrap_or(0);
            let kind = match &*text(0)? {
                "table" if root_page == 0 => Kind::VirtualTable,
                "table" => Kind::Table,
                "view" => Kind::View,
                "index" => Kind::Index,
                _ => Kind::Trigger,
            };
            Ok(Entry { kind, name: text(1)?.into(), table: text(2)?.into(), root_page, sql: text(4)?.into() })
        })?;
        let entries: Vec<_> = entries.collect::<Result<_, _>>()?;
        let named = entries.iter().enumerate().filter(|(_, entry)| entry.kind != Kind::Trigger);
        let by_name = named.map(|(at, entry)| (entry.name.to_ascii_lowercase(), at)).collect();
        *self = Self { version, entries, by_name };
        Ok(())
    }

    /// The table, view or index with this name, in any case.
    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.by_name.get(&name.to_ascii_lowercase()).map(|&at| &self.entries[at])
    }

    pub fn table_of_index(&self, index: &str) -> Option<&Entry> {
        self.get(&self.get(index).filter(|entry| entry.kind == Kind::Index)?.table)
    }

    /// The table whose rows or index entries the b-tree at `root_page` holds.
    pub fn table_at(&self, root_page: i64) -> Option<&Entry> {
        self.get(&self.entries.iter().find(|entry| entry.root_page == root_page)?.table)
    }

    pub fn indexes_on<'a>(&'a self, table: &'a str) -> impl Iterator<Item = &'a Entry> {
        self.entries.iter().filter(move |entry| entry.kind == Kind::Index && entry.table.eq_ignore_ascii_case(table))
    }
}
