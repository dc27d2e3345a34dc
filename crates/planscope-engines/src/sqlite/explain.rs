//! Captures a plan, and finds the table behind each name that it prints.

use std::cell::LazyCell;

use planscope_core::plan::Access;
use planscope_core::read::sqlite::{Row, plan_of_rows, seeks_extreme};
use planscope_core::{Node, Op, Plan, ReadError};
use rusqlite::{Connection, Statement};

use super::catalog::{Catalog, Entry, Kind};
use super::program::Program;
use super::sources::Sources;

/// Runs `query_plan`, which is `sql` after `EXPLAIN QUERY PLAN`.
pub fn capture(
    connection: &Connection,
    catalog: &Catalog,
    sql: &str,
    query_plan: &mut Statement,
) -> rusqlite::Result<Result<Plan, ReadError>> {
    let listed = query_plan.raw_query().mapped(|row| Ok((row.get(0)?, row.get(1)?, row.get::<_, String>(3)?)));
    let listed: Vec<_> = listed.collect::<Result<_, _>>()?;
    Ok(named(&listed, catalog, sql, || Program::behind(connection, query_plan).ok()))
}

/// The plan that these ids, parents and details make.
pub fn named(
    listed: &[(i64, i64, String)],
    catalog: &Catalog,
    sql: &str,
    program: impl FnOnce() -> Option<Program>,
) -> Result<Plan, ReadError> {
    let rows: Vec<_> = listed.iter().map(|(id, parent, detail)| Row { id: *id, parent: *parent, detail }).collect();
    let names = Names { catalog, sources: Sources::of(sql, catalog), rows: &rows };
    let program = LazyCell::new(program);
    plan_of_rows(&rows, |id, printed, node| {
        let opened = || catalog.table_at(program.as_ref()?.root_page_of_loop(id.try_into().ok()?)?);
        names.identify(id, printed, node, opened);
        // SQLite calls every loop under min() or max() a search, whether or not an order lets it stop early.
        if seeks_extreme(node)
            && let (Some(program), Ok(address)) = (program.as_ref(), id.try_into())
        {
            node.access = Some(if program.stops_at_first_row(address) { Access::Search } else { Access::Scan });
        }
    })
}

struct Names<'a> {
    catalog: &'a Catalog,
    sources: Sources,
    rows: &'a [Row<'a>],
}

impl<'a> Names<'a> {
    /// Only where the SQL leaves a doubt is `opened` asked for the table that the bytecode reads.
    fn identify(&self, id: i64, printed: &str, node: &mut Node, opened: impl FnOnce() -> Option<&'a Entry>) {
        let is_anonymous = node.op == Op::CteScan && node.label.is_none();
        if is_anonymous || node.op == Op::Function {
            return;
        }
        // Only a module's scan has properties.
        let is_virtual = !node.properties.is_empty();
        let table = match node.index.as_deref().and_then(|index| self.catalog.table_of_index(index)) {
            Some(table) => Some(table),
            None if is_virtual => self.stored(printed, Kind::VirtualTable).flatten().next(),
            None => self.only_table(printed).or_else(opened),
        };
        let name = match (table, self.other_source(id, printed, is_virtual)) {
            (Some(table), _) => {
                (node.op, node.table, node.label) = (Op::Scan, Some(table.name.clone()), None);
                &table.name
            }
            (None, Some(name)) if name.starts_with("sqlite_") => node.table.insert(name.to_owned()),
            (None, Some(name)) => {
                (node.op, node.table) = (if is_virtual { Op::Function } else { Op::CteScan }, None);
                node.label.insert(name.to_owned())
            }
            (None, None) => return,
        };
        let is_alias = !printed.is_empty() && !printed.trim_start_matches("main.").eq_ignore_ascii_case(name);
        node.alias = is_alias.then(|| printed.to_owned());
    }

    /// For each source printed so, its entry if it surely is of this `kind`.
    fn stored<'s>(&'s self, printed: &'s str, kind: Kind) -> impl Iterator<Item = Option<&'a Entry>> + use<'s, 'a> {
        self.sources.printed_as(printed).map(move |source| {
            self.catalog.get(&source.name).filter(|entry| entry.kind == kind && !self.sources.may_compute(source))
        })
    }

    fn only_table(&self, printed: &str) -> Option<&'a Entry> {
        let mut tables = self.stored(printed, Kind::Table);
        let first = tables.next()??;
        tables.all(|other| other.is_some_and(|other| other.name == first.name)).then_some(first)
    }

    /// The CTE, view, subquery or function printed so. Among several, the one computed last before the row `id`.
    fn other_source<'s>(&'s self, id: i64, printed: &'s str, is_virtual: bool) -> Option<&'s str> {
        let names = self.sources.printed_as(printed).filter_map(|source| {
            let is_table = self.catalog.get(&source.name).is_some_and(|entry| entry.kind == Kind::Table);
            let is_computed = self.sources.may_compute(source);
            (if is_virtual { !is_table && !is_computed } else { !is_table || is_computed })
                .then_some(source.name.as_str())
        });
        let first = names.clone().next()?;
        let earlier = self.rows.iter().rev().filter(|row| row.id < id && !is_virtual);
        let mut computed = earlier.filter_map(|row| {
            row.detail.strip_prefix("CO-ROUTINE ").or_else(|| row.detail.strip_prefix("MATERIALIZE "))
        });
        computed.find(|computed| names.clone().any(|name| name.eq_ignore_ascii_case(computed))).or(Some(first))
    }
}
