//! Amazon Redshift, over PostgreSQL's protocol. Its EXPLAIN has no ANALYZE.

use crate::clients::postgres::connect;
use crate::generic::{self, Description, Link, Literals, Reach};
use crate::{Platform, Tested};

pub const PLATFORM: Platform = generic::billed("redshift", Tested::ConnectionOnly, &DESCRIPTION);

const DESCRIPTION: Description = Description {
    reach: Reach::BuiltIn { through: "the PostgreSQL wire", connect: |target, options| connect(target, options, 5439) },
    literals: Literals { blob: ("FROM_HEX('", "')"), ..Literals::DOUBLED },
    start: |link| {
        link.attempt("SET enable_result_cache_for_session = off")?;
        link.set_backstop(|limit| format!("SET statement_timeout = {}", limit.as_millis()))
    },
    // Its functions cannot write, so an application's own transaction needs no guard.
    enter: |link| link.begin("BEGIN READ ONLY"),
    leave: Link::roll_back,
    objection: |link, sql| {
        let acting = "pg_terminate_backend pg_cancel_backend set_config reboot_cluster change_query_priority \
                      change_session_priority change_user_priority";
        Ok(link.calls(sql, acting))
    },
    ..Description::STANDARD
};
