use super::Dialect;

pub const DIALECT: Dialect = Dialect { names: &["bigquery"], recognises: |_| false, read: |_| Ok(Vec::new()) };
