//! Apache Doris. It has no read-only transaction, so only plain queries are sent.

use super::mysql::WIRE;
use crate::generic::{self, Description};
use crate::{Platform, Tested};

pub const PLATFORM: Platform = generic::platform(
    "doris",
    Tested::ConnectionOnly,
    &Description {
        // `version()` gives the MySQL version that it imitates.
        version: "SELECT @@version_comment",
        start: |link| {
            link.attempt("SET enable_sql_cache = false")?;
            link.set_backstop(|limit| format!("SET query_timeout = {}", limit.as_secs()))
        },
        ..WIRE
    },
);
