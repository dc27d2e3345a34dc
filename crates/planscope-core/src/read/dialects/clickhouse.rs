use super::Dialect;

pub const DIALECT: Dialect = Dialect { names: &["clickhouse"], recognises: |_| false, read: |_| Ok(Vec::new()) };
