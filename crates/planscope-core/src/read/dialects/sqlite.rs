use super::Dialect;

pub const DIALECT: Dialect = Dialect { names: &["sqlite"], recognises: |_| false, read: |_| Ok(Vec::new()) };
