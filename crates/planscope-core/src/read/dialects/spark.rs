use super::Dialect;

pub const DIALECT: Dialect =
    Dialect { names: &["spark", "databricks"], recognises: |_| false, read: |_| Ok(Vec::new()) };
