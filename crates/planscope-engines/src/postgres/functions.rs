//! Follows a statement's functions through the catalog, to learn whether any of them might change something.

use std::collections::{BTreeSet, HashSet};

use postgres::types::Type;

use super::tree::{FIRST_USER_OID, Mentions};
use super::wire::Connection;
use crate::Result;

/// VOLATILE functions of the server, pgcrypto and uuid-ossp that change nothing, though their results differ.
const HARMLESS: &[&str] = &[
    "array_sample",
    "array_shuffle",
    "clock_timestamp",
    "gen_random_bytes",
    "gen_random_uuid",
    "pg_database_size",
    "pg_indexes_size",
    "pg_is_in_recovery",
    "pg_relation_size",
    "pg_sleep",
    "pg_table_size",
    "pg_total_relation_size",
    "random",
    "random_normal",
    "timeofday",
    "uuid_generate_v4",
    "uuidv4",
    "uuidv7",
];

/// STABLE functions whose results differ from one transaction to the next.
const CLOCKS: &[&str] = &[
    "age",
    "now",
    "pg_backend_pid",
    "pg_current_xact_id",
    "statement_timestamp",
    "transaction_timestamp",
    "txid_current",
];

/// VOLATILE functions whose effects READ ONLY refuses, or the end of the transaction undoes.
const CONTAINED: &[&str] = &["currval", "lastval", "nextval", "pg_notify", "set_config", "setval"];

#[derive(Clone, Default)]
pub struct Calls {
    /// The nearest VOLATILE function that is not known to be harmless.
    pub volatile: Option<String>,
    /// One that no transaction contains, behind a STABLE or IMMUTABLE function. The planner may run those.
    pub at_planning: Option<String>,
    /// The rows may differ from one execution to the next.
    pub varies: bool,
}

/// What the functions of a statement come to. Must be called in a transaction.
pub fn follow(connection: &mut Connection, statement: &Mentions, plain: &mut BTreeSet<u32>) -> Result<Calls> {
    let mut walk =
        Walk { connection, plain, calls: Calls { varies: statement.varies, ..Calls::default() }, seen: HashSet::new() };
    // The tree has its own views and policies expanded already, and only those that apply to this user.
    let mut next = Mentions {
        functions: &statement.functions - walk.plain,
        types: statement.types.clone(),
        ..Mentions::default()
    };
    let mut depth = 0;
    while !(next.functions.is_empty() && next.types.is_empty() && next.relations.is_empty() && next.words.is_empty()) {
        next = walk.step(&next, depth)?;
        depth += 1;
    }
    Ok(walk.calls)
}

struct Walk<'a> {
    connection: &'a mut Connection,
    plain: &'a mut BTreeSet<u32>,
    calls: Calls,
    seen: HashSet<(String, u32)>,
}

impl Walk<'_> {
    fn step(&mut self, from: &Mentions, depth: usize) -> Result<Mentions> {
        fn list<T>(set: &BTreeSet<T>) -> Vec<&T> {
            set.iter().collect()
        }
        let rows = self.connection.query(
            include_str!("functions.sql"),
            &[
                (&list(&from.functions), Type::OID_ARRAY),
                (&list(&from.types), Type::OID_ARRAY),
                (&list(&from.relations), Type::OID_ARRAY),
                (&names(&from.called_names), Type::NAME_ARRAY),
                (&names(&from.words), Type::NAME_ARRAY),
            ],
        )?;
        let mut next = Mentions::default();
        for row in rows {
            let (name, volatility, language): (&str, Option<&str>, Option<&str>) = (row.get(2), row.get(3), row.get(4));
            let oid = row.get(1);
            let compiled = matches!(language, Some("c" | "internal"));
            let varies = volatility == Some("v") || compiled && volatility == Some("s") && CLOCKS.contains(&name);
            self.calls.varies |= varies;
            if volatility.is_some() && !varies && oid < FIRST_USER_OID {
                self.plain.insert(oid);
            }
            if volatility == Some("v") && !(compiled && HARMLESS.contains(&name)) {
                self.calls.volatile.get_or_insert_with(|| name.to_owned());
                if depth == 0 {
                    // The planner never runs it, and the statement will not be run, so its body is of no concern.
                    continue;
                }
                if compiled && !CONTAINED.contains(&name) && !name.contains("advisory") {
                    self.calls.at_planning.get_or_insert_with(|| name.to_owned());
                }
            }
            if self.seen.insert((row.get(0), oid)) {
                next.add_tree(row.get::<_, Option<&str>>(5).unwrap_or_default());
                next.add_source(row.get::<_, Option<&str>>(6).unwrap_or_default());
            }
        }
        self.calls.varies |= next.varies;
        Ok(next)
    }
}

/// The words as the server would keep them, which is cut to 63 bytes.
fn names(words: &BTreeSet<String>) -> Vec<&str> {
    words.iter().map(|word| &word[..word.floor_char_boundary(63)]).collect()
}
