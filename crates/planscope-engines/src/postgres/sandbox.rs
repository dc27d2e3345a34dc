//! What the two ways of trying indexes out share: one long transaction, and finding tables and indexes.

use postgres::types::Type;

use super::Postgres;
use super::built::Built;
use super::hypopg::Hypothetical;
use crate::sandbox::{Needs, Sandbox, Table};
use crate::{Error, Permission, Result};

pub const BUILD_ADVICE: &str = "pass --build to make the change in a transaction that is rolled back. Until then a new \
                                index blocks writes to its table, and a dropped one blocks reads too";

/// The relation named $1, if it is of a kind in $2, and then its partitions at every level.
const TREE: &str = "
    SELECT c.oid, relname::text, relnamespace::regnamespace::text, format('%s.%I', relnamespace::regnamespace, relname),
           relkind IN ('r', 'm', 'i')
    FROM (SELECT to_regclass($1) UNION SELECT relid FROM pg_partition_tree(to_regclass($1))) tree(oid)
    JOIN pg_class c ON c.oid = tree.oid
    WHERE strpos($2, relkind::text) > 0 ORDER BY c.oid <> to_regclass($1), relname";

/// The indexes that $1 may mean, of which one on the search path comes first.
const INDEXES: &str = "
    SELECT format('%s.%I', relnamespace::regnamespace, relname), pg_table_is_visible(oid) FROM pg_class
    WHERE relkind IN ('i', 'I') AND $1 IN (relname::text, relnamespace::regnamespace || '.' || relname) ORDER BY 2 DESC, 1";

const COLUMNS: &str = "
    SELECT nspname || '.' || relname,
           ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped ORDER BY attnum)
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = $1";

/// A table or an index.
pub struct Catalogued {
    pub oid: u32,
    pub name: String,
    /// Quoted.
    pub schema: String,
    /// The name with its schema, fit for SQL.
    pub quoted: String,
    /// A partitioned one has none.
    pub has_storage: bool,
}

pub fn open(session: Postgres, needs: Needs) -> Result<Box<dyn Sandbox>> {
    match needs {
        Needs { build: true, .. } => Ok(Box::new(Built::open(session)?)),
        Needs { measure: true, .. } => Err(Error::Refused(format!(
            "only a real index can be measured. Leave out --analyze to get HypoPG's estimate, or {BUILD_ADVICE}"
        ))),
        _ => Ok(Box::new(Hypothetical::open(session)?)),
    }
}

impl Postgres {
    /// Opens the transaction in which all else will happen. It also keeps a pooler from changing the connection.
    pub(super) fn enter_sandbox(&mut self, access: &str) -> Result<()> {
        let preamble = self.preamble(self.options.timeout, true);
        (self.in_sandbox, self.options.permission) = (true, Permission::ReadOnly);
        self.connection.batch(&format!("BEGIN ISOLATION LEVEL READ COMMITTED, {access}; {preamble}"))
    }

    pub(super) fn table(&mut self, name: &str) -> Result<Table> {
        let oid = self.table_tree(name)?[0].oid;
        let rows = self.in_catalog(|session| session.connection.query(COLUMNS, &[(&oid, Type::OID)]))?;
        rows.first().map(|row| Table { key: row.get(0), columns: row.get(1) }).ok_or_else(|| missing("table", name))
    }

    /// The table that `name` stands for in SQL, and then its partitions. Never empty.
    pub(super) fn table_tree(&mut self, name: &str) -> Result<Vec<Catalogued>> {
        Some(self.tree(name, "rpm")?).filter(|tree| !tree.is_empty()).ok_or_else(|| missing("table", name))
    }

    /// The index with this unquoted name, and then its partitions. Never empty.
    pub(super) fn index_tree(&mut self, name: &str) -> Result<Vec<Catalogued>> {
        let rows = self.in_catalog(|session| session.connection.query(INDEXES, &[(&name, Type::TEXT)]))?;
        let tree = match rows.as_slice() {
            [first, _, ..] if !first.get::<_, bool>(1) => {
                return Err(Error::Refused(format!("several schemas have an index `{name}`. Write SCHEMA.{name}")));
            }
            [first, ..] => self.tree(first.get(0), "iI")?,
            [] => Vec::new(),
        };
        Some(tree).filter(|tree| !tree.is_empty()).ok_or_else(|| missing("index", name))
    }

    /// `kinds` are letters of `pg_class.relkind`.
    pub(super) fn tree(&mut self, name: &str, kinds: &str) -> Result<Vec<Catalogued>> {
        let rows =
            self.in_catalog(|session| session.connection.query(TREE, &[(&name, Type::TEXT), (&kinds, Type::TEXT)]))?;
        let catalogued = |row: &postgres::Row| Catalogued {
            oid: row.get(0),
            name: row.get(1),
            schema: row.get(2),
            quoted: row.get(3),
            has_storage: row.get(4),
        };
        Ok(rows.iter().map(catalogued).collect())
    }
}

fn missing(what: &str, name: &str) -> Error {
    Error::Statement(format!("there is no {what} `{name}`. Check its name and schema"))
}
