use super::Dialect;

pub const DIALECT: Dialect =
    Dialect { names: &["duckdb", "motherduck"], recognises: |_| false, read: |_| Ok(Vec::new()) };
