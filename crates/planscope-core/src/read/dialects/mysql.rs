use super::Dialect;

pub const DIALECT: Dialect = Dialect { names: &["mysql", "mariadb"], recognises: |_| false, read: |_| Ok(Vec::new()) };
