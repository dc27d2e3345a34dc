//! Tries indexes out on a temporary copy of the file.

use std::fs;
use std::path::Path;

use planscope_core::Statement;
use planscope_core::whatif::Method;

use super::instance::{copy_into, scratch_folder};
use super::{DuckDb, single_text};
use crate::sandbox::{CreateIndex, NewIndex, Sandbox, Table};
use crate::sql::{quoted, string};
use crate::{Error, Options, Permission, Result, ScratchFolder, Session};

pub struct Replica {
    // Before its folder, so that it is closed first.
    session: DuckDb,
    _folder: ScratchFolder,
}

impl Replica {
    /// The caller's session holds the file's lock meanwhile, which keeps writers away.
    pub fn of(file: &Path, options: &Options) -> Result<Self> {
        let folder = scratch_folder()?;
        let clone = copy_into(&folder, file)?;
        options.interrupt.check()?;
        let session = DuckDb::open(&clone, &Options { permission: Permission::Write, ..options.clone() })?;
        // Where an open file can lose its name, not even a killed process leaves the data behind.
        _ = fs::remove_file(&clone);
        Ok(Self { session, _folder: folder })
    }

    fn index_bytes(&mut self) -> Result<Option<u64>> {
        let sql = "SELECT (memory_usage_bytes + temporary_storage_bytes)::VARCHAR FROM duckdb_memory() WHERE tag = 'ART_INDEX'";
        Ok(single_text(&mut self.session.connection, sql)?.parse().ok())
    }
}

impl Sandbox for Replica {
    fn method(&self) -> Method {
        Method::Clone
    }

    fn session(&mut self) -> &mut dyn Session {
        &mut self.session
    }

    fn table(&mut self, name: &str) -> Result<Table> {
        let listed = self.session.connection.texts(&format!("SELECT name FROM pragma_table_info({})", string(name)))?;
        let used = self.session.inspect(&Statement::new(format!("SELECT * FROM {name}")))?.relations;
        let [key] =
            used.try_into().map_err(|_| Error::Statement(format!("{name} cannot have an index. Name a table")))?;
        Ok(Table { key, columns: listed.into_iter().map(|[column]| column).collect() })
    }

    fn create_index(&mut self, index: &CreateIndex) -> Result<NewIndex> {
        let before = self.index_bytes()?;
        self.session.write(&Statement::new(index.sql()))?;
        let bytes = self.index_bytes()?.zip(before).and_then(|(after, before)| after.checked_sub(before));
        Ok(NewIndex { name: index.name.clone(), bytes: bytes.filter(|&bytes| bytes > 0), ..NewIndex::default() })
    }

    fn drop_index(&mut self, name: &str) -> Result<()> {
        let sql = format!("SELECT schema_name FROM duckdb_indexes() WHERE lower(index_name) = lower({})", string(name));
        let schema = self.session.connection.texts(&sql)?.pop().map_or("main".into(), |[schema]| schema);
        self.session.write(&Statement::new(format!("DROP INDEX {}.{}", quoted(&schema), quoted(name)))).map(drop)
    }
}
