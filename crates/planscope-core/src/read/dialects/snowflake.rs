use super::Dialect;

pub const DIALECT: Dialect = Dialect { names: &["snowflake"], recognises: |_| false, read: |_| Ok(Vec::new()) };
