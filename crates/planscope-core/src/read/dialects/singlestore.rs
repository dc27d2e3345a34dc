use super::Dialect;

pub const DIALECT: Dialect = Dialect { names: &["singlestore"], recognises: |_| false, read: |_| Ok(Vec::new()) };
