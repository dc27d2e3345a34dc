//! What other indexes would do: to one query in depth, or to a workload.

use planscope_core::QueryComparison;
use planscope_core::whatif::{Action, Method, TriedIndex, WhatIf};
use planscope_core::words::{bytes, list};

use super::{comparison, query};
use crate::Style;
use crate::document::{Block, Document, Item, Line, Tone};

pub fn document(whatif: &WhatIf, only: Option<&QueryComparison>, style: &Style, fold_unchanged: bool) -> Document {
    let tried = tried(whatif, only.is_some());
    match only {
        Some(only) => {
            let mut blocks = query::summary(only).blocks;
            blocks.extend([tried, query::trees(only, style), Block::Table(query::measures(only))]);
            blocks.into()
        }
        None => {
            let mut document = comparison::document(&whatif.comparison, style, fold_unchanged);
            document.conclusion.push(tried);
            document
        }
    }
}

/// Each index with who would use it, and how they were tried.
pub fn tried(whatif: &WhatIf, is_one_query: bool) -> Block {
    let indexes = whatif.indexes.iter().flat_map(|index| items(index, whatif.method, is_one_query));
    Block::List(indexes.chain([Item::new(Tone::Dim.of("method"), Tone::Dim.of(method(whatif.method)))]).collect())
}

pub fn method(method: Method) -> &'static str {
    match method {
        Method::SchemaCopy => "planned on a copy of the schema and its statistics; --analyze measures on a real clone",
        Method::Clone => "built and measured on a temporary clone",
        Method::Hypopg => "planned with HypoPG's hypothetical indexes",
        Method::RolledBack => "really built, in a transaction that was rolled back",
    }
}

/// `12 MB`, or `about 12 MB` where nothing was built.
pub fn size(size: u64, method: Method) -> String {
    format!("{}{}", if method.builds() { "" } else { "about " }, bytes(size))
}

fn items(tried: &TriedIndex, method: Method, is_one_query: bool) -> Vec<Item> {
    let TriedIndex { action, index, used_by, existing } = tried;
    let users = if is_one_query { "the query".into() } else { list(used_by) };
    let (label, usage) = match (action, used_by.is_empty()) {
        (Action::Created, true) => ("index", Tone::Warn.of("would not be used")),
        (Action::Created, false) => ("index", format!("would be used by {users}").into()),
        (Action::AlreadyExists, true) => ("index", Tone::Warn.of("already exists, and is not used")),
        (Action::AlreadyExists, false) => ("index", Tone::Warn.of(format!("already exists, and is used by {users}"))),
        (Action::Dropped, true) => ("without", "it is not used now".into()),
        (Action::Dropped, false) => ("without", format!("it is used now by {users}").into()),
    };
    let place = if index.table.is_empty() { String::new() } else { format!(" on {}", index.table) };
    let size = index.bytes.map(|bytes| size(bytes, method)).unwrap_or_default();
    let mut items = vec![Item::new(label, Line::dotted([Tone::Name.of(&index.name).plain(place), usage, size.into()]))];
    let note = |text: String| Item::new(Tone::Dim.of("note"), text);
    if let (Action::Created, Some(existing)) = (action, existing) {
        items.push(note(format!("{existing} already begins with these keys")));
    }
    if let (Some(analyze), false) = (&index.analyze, used_by.is_empty()) {
        items.push(note(format!("the table has statistics, so run `{analyze}` after creating the index")));
    }
    items
}
