use super::Dialect;

pub const DIALECT: Dialect =
    Dialect { names: &["postgresql", "postgres"], recognises: |_| false, read: |_| Ok(Vec::new()) };
