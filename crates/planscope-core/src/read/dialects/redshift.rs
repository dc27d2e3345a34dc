use super::Dialect;

pub const DIALECT: Dialect = Dialect { names: &["redshift"], recognises: |_| false, read: |_| Ok(Vec::new()) };
