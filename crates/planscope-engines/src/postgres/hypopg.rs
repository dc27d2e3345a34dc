//! Indexes that exist only for this connection's planner, by the HypoPG extension.

use planscope_core::whatif::Method;
use postgres::types::Type;

use super::Postgres;
use super::sandbox::{BUILD_ADVICE, Catalogued};
use crate::sandbox::{CreateIndex, NewIndex, Sandbox, Table};
use crate::{Error, Result, Session};

/// Besides b-trees. HypoPG cannot estimate the others.
const METHODS: &[&str] = &["bloom", "brin", "hash"];

const EXTENSION: &str = "
    SELECT extnamespace::regnamespace::text,
           EXISTS (SELECT FROM pg_proc WHERE proname = 'hypopg_hide_index' AND pronamespace = extnamespace)
    FROM pg_extension WHERE extname = 'hypopg'";

pub struct Hypothetical {
    session: Postgres,
    /// The extension's schema, quoted.
    schema: String,
    /// From version 1.4.
    can_hide: bool,
    /// Each new index by name, with its parts' OIDs.
    created: Vec<(String, Vec<u32>)>,
}

impl Hypothetical {
    pub fn open(mut session: Postgres) -> Result<Self> {
        let found = session.in_catalog(|session| session.connection.query(EXTENSION, &[]))?;
        let extension = found.first().ok_or_else(|| {
            Error::Refused(format!(
                "PostgreSQL can imagine an index only with HypoPG. Install it and run `CREATE EXTENSION hypopg` in \
                 this database, or {BUILD_ADVICE}"
            ))
        })?;
        session.enter_sandbox("READ ONLY")?;
        Ok(Self { session, schema: extension.get(0), can_hide: extension.get(1), created: Vec::new() })
    }

    /// Calls one of the extension's functions on each of these indexes.
    fn for_each(&mut self, function: &str, indexes: &[u32]) -> Result<Vec<postgres::Row>> {
        let sql = format!("SELECT {}.{function}(index) FROM unnest($1) index", self.schema);
        self.session.in_catalog(|session| session.connection.query(&sql, &[(&indexes, Type::OID_ARRAY)]))
    }

    /// Imagines the index on one table that has storage, to be called `name` in plans.
    fn imagine(&mut self, index: &CreateIndex, table: &Catalogued, name: &str) -> Result<u32> {
        let statement = CreateIndex { table: table.quoted.clone(), ..index.clone() }.sql();
        let sql = format!("SELECT indexrelid, indexname FROM {}.hypopg_create_index($1)", self.schema);
        let rows = self.session.in_catalog(|session| session.connection.query(&sql, &[(&statement, Type::TEXT)]))?;
        let row = rows.first().ok_or_else(|| Error::Refused(format!("HypoPG cannot imagine it: {BUILD_ADVICE}")))?;
        self.session.index_names.insert(row.get(1), name.into());
        Ok(row.get(0))
    }
}

impl Sandbox for Hypothetical {
    fn method(&self) -> Method {
        Method::Hypopg
    }

    fn session(&mut self) -> &mut dyn Session {
        &mut self.session
    }

    fn table(&mut self, name: &str) -> Result<Table> {
        self.session.table(name)
    }

    fn create_index(&mut self, index: &CreateIndex) -> Result<NewIndex> {
        if let Some(method) = index.shape.method.as_deref().filter(|method| !METHODS.contains(method)) {
            return Err(Error::Refused(format!(
                "HypoPG cannot imagine a {method} index. Try a b-tree, or {BUILD_ADVICE}"
            )));
        }
        let (mut new, mut oids) = (NewIndex { name: index.name.clone(), ..NewIndex::default() }, Vec::new());
        // Each partition gets its own, as it would in earnest. Their columns need not be in the parent's order.
        let tables = self.session.table_tree(&index.table)?;
        let outcome = tables.iter().filter(|table| table.has_storage).try_for_each(|table| {
            let name = if tables.len() == 1 { index.name.clone() } else { index.shape.name_on(&table.name) };
            oids.push(self.imagine(index, table, &name)?);
            new.parts.extend((tables.len() > 1).then_some(name));
            Ok(())
        });
        if let Err(error) = outcome {
            self.for_each("hypopg_drop_index", &oids)?;
            return Err(error);
        }
        if oids.is_empty() {
            return Err(Error::Refused(format!("{} holds no rows of its own to index. Name a table", index.table)));
        }
        // HypoPG has no estimate for some kinds of index.
        let sizes = self.for_each("hypopg_relation_size", &oids).ok();
        new.bytes = sizes.map(|sizes| sizes.iter().map(|size| size.get::<_, i64>(0).cast_unsigned()).sum());
        self.created.push((new.name.clone(), oids));
        Ok(new)
    }

    fn drop_index(&mut self, name: &str) -> Result<()> {
        if let Some(at) = self.created.iter().rposition(|(created, _)| created == name) {
            let (_, oids) = self.created.remove(at);
            return self.for_each("hypopg_drop_index", &oids).map(drop);
        }
        let parts = self.session.index_tree(name)?;
        if !self.can_hide {
            return Err(Error::Refused(format!(
                "HypoPG can hide an index only from version 1.4. Update it, or {BUILD_ADVICE}"
            )));
        }
        let oids: Vec<_> = parts.iter().filter(|part| part.has_storage).map(|part| part.oid).collect();
        self.for_each("hypopg_hide_index", &oids).map(drop)
    }
}

/// HypoPG's indexes outlive a transaction, and a pooler would hand them to the connection's next user.
impl Drop for Hypothetical {
    fn drop(&mut self) {
        let schema = &self.schema;
        let unhide = if self.can_hide { format!(", {schema}.hypopg_unhide_all_indexes()") } else { String::new() };
        _ = self.session.connection.client.batch_execute(&format!("ROLLBACK; SELECT {schema}.hypopg_reset(){unhide}"));
    }
}
