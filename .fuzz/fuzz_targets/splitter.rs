//! Any script splits into statements that bind, or is refused.

#![no_main]

use planscope_core::Statement;
use planscope_engines::sql::{self, Marker};

libfuzzer_sys::fuzz_target!(|script: &str| {
    for platform in ["sqlite", "postgresql", "mysql"] {
        for piece in sql::split(platform, script).unwrap_or_default() {
            let params = piece.comments.iter().filter_map(|comment| comment.value_of("param")?.parse().ok()).collect();
            let statement = Statement { sql: sql::without_explain(platform, piece.sql).to_owned(), params };
            _ = sql::bind(platform, &statement, Marker::Dollar);
        }
    }
});
