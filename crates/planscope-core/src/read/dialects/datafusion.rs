use super::Dialect;

pub const DIALECT: Dialect =
    Dialect { names: &["datafusion", "sail", "lakesail"], recognises: |_| false, read: |_| Ok(Vec::new()) };
