use super::Dialect;

pub const DIALECT: Dialect = Dialect { names: &["doris"], recognises: |_| false, read: |_| Ok(Vec::new()) };
