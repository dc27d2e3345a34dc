use crate::Platform;

pub const PLATFORM: Platform =
    Platform { name: "duckdb", schemes: &["duckdb"], open: |_, _| todo!(), readiness: |_| todo!() };
