use super::Dialect;

pub const DIALECT: Dialect =
    Dialect { names: &["sqlserver", "fabric"], recognises: |_| false, read: |_| Ok(Vec::new()) };
