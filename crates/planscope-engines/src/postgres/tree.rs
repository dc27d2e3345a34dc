//! What a statement refers to, by the server's own parse tree.
//!
//! EXPLAIN leaves out LIMIT and VALUES expressions and the functions behind operators and casts, and planning runs
//! functions. The rewritten tree has them all, with views and row security expanded, and nothing runs to make it.

use std::collections::BTreeSet;

/// Objects made after `initdb` have an OID from here up.
pub const FIRST_USER_OID: u32 = 16384;

/// The last `SQLValueFunctionOp` that reads the clock. Those after it are CURRENT_USER and its kin.
const LAST_CLOCK_OPERATION: u32 = 8;

#[derive(Default)]
pub struct Mentions {
    pub functions: BTreeSet<u32>,
    pub relations: BTreeSet<u32>,
    /// Users' types, since a domain runs its constraints.
    pub types: BTreeSet<u32>,
    /// Names that a function's source seems to call, and all its other words, which may name views.
    pub called_names: BTreeSet<String>,
    pub words: BTreeSet<String>,
    pub is_utility: bool,
    pub writes: bool,
    pub locks: bool,
    /// It reads the clock or takes a sample.
    pub varies: bool,
}

impl Mentions {
    /// Adds what a node tree refers to. It is a run of `:field value` pairs in braces.
    pub fn add_tree(&mut self, tree: &str) {
        let words = tree.split_ascii_whitespace();
        for (field, value) in words.clone().zip(words.skip(1)) {
            let number = || value.trim_end_matches([')', '}']).parse::<u32>().ok().filter(|oid| *oid != 0);
            match field {
                ":funcid" | ":opfuncid" | ":aggfnoid" | ":winfnoid" => self.functions.extend(number()),
                ":relid" => self.relations.extend(number()),
                ":resulttype" => self.types.extend(number().filter(|oid| *oid >= FIRST_USER_OID)),
                ":commandType" => self.writes |= value != "1",
                ":utilityStmt" => self.is_utility |= value != "<>",
                ":rowMarks" => self.locks |= value != "<>",
                ":tsmhandler" => self.varies = true,
                _ => {}
            }
        }
        let operations =
            tree.split("{SQLVALUEFUNCTION").skip(1).filter_map(|node| node.split_ascii_whitespace().nth(1));
        self.varies |= operations.filter_map(|op| op.parse().ok()).any(|op: u32| op <= LAST_CLOCK_OPERATION);
    }

    /// Adds the names in a function that the server keeps only as text. Strings count too, for EXECUTE may run them.
    pub fn add_source(&mut self, source: &str) {
        let in_word = |c: char| c.is_alphanumeric() || c == '_';
        let mut rest = source;
        while let Some(start) = rest.find(|c| in_word(c) || c == '"') {
            rest = &rest[start..];
            let (word, after) = match rest.strip_prefix('"') {
                // A quote may be a stray one in a string, so the words inside it are read as well.
                Some(inner) => {
                    rest = inner;
                    inner.split_once('"').map(|(name, after)| (name.to_owned(), after)).unwrap_or_default()
                }
                None => {
                    let word;
                    (word, rest) = rest.split_at(rest.find(|c| !in_word(c)).unwrap_or(rest.len()));
                    (word.to_ascii_lowercase(), rest)
                }
            };
            if ["(", "/*", "--"].iter().any(|next| after.trim_start().starts_with(next)) {
                self.called_names.insert(word.clone());
            }
            let clocks = ["current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"];
            self.varies |= clocks.contains(&word.as_str());
            self.words.insert(word);
        }
    }
}
