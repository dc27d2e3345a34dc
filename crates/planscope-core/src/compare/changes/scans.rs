//! Changes in how a table is read.

use std::collections::BTreeSet;

use super::{Differ, Event, MANY_LOOPS, Only, words};
use crate::compare::ChangeKind::*;
use crate::compare::Pair;
use crate::expr::{columns, lex};
use crate::plan::Access;
use crate::words::{counted, list};
use crate::{Node, Op};

impl Differ<'_> {
    pub(super) fn access_paths(&mut self) {
        for ids in self.pairs() {
            let scans = self.nodes(ids);
            if !scans.after.is_source() {
                continue;
            }
            let mut event = self.about(ids);
            if self.across_platforms {
                access(scans, &mut event);
            } else {
                if !access(scans, &mut event) {
                    index(scans, &mut event, self.is_renamed(ids));
                    search_terms(scans, &mut event);
                }
                covering(scans, &mut event);
                width(scans, &mut event);
            }
            self.record(event);
        }
    }

    /// Whether two indexes have one definition: the same index renamed, or its like on another partition.
    fn is_renamed(&self, ids: Pair<usize>) -> bool {
        let definitions = self.views.zip(self.nodes(ids)).map(|(view, scan)| {
            let indexes = &view.catalog?.table(scan)?.indexes;
            Some(&indexes.iter().find(|index| Some(&index.name) == scan.index.as_ref())?.definition)
        });
        definitions.both().is_some_and(|definitions| !definitions.differs())
    }
}

fn is_search(scan: &Node) -> bool {
    scan.access == Some(Access::Search) && !scan.automatic_index
}

fn index_name(index: &str) -> String {
    if index.ends_with("PRIMARY KEY") { "the primary key".to_owned() } else { format!("index {index}") }
}

fn path(scan: &Node) -> String {
    match (scan.index.as_deref().map(index_name), is_search(scan)) {
        _ if scan.automatic_index => "automatic index".to_owned(),
        (Some(index), true) => format!("search of {index}"),
        (None, true) => "search".to_owned(),
        (Some(index), false) => format!("scan along {index}"),
        (None, false) => "full scan".to_owned(),
    }
}

/// Says so if the table is read in another way altogether, and returns whether it is.
fn access(scans: Pair<&Node>, event: &mut Event) -> bool {
    let indexed = Only::with(scans.map(|scan| scan.index.is_some())).map(|only| only.pick(IndexRemoved, IndexAdded));
    let automatic = Only::with(scans.map(|scan| scan.automatic_index));
    let searched = Only::with(scans.map(is_search)).filter(|_| scans.map(|scan| scan.access).both().is_some());
    let main = automatic
        .map(|only| only.pick(AutomaticIndexRemoved, AutomaticIndexIntroduced))
        .or(searched.map(|only| only.pick(SearchToScan, ScanToSearch)));
    let Some(kind) = main.or(indexed) else { return false };
    let (paths, indexes) = (scans.map(path), scans.map(|scan| scan.index.clone()));
    let is_one_index = scans.before.index.is_some() && !indexes.differs();
    let new_path = match kind {
        SearchToScan if is_one_index => "a scan of the whole index".to_owned(),
        ScanToSearch if is_one_index => "a search of it".to_owned(),
        IndexRemoved if !is_search(scans.after) => "a scan of the table itself".to_owned(),
        AutomaticIndexIntroduced => "an automatic index, built on every run".to_owned(),
        _ => format!("a {}", paths.after),
    };
    let loops = scans.after.actual.and_then(|actual| actual.loops).filter(|loops| *loops >= MANY_LOOPS);
    let often = loops.map_or(String::new(), |loops| format!(", run {}", counted(loops, "time")));
    let clause = format!("{} became {new_path}{often}", paths.before);
    event.says(kind, clause, if main.is_some() { words(paths) } else { indexes.clone() });
    if main.is_some() && indexes.differs() {
        event.kinds.push((indexed.unwrap_or(IndexChanged), indexes));
    }
    true
}

fn index(scans: Pair<&Node>, event: &mut Event, is_renamed: bool) {
    let Some(indexes) = scans.map(|scan| scan.index.as_deref()).both().filter(Pair::differs) else { return };
    if scans.map(|scan| &scan.table).differs() {
        return;
    }
    let Pair { before, after } = indexes.map(index_name);
    let alike = if is_renamed { ", which is defined alike" } else { "" };
    event.says(IndexChanged, format!("uses {after} instead of {before}{alike}"), words(indexes));
}

fn search_terms(scans: Pair<&Node>, event: &mut Event) {
    if scans.before.where_terms.is_empty() || scans.after.where_terms.is_empty() {
        return;
    }
    let terms = words(scans.map(|scan| scan.where_terms.join(" AND ")));
    let is_range = |scan: &Node| {
        scan.where_terms.iter().flat_map(|term| lex(term)).any(|token| matches!(token.text, "<" | ">" | "<=" | ">="))
    };
    // The indexed column stands first in a term.
    let keys =
        scans.map(|scan| scan.where_terms.iter().filter_map(|term| columns(term).next()).collect::<BTreeSet<_>>());
    let named = keys.as_ref().map(|keys| list(&Vec::from_iter(keys)));
    if keys.differs() && keys.after.is_subset(&keys.before) {
        event.says(SearchWidened, format!("searches on {} only, not on {}", named.after, named.before), terms);
    } else if keys.differs() && keys.before.is_subset(&keys.after) {
        event.says(SearchNarrowed, format!("searches on {}, not only on {}", named.after, named.before), terms);
    } else if let Some(only) = Only::with(scans.map(is_range)) {
        let clause = only.pick("a range became a point look-up", "a point look-up became a range");
        event.says(only.pick(RangeToLookup, LookupToRange), clause, terms);
    }
}

fn covering(scans: Pair<&Node>, event: &mut Event) {
    if let Some(indexes) = scans.map(|scan| scan.index.as_ref()).both()
        && let Some(only) = Only::with(scans.map(|scan| scan.covering))
    {
        let clause = only.pick("the index alone no longer answers it", "the index alone now answers it");
        event.says(only.pick(CoveringLost, CoveringGained), clause, words(indexes));
    }
}

fn width(scans: Pair<&Node>, event: &mut Event) {
    let Pair { before, after } = scans.map(|scan| scan.projections.len());
    if scans.after.op == Op::Scan && before != after && before.min(after) > 0 {
        let clause = format!("reads {} instead of {before}", counted(after as f64, "column"));
        let kind = if after > before { ScanWidened } else { ScanNarrowed };
        event.says(kind, clause, words(scans.map(|scan| scan.projections.join(", "))));
    }
}
