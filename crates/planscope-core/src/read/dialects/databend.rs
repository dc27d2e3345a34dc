use super::Dialect;

pub const DIALECT: Dialect = Dialect { names: &["databend"], recognises: |_| false, read: |_| Ok(Vec::new()) };
