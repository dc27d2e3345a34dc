//! Amazon Athena. EXPLAIN is free, and EXPLAIN ANALYZE is billed as the query is.

use super::trino::passes_through;
use crate::generic::{self, Description, Plans};
use crate::{Platform, Tested};

pub const PLATFORM: Platform = generic::billed("athena", Tested::Never, &DESCRIPTION);

const DESCRIPTION: Description = Description {
    reach: generic::vendor!("athena", "PLANSCOPE_ATHENA_LIBRARY", "pyathena"),
    version: "",
    set: generic::no_settings,
    objection: passes_through,
    plans: Plans::EXPLAIN_ANALYZE,
    ..Description::STANDARD
};
