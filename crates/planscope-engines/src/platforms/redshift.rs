//! Amazon Redshift, over PostgreSQL's protocol. Its EXPLAIN has no ANALYZE.

use crate::clients::postgres::connect;
use crate::generic::{self, Description, Literals, Reach};
use crate::{Platform, Tested};

pub const PLATFORM: Platform = generic::billed("redshift", Tested::ConnectionOnly, &DESCRIPTION);

const DESCRIPTION: Description = Description {
    reach: Reach::BuiltIn { through: "the PostgreSQL wire", connect: |target, options| connect(target, options, 5439) },
    literals: Literals { blob: ("FROM_HEX('", "')"), ..Literals::DOUBLED },
    start: |link| {
        link.attempt("SET enable_result_cache_for_session = off")?;
        link.backstop().map_or(Ok(()), |limit| link.attempt(&format!("SET statement_timeout = {}", limit.as_millis())))
    },
    // Its functions cannot write, so an application's own transaction needs no guard.
    enter: |link| if link.connection.is_borrowed() { Ok(()) } else { link.execute("BEGIN READ ONLY") },
    leave: |link| if link.connection.is_borrowed() { Ok(()) } else { link.control("ROLLBACK") },
    objection: |link, sql| {
        Ok(link.calls(
            sql,
            "pg_terminate_backend pg_cancel_backend set_config reboot_cluster change_query_priority \
                            change_session_priority change_user_priority",
        ))
    },
    ..Description::STANDARD
};
