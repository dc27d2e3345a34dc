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
    /// The number of its database among those attached. `main` is 0.
    pub database: i64,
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

impl Entry {
    pub fn new(kind: &str, name: String, table: String, root_page: i64, sql: String) -> Self {
        let kind = match kind {
            "table" if root_page == 0 => Kind::VirtualTable,
            "table" => Kind::Table,
            "view" => Kind::View,
            "index" => Kind::Index,
            _ => Kind::Trigger,
        };
        Self { kind, name, table, database: 0, root_page, sql }
    }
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
            Ok(Entry::new(&text(0)?, text(1)?.into(), text(2)?.into(), row.get(3).unwrap_or(0), text(4)?.into()))
        })?;
        *self = Self { version, ..Self::of(entries.collect::<Result<_, _>>()?) };
        Ok(())
    }

    pub fn of(entries: Vec<Entry>) -> Self {
        let named = entries.iter().enumerate().filter(|(_, entry)| entry.kind != Kind::Trigger);
        let by_name = named.map(|(at, entry)| (entry.name.to_ascii_lowercase(), at)).collect();
        Self { version: None, entries, by_name }
    }

    /// The table, view or index with this name, in any case.
    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.by_name.get(&name.to_ascii_lowercase()).map(|&at| &self.entries[at])
    }

    pub fn table_of_index(&self, index: &str) -> Option<&Entry> {
        self.get(&self.get(index).filter(|entry| entry.kind == Kind::Index)?.table)
    }

    /// The table whose rows or index entries the b-tree at `root_page` holds.
    pub fn table_at(&self, (database, root_page): (i64, i64)) -> Option<&Entry> {
        self.get(&self.entries.iter().find(|entry| (entry.database, entry.root_page) == (database, root_page))?.table)
    }

    pub fn indexes_on<'a>(&'a self, table: &'a str) -> impl Iterator<Item = &'a Entry> {
        self.entries.iter().filter(move |entry| entry.kind == Kind::Index && entry.table.eq_ignore_ascii_case(table))
    }
}
