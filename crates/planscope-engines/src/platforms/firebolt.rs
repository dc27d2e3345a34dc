//! Firebolt. Its caches are turned off, because a cached query's analysed plan says that nothing was executed.

use crate::generic::{self, Description, Literals, Plans};
use crate::{Platform, Tested, sql};

pub const PLATFORM: Platform = generic::billed("firebolt", Tested::Never, &DESCRIPTION);

const DESCRIPTION: Description = Description {
    reach: generic::vendor!("firebolt", "PLANSCOPE_FIREBOLT_LIBRARY", "firebolt-sdk"),
    literals: Literals {
        // What a backslash means in a plain string depends on a setting.
        text: |text| if text.contains('\\') { sql::escape_string(text) } else { sql::string(text) },
        blob: ("DECODE('", "', 'HEX')"),
        ..Literals::STANDARD
    },
    start: |link| {
        link.attempt("SET enable_result_cache = false")?;
        link.attempt("SET enable_subresult_cache = false")?;
        link.set_backstop(|limit| format!("SET statement_timeout = {}", limit.as_millis()))
    },
    plans: Plans::Measured {
        explain: |link, sql| link.plan("EXPLAIN (PHYSICAL)", sql),
        analyze: |link, sql| link.plan("EXPLAIN (ANALYZE)", sql),
    },
    ..Description::STANDARD
};
