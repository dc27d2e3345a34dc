//! The traditional table: a row for each loop, under the id of its SELECT.

use std::collections::{HashMap, HashSet};

use super::select::{Loop, Measured, nest, scan, subquery, through_temporary_table};
use crate::limits::MAX_DEPTH;
use crate::plan::{JoinType, Role};
use crate::read::table::Table;
use crate::read::{ReadError, fragments, numbers};
use crate::{Node, Op, Plan};

#[derive(Default)]
struct Select<'a> {
    id: &'a str,
    kind: &'a str,
    loops: Vec<Loop>,
    /// The notes of all its rows, some of which are about the whole SELECT.
    extra: String,
    modify: Option<Node>,
}

pub fn read(table: &Table) -> Result<Option<Plan>, ReadError> {
    let mut selects: Vec<Select> = Vec::new();
    let mut positions = HashMap::new();
    // The first SELECT of each set operation, by the ids of the others.
    let mut firsts = HashMap::new();
    let mut sorted = HashSet::new();
    for row in &table.rows {
        let cell = |column| table.cell(row, column);
        let Some(kind) = cell("select_type") else { continue };
        if kind.ends_with(" RESULT") {
            let mut ids =
                cell("table").unwrap_or_default().split(|c: char| !c.is_ascii_digit()).filter(|id| !id.is_empty());
            let first = ids.next().unwrap_or_default();
            firsts.extend(ids.map(|id| (id, first)));
            sorted.extend(cell("Extra").filter(|extra| extra.contains("Using filesort")).map(|_| first));
            continue;
        }
        let id = cell("id").unwrap_or_default();
        let position = *positions.entry(id).or_insert(selects.len());
        if position == selects.len() {
            selects.push(Select { id, kind, ..Select::default() });
        }
        selects[position].add(kind, &cell);
    }

    let mut trees: Vec<(String, Node)> = Vec::new();
    let (mut placed, mut latest_query, mut latest_subquery) = (HashMap::new(), 0, 0);
    let mut roles = Vec::new();
    for select in selects {
        let (id, kind) = (select.id, select.kind);
        let tree = select.into_tree()?;
        let set_operation = [("UNION", Op::Union), ("INTERSECT", Op::Intersect), ("EXCEPT", Op::Except)]
            .into_iter()
            .find(|(word, _)| kind.ends_with(word));
        // UNION ALL has no result row to say which SELECT it continues.
        let nearest = if kind.starts_with("DEPENDENT") { latest_subquery } else { latest_query };
        let first = firsts.get(id).and_then(|first| placed.get(first)).copied().unwrap_or(nearest);
        if let Some(((word, op), (_, first))) = set_operation.zip(trees.get_mut(first)) {
            if first.op != op {
                if std::iter::successors(Some(&*first), |node| node.children.first()).nth(MAX_DEPTH).is_some() {
                    return Err(ReadError::TooDeep);
                }
                *first = std::mem::take(first).under(op, word);
            }
            first.children.push(tree);
            continue;
        }
        *(if kind.contains("SUBQUERY") { &mut latest_subquery } else { &mut latest_query }) = trees.len();
        placed.insert(id, trees.len());
        roles.push(kind);
        trees.push((id.to_owned(), tree));
    }
    for (_, tree) in trees.iter_mut().filter(|(id, _)| sorted.contains(id.as_str())) {
        *tree = std::mem::take(tree).under(Op::Sort, "filesort");
    }
    for ((_, tree), kind) in trees.iter_mut().zip(roles).filter(|(_, kind)| kind.contains("SUBQUERY")) {
        *tree = subquery(std::mem::take(tree), kind != "SUBQUERY");
    }

    // Nothing says where a subquery is called, so each hangs from the top.
    let mut roots = fragments::join(trees)?.into_iter();
    let Some(mut root) = roots.next() else { return Ok(None) };
    root.children.extend(roots.map(|subquery| Node { role: subquery.role.or(Some(Role::InitPlan)), ..subquery }));
    // MySQL has printed this column since 5.7, and MariaDB does only when asked.
    Ok(Some(Plan::new(if table.column("partitions").is_some() { "mysql" } else { "mariadb" }, root)))
}

impl Select<'_> {
    fn add<'a>(&mut self, kind: &str, cell: &impl Fn(&'static str) -> Option<&'a str>) {
        let extra = cell("Extra").unwrap_or_default();
        let figure = |column| cell(column).and_then(numbers::count);
        let note = |start| extra.split("; ").find(|note| note.starts_with(start));
        self.extra.push_str(extra);
        let Some(table) = cell("table") else { return self.loops.push(Loop::new(Node::new(Op::Values, extra))) };
        if matches!(kind, "INSERT" | "REPLACE" | "UPDATE" | "DELETE") {
            self.modify = Some(Node { table: Some(table.to_owned()), ..Node::new(Op::Modify, kind) });
            if matches!(kind, "INSERT" | "REPLACE") {
                return;
            }
        }

        // The index's columns are not named.
        let keys: Vec<_> =
            cell("ref").into_iter().flat_map(|values| values.split(',')).map(|value| ("key", value)).collect();
        let mut input = scan(table, cell("type").unwrap_or_default(), cell("key"), &keys);
        input.covering = extra.split("; ").any(|note| note == "Using index" || note.starts_with("Using index for"));
        // The table says that there is a condition, and not what it is.
        input.filters =
            ["Using index condition", "Using where"].into_iter().filter_map(note).map(str::to_owned).collect();
        input.partitions = cell("partitions").map(|names| names.split(',').count() as u64);
        input.estimate.rows = figure("rows").map(|rows| rows * figure("filtered").unwrap_or(100.0) / 100.0);
        input.note("possible keys", cell("possible_keys").unwrap_or_default());
        input.note("extra", extra);
        let result = ["<derived", "<subquery"].iter().find_map(|start| table.strip_circumfix(start, '>'));
        if note("Recursive").is_some() {
            (input.op, input.alias) = (Op::CteScan, input.table.take());
        } else if note("Table function").is_some() {
            (input.op, input.alias) = (Op::Function, input.table.take());
        } else if kind != "RECURSIVE UNION" {
            input.children.extend(result.map(fragments::link));
        }

        let mut next = Loop::new(input);
        if note("Not exists").is_some() {
            next.join.join_type = Some(JoinType::Anti);
        } else if note("FirstMatch").is_some() {
            next.join.join_type = Some(JoinType::Semi);
        }
        note("Using join buffer").into_iter().for_each(|kind| next.set_buffer(kind));
        let mut percent_kept = figure("r_filtered");
        if next.buffered.is_some() {
            next.buffered = Some(percent_kept.take().unwrap_or(100.0) / 100.0);
        }
        next.measured = figure("r_rows").map(|rows_per_loop| Measured { loops: None, rows_per_loop, percent_kept });
        self.loops.push(next);
    }

    fn into_tree(self) -> Result<Node, ReadError> {
        let mut tree = nest(self.loops)?;
        if self.extra.contains("Using temporary") {
            tree = tree.map(|input| through_temporary_table(input, None));
        }
        if self.extra.contains("Using filesort") {
            tree = tree.map(|input| input.under(Op::Sort, "filesort"));
        }
        Ok(match self.modify {
            Some(modify) => Node { children: Vec::from_iter(tree), ..modify },
            None => tree.unwrap_or_default(),
        })
    }
}
