use crate::Platform;

pub const PLATFORM: Platform =
    Platform { name: "postgresql", schemes: &["postgresql", "postgres"], open: |_, _| todo!(), readiness: |_| todo!() };
