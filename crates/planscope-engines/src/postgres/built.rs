//! Indexes that are really built or dropped, in a transaction that is never committed.

use planscope_core::whatif::Method;
use postgres::types::Type;

use super::Postgres;
use crate::sandbox::{CreateIndex, NewIndex, Sandbox, Table};
use crate::{Error, Result, Session, sql};

/// Everyone who wants the table queues behind a waiting CREATE or DROP INDEX, so it must give up soon. Autovacuum takes
/// a second to give way.
const LOCK_TIMEOUT: &str = "2s";

/// The server ends the transaction, and frees its locks, if planscope is suspended. It never pauses this long itself.
const IDLE_TIMEOUT: &str = "30s";

const INDEXES_BUILT: &str = "
    SELECT sum(pg_relation_size(indexrelid))::int8, bool_or(indcheckxmin) FROM pg_index WHERE indexrelid = ANY ($1)";

pub struct Built {
    session: Postgres,
    /// Each has a savepoint before it, named after its position.
    changes: Vec<Change>,
}

struct Change {
    /// The name of the index that it makes, if it makes one.
    creates: Option<String>,
    statements: Vec<String>,
}

impl Built {
    pub fn open(mut session: Postgres) -> Result<Self> {
        session.enter_sandbox("READ WRITE")?;
        session.connection.batch(&format!("SET LOCAL idle_in_transaction_session_timeout = '{IDLE_TIMEOUT}'"))?;
        Ok(Self { session, changes: Vec::new() })
    }

    fn apply(&mut self, change: Change) -> Result<()> {
        let (at, Postgres { connection, screened, options, .. }) = (self.changes.len(), &mut self.session);
        screened.values_mut().for_each(|statement| statement.warm = false);
        connection.timeout = options.timeout;
        connection.batch(&format!("SAVEPOINT change_{at}; SET LOCAL lock_timeout = '{LOCK_TIMEOUT}'"))?;
        // One at a time, because the server then refuses a second statement.
        let outcome = change.statements.iter().try_for_each(|sql| connection.query(sql, &[]).map(drop));
        self.changes.push(change);
        outcome.inspect_err(|_| _ = self.undo(at))
    }

    /// Takes back one change, and with it its locks. DROP INDEX would instead lock out even the table's readers.
    fn undo(&mut self, at: usize) -> Result<()> {
        let later = self.changes.split_off(at).into_iter().skip(1);
        self.session.screened.values_mut().for_each(|statement| statement.warm = false);
        self.session.connection.batch(&format!("ROLLBACK TO change_{at}; RELEASE change_{at}"))?;
        later.into_iter().try_for_each(|change| self.apply(change))
    }

    fn examine(&mut self, name: &str, quoted: &str) -> Result<NewIndex> {
        let tree = self.session.tree(quoted, "iI")?;
        let oids: Vec<_> = tree.iter().map(|part| part.oid).collect();
        let built =
            self.session.in_catalog(|session| session.connection.query(INDEXES_BUILT, &[(&oids, Type::OID_ARRAY)]))?;
        if built[0].get::<_, Option<bool>>(1) == Some(true) {
            return Err(Error::Refused(
                "the table was updated while older transactions are open, so PostgreSQL would ignore the index until \
                 it is committed. Try again when they have ended, or use HypoPG"
                    .into(),
            ));
        }
        let parts = tree.into_iter().skip(1).filter(|part| part.has_storage).map(|part| part.name).collect();
        let bytes = built[0].get::<_, Option<i64>>(0).map(i64::cast_unsigned);
        Ok(NewIndex { name: name.into(), parts, bytes, analyze: None })
    }
}

impl Sandbox for Built {
    fn method(&self) -> Method {
        Method::RolledBack
    }

    fn session(&mut self) -> &mut dyn Session {
        &mut self.session
    }

    fn table(&mut self, name: &str) -> Result<Table> {
        self.session.table(name)
    }

    fn create_index(&mut self, index: &CreateIndex) -> Result<NewIndex> {
        let tables = self.session.table_tree(&index.table)?;
        // CREATE INDEX overwrites `reltuples` and `relpages` in place, which no rollback undoes. But once this
        // transaction has its own version of a table's catalog row, it is that version which is overwritten.
        let own_row = |table: &str| format!("ALTER TABLE {table} RESET (autovacuum_multixact_freeze_table_age)");
        let statements = tables.iter().map(|table| own_row(&table.quoted)).chain([index.sql()]).collect();
        self.apply(Change { creates: Some(index.name.clone()), statements })?;
        let quoted = format!("{}.{}", tables[0].schema, sql::identifier(&index.name));
        self.examine(&index.name, &quoted).inspect_err(|_| _ = self.undo(self.changes.len() - 1))
    }

    fn drop_index(&mut self, name: &str) -> Result<()> {
        if let Some(at) = self.changes.iter().rposition(|change| change.creates.as_deref() == Some(name)) {
            return self.undo(at);
        }
        let index = self.session.index_tree(name)?.swap_remove(0);
        self.apply(Change { creates: None, statements: vec![format!("DROP INDEX {}", index.quoted)] })
    }
}

/// Closing the connection would do, but this frees the locks before the caller goes on.
impl Drop for Built {
    fn drop(&mut self) {
        _ = self.session.connection.client.batch_execute("ROLLBACK");
    }
}
