//! The indexes worth trying for the ways in which queries use their tables.

use std::collections::{BTreeSet, HashMap, HashSet};

use planscope_engines::sandbox::{CreateIndex, IndexShape};

use super::usage::{Table, Usage, add};

/// Keys that narrow or order. Past four, another seldom narrows anything.
const MOST_KEYS: usize = 4;

/// Columns in an index that is widened to answer a query alone. Past this it is a second copy of the table.
const MOST_COLUMNS: usize = 7;

/// Columns of one kind that are combined for one table in one query, which bounds the candidates of generated SQL.
const MOST_COMBINED: usize = 4;

#[derive(PartialEq)]
pub struct Candidate {
    /// The table's key.
    pub table: String,
    pub index: CreateIndex,
    /// For a covering index, its part that narrows. It is tried only once that part has been found useful.
    pub core: Option<IndexShape>,
}

#[derive(Default)]
pub struct Candidates {
    pub list: Vec<Candidate>,
    /// In lower case: those of the database's indexes too.
    pub names: HashSet<String>,
    /// By a table and a first key, the positions of the queries that could search or sort by it.
    pub wanted_by: HashMap<(String, String), Vec<usize>>,
}

impl Candidates {
    /// The queries that are likely to use one of `candidates`.
    pub fn likely_users(&self, candidates: &[&Candidate]) -> Vec<usize> {
        let users = |it: &&Candidate| self.wanted_by.get(&(it.table.clone(), it.index.shape.keys[0].clone()));
        Vec::from_iter(candidates.iter().filter_map(users).flatten().copied().collect::<BTreeSet<_>>())
    }

    pub fn add_for(&mut self, query: usize, table: &Table, usage: &Usage) {
        for keys in key_lists(usage) {
            add(self.wanted_by.entry((table.key.clone(), keys[0].clone())).or_default(), query);
            self.add(table, &keys, None);
            let covering = joined(&[&keys, &usage.columns]);
            if (keys.len() + 1..=MOST_COLUMNS).contains(&covering.len()) {
                self.add(table, &covering, Some(shape(&keys)));
            }
        }
    }

    fn add(&mut self, table: &Table, keys: &[String], core: Option<IndexShape>) {
        let shape = shape(keys);
        if let Some(known) = self.list.iter_mut().find(|known| known.table == table.key && known.index.shape == shape) {
            known.core.take_if(|_| core.is_none());
            return;
        }
        let stem = shape.name_on(&table.name);
        let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}{number}")));
        let name = names.find(|name| self.names.insert(name.clone())).unwrap_or_default();
        let definition = format!("({})", keys.join(", "));
        let index = CreateIndex { name, table: table.sql_name.clone(), unique: false, definition, shape };
        self.list.push(Candidate { table: table.key.clone(), index, core });
    }
}

fn shape(keys: &[String]) -> IndexShape {
    IndexShape { keys: keys.to_vec(), ..IndexShape::default() }
}

/// An index serves equalities first, and after them one range or one order.
fn key_lists(usage: &Usage) -> Vec<Vec<String>> {
    let few = |keys: &[String]| keys[..keys.len().min(MOST_COMBINED)].to_vec();
    let singly = |keys: &[String]| keys.iter().map(|key| vec![key.clone()]).collect::<Vec<_>>();
    let (constants, joins) = (few(&usage.constants), few(&usage.joins));
    let mut equalities = vec![Vec::new(), constants.clone(), joined(&[&joins, &constants])];
    equalities.extend(singly(&constants));
    for join in singly(&joins) {
        equalities.extend([join.clone(), joined(&[&join, &constants])]);
    }
    let mut endings = singly(&few(&usage.ranges));
    endings.extend(usage.orders.iter().take(MOST_COMBINED).map(|keys| ascending_first(keys)));

    let mut lists = Vec::new();
    for equal in &equalities {
        for ending in std::iter::once(&Vec::new()).chain(&endings) {
            let mut keys = joined(&[equal, ending]);
            keys.truncate(MOST_KEYS);
            add(&mut lists, keys);
        }
    }
    for (first, second) in joins.iter().flat_map(|first| joins.iter().map(move |second| (first, second))) {
        add(&mut lists, joined(&[std::slice::from_ref(first), std::slice::from_ref(second)]));
    }
    lists.retain(|keys| !keys.is_empty());
    lists
}

/// The lists one after another, with each column once.
fn joined(lists: &[&[String]]) -> Vec<String> {
    let mut keys: Vec<String> = Vec::new();
    for key in lists.iter().copied().flatten() {
        if !keys.iter().any(|known| undirected(known) == undirected(key)) {
            keys.push(key.clone());
        }
    }
    keys
}

/// An index is read backwards as well as forwards, so only a change of direction matters.
fn ascending_first(keys: &[String]) -> Vec<String> {
    let descends = |key: &str| undirected(key) != key;
    let first_descends = keys.first().is_some_and(|key| descends(key));
    let turned =
        |key: &String| format!("{}{}", undirected(key), if descends(key) == first_descends { "" } else { " DESC" });
    keys.iter().map(turned).collect()
}

fn undirected(key: &str) -> &str {
    key.strip_suffix(" DESC").unwrap_or(key)
}
