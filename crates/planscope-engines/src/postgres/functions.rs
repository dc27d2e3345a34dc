//! Follows a statement's functions through the catalog, to learn whether any of them might change something.

use std::collections::{BTreeSet, HashSet};

use postgres::Row;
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
    /// Likewise an advisory lock, which outlasts a rollback.
    pub lasting_lock: Option<String>,
    /// The rows may differ from one execution to the next.
    pub varies: bool,
}

/// One step through the catalog.
pub const STEP: &str = include_str!("functions.sql");

/// A row of [`STEP`] as text, where NULL is empty.
type Found = [String; 7];

/// What the functions of a statement come to. Must be called in a transaction.
pub fn follow(connection: &mut Connection, statement: &Mentions, plain: &mut BTreeSet<u32>) -> Result<Calls> {
    fn list<T>(set: &BTreeSet<T>) -> Vec<&T> {
        set.iter().collect()
    }
    // The tree has its own views and policies expanded already, and only those that apply to this user.
    let (functions, types) = (&statement.functions - plain, statement.types.clone());
    walk(Mentions { functions, types, varies: statement.varies, ..Mentions::default() }, plain, |from| {
        let rows = connection.query(
            STEP,
            &[
                (&list(&from.functions), Type::OID_ARRAY),
                (&list(&from.types), Type::OID_ARRAY),
                (&list(&from.relations), Type::OID_ARRAY),
                (&names(&from.called_names), Type::NAME_ARRAY),
                (&names(&from.words), Type::NAME_ARRAY),
            ],
        )?;
        let text = |row: &Row, at| match at {
            1 => row.get::<_, u32>(at).to_string(),
            _ => row.get::<_, Option<String>>(at).unwrap_or_default(),
        };
        Ok(rows.iter().map(|row| std::array::from_fn(|at| text(row, at))).collect())
    })
}

/// Follows what `next` mentions to its end. `look_up` runs [`STEP`].
pub fn walk(
    mut next: Mentions,
    plain: &mut BTreeSet<u32>,
    mut look_up: impl FnMut(&Mentions) -> Result<Vec<Found>>,
) -> Result<Calls> {
    let mut walk = Walk { plain, calls: Calls { varies: next.varies, ..Calls::default() }, seen: HashSet::new() };
    let mut depth = 0;
    while !(next.functions.is_empty() && next.types.is_empty() && next.relations.is_empty() && next.words.is_empty()) {
        next = walk.step(look_up(&next)?, depth);
        depth += 1;
    }
    Ok(walk.calls)
}

struct Walk<'a> {
    plain: &'a mut BTreeSet<u32>,
    calls: Calls,
    seen: HashSet<(String, u32)>,
}

impl Walk<'_> {
    fn step(&mut self, rows: Vec<Found>, depth: usize) -> Mentions {
        let mut next = Mentions::default();
        for [kind, oid, name, volatility, language, tree, source] in rows {
            let (name, oid) = (name.as_str(), oid.parse().unwrap_or(u32::MAX));
            let compiled = matches!(language.as_str(), "c" | "internal");
            let varies = volatility == "v" || compiled && volatility == "s" && CLOCKS.contains(&name);
            self.calls.varies |= varies;
            if !volatility.is_empty() && !varies && oid < FIRST_USER_OID {
                self.plain.insert(oid);
            }
            if volatility == "v" && !(compiled && HARMLESS.contains(&name)) {
                self.calls.volatile.get_or_insert_with(|| name.to_owned());
                if depth == 0 {
                    // The planner never runs it, and the statement will not be run, so its body is of no concern.
                    continue;
                }
                if compiled && name.contains("advisory") {
                    self.calls.lasting_lock.get_or_insert_with(|| name.to_owned());
                } else if compiled && !CONTAINED.contains(&name) {
                    self.calls.at_planning.get_or_insert_with(|| name.to_owned());
                }
            }
            if self.seen.insert((kind, oid)) {
                next.add_tree(&tree);
                next.add_source(&source);
            }
        }
        self.calls.varies |= next.varies;
        next
    }
}

/// The words as the server would keep them, which is cut to 63 bytes.
fn names(words: &BTreeSet<String>) -> Vec<&str> {
    words.iter().map(|word| &word[..word.floor_char_boundary(63)]).collect()
}
