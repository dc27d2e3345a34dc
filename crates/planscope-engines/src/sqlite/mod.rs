use crate::Platform;

pub const PLATFORM: Platform =
    Platform { name: "sqlite", schemes: &["sqlite"], open: |_, _| todo!(), readiness: |_| todo!() };
