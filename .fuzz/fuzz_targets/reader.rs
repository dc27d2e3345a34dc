//! Any text reads as plans or is refused, and a plan equals itself. PLANSCOPE_FUZZ_PLATFORM holds it to one reader.

#![no_main]

use std::sync::LazyLock;

use planscope_core::{Verdict, compare, read};

static PLATFORM: LazyLock<Option<String>> = LazyLock::new(|| std::env::var("PLANSCOPE_FUZZ_PLATFORM").ok());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let plans = read::plans_or_excerpts(&read::decode(bytes), PLATFORM.as_deref()).unwrap_or_default();
    for plan in &plans {
        _ = (plan.document(), plan.findings());
        assert_eq!(compare::plans(plan, plan, &compare::Options::default()).verdict, Verdict::Unchanged);
    }
    if let [before, after, ..] = plans.as_slice() {
        compare::plans(before, after, &compare::Options::default());
    }
});
