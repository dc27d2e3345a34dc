use super::Dialect;

pub const DIALECT: Dialect = Dialect { names: &["firebolt"], recognises: |_| false, read: |_| Ok(Vec::new()) };
