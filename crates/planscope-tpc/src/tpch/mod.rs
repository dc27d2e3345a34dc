//! TPC-H: eight tables, 22 queries and two refresh functions.

/// One of tpchgen's generators, for one part of its table.
macro_rules! generator {
    ($generator:ident, $scale:expr, $part:expr, $parts:expr) => {{
        let (lists, pool) = (tpchgen::distribution::Distributions::static_default(), super::tables::text_pool($scale));
        $generator::new_with_distributions_and_text_pool($scale, $part, $parts, lists, pool)
    }};
}

mod parameters;
mod queries;
mod refresh;
mod streams;
mod tables;

pub use queries::{QUERY_COUNT, query};
pub use refresh::{REFRESH_STATEMENTS, REFRESHED_TABLES, refresh_sets};
pub use streams::stream_order;
pub use tables::tables;

/// Below this, a refresh set would be empty.
pub const MIN_SCALE: f64 = 0.001;
/// Above this, part keys outgrow INTEGER.
pub const MAX_SCALE: f64 = 10_000.0;

/// The rows that a query returns at scale 1 with the validation parameters: a heading, then fields between `|`.
pub fn answer(number: u8) -> Option<&'static str> {
    tpchgen::q_and_a::answers_sf1::answer(number.into())
}
