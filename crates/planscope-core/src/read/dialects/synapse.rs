use super::Dialect;

pub const DIALECT: Dialect = Dialect { names: &["synapse"], recognises: |_| false, read: |_| Ok(Vec::new()) };
