use super::Dialect;

pub const DIALECT: Dialect =
    Dialect { names: &["trino", "starburst", "presto", "athena"], recognises: |_| false, read: |_| Ok(Vec::new()) };
