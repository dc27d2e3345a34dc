//! A statement's bytecode, for the little that its query plan leaves unsaid.

use std::collections::HashSet;
use std::ptr;

use rusqlite::{Connection, Statement, ffi};

use crate::sql::is_among;

struct Instruction {
    opcode: String,
    p1: i64,
    p2: i64,
    p3: i64,
    p4: String,
}

/// Instructions by address. Those of triggers follow the statement's own.
pub struct Program(Vec<Instruction>);

impl Instruction {
    fn is(&self, opcodes: &str) -> bool {
        is_among(opcodes, &self.opcode)
    }

    fn seeks(&self) -> bool {
        self.is("SeekRowid SeekGE SeekGT SeekLE SeekLT")
    }
}

impl Program {
    /// The rows of an `EXPLAIN`.
    pub fn listed_by(explain: &mut Statement) -> rusqlite::Result<Self> {
        let instructions = explain.raw_query().mapped(|row| {
            let p4 = String::from_utf8_lossy(row.get_ref(5)?.as_bytes().unwrap_or_default()).into_owned();
            Ok(Instruction { opcode: row.get(1)?, p1: row.get(2)?, p2: row.get(3)?, p3: row.get(4)?, p4 })
        });
        instructions.collect::<Result<_, _>>().map(Self)
    }

    /// The rows of an `EXPLAIN` as text. It leaves out the `Explain` instructions whose addresses are the ids of the
    /// query plan's `steps`, so those are put back.
    pub fn of_texts(rows: Vec<Vec<String>>, steps: &[(i64, i64, String)]) -> Self {
        let instruction = |row: &Vec<String>| {
            let number = |at: usize| row.get(at)?.parse().ok();
            let (opcode, p4) = (row.get(1)?.clone(), row.get(5)?.clone());
            Some(Instruction { opcode, p1: number(2)?, p2: number(3)?, p3: number(4)?, p4 })
        };
        let mut program: Vec<_> = rows.iter().filter_map(instruction).collect();
        // A debugging build lists them.
        if !program.iter().any(|op| op.is("Explain")) {
            for (id, parent, detail) in steps {
                let step = Instruction { opcode: "Explain".into(), p1: *id, p2: *parent, p3: 0, p4: detail.clone() };
                program.insert(usize::try_from(*id).unwrap_or(0).min(program.len()), step);
            }
        }
        Self(program)
    }

    /// The program behind an `EXPLAIN QUERY PLAN` that has run. The ids of its rows are addresses in it.
    pub fn behind(connection: &Connection, query_plan: &mut Statement) -> rusqlite::Result<Self> {
        const QUERY_PLAN: i32 = 2;
        const BYTECODE: i32 = 1;
        // SAFETY: the connection lists only live statements, and `query_plan`, its one such statement, is not running.
        unsafe {
            let mut statement = ffi::sqlite3_next_stmt(connection.handle(), ptr::null_mut());
            while !statement.is_null() && ffi::sqlite3_stmt_isexplain(statement) != QUERY_PLAN {
                statement = ffi::sqlite3_next_stmt(connection.handle(), statement);
            }
            ffi::sqlite3_stmt_explain(statement, BYTECODE);
        }
        Self::listed_by(query_plan)
    }

    pub fn calls(&self, function: &str) -> bool {
        let names = self.0.iter().filter(|op| op.is("Function PureFunc")).filter_map(|op| op.p4.rsplit_once('('));
        names.into_iter().any(|(name, _)| name.eq_ignore_ascii_case(function))
    }

    /// Reading along an index compares nothing, so only an index that is searched counts.
    pub fn compares_by(&self, collation: &str) -> bool {
        /// How much of a collation's name the listing prints for a comparison.
        const PRINTED_BYTES: usize = 18;
        let searches = self.0.iter().filter(|op| op.seeks() || op.is("Found NotFound NoConflict"));
        let searched: HashSet<_> = searches.map(|op| op.p1).collect();
        let short = &collation[..collation.floor_char_boundary(PRINTED_BYTES)];
        self.0.iter().any(|op| match op.p4.strip_prefix("k(") {
            _ if op.is("String8 Explain") => false,
            Some(_) if op.is("OpenRead ReopenIdx") && !searched.contains(&op.p1) => false,
            Some(keys) => {
                let mut names = keys.split([',', ')']).map(|key| key.trim_start_matches('-').trim_start_matches("N."));
                names.any(|name| name.eq_ignore_ascii_case(collation))
            }
            None => op.p4.rsplit_once('-').is_some_and(|(name, _)| name.eq_ignore_ascii_case(short)),
        })
    }

    /// The database and root page of the stored b-tree that the loop explained at `address` reads. None for any other source.
    pub fn root_page_of_loop(&self, address: usize) -> Option<(i64, i64)> {
        let before = self.0.get(address.saturating_sub(2)..address)?;
        let cursor = match before {
            // A bare count(*) is explained after it is done.
            [count, close] if count.is("Count") && close.is("Close") => count.p1,
            _ => self.cursor_moved_after(address, self.0.get(address)?.p4.contains("=?"))?,
        };
        self.root_page_of_cursor(cursor, true)
    }

    fn root_page_of_cursor(&self, cursor: i64, through_automatic_index: bool) -> Option<(i64, i64)> {
        let opened =
            self.0.iter().position(|op| op.p1 == cursor && op.is("OpenRead OpenWrite ReopenIdx OpenAutoindex"))?;
        match &self.0[opened] {
            op if !op.is("OpenAutoindex") => Some((op.p3, op.p2)),
            _ if through_automatic_index => self.root_page_of_cursor(self.cursor_moved_after(opened, false)?, false),
            _ => None,
        }
    }

    /// Whether the minimum or maximum that the loop at `address` looks for is the first row that it accepts.
    pub fn stops_at_first_row(&self, address: usize) -> bool {
        let after_aggregate = self.outside_subqueries_after(address).skip_while(|op| !op.is("AggStep"));
        after_aggregate.take_while(|op| !op.is("Next Prev AggFinal")).any(|op| op.is("Goto"))
    }

    fn outside_subqueries_after(&self, address: usize) -> impl Iterator<Item = &Instruction> {
        let mut rest = self.0.iter().skip(address + 1);
        std::iter::from_fn(move || {
            let op = rest.next()?;
            if op.is("BeginSubrtn") { rest.find(|end| end.is("Return") && end.p1 == op.p2) } else { Some(op) }
        })
    }

    /// The first cursor that is positioned after `address`, outside subqueries and before the next loop.
    ///
    /// A search for equal values `must_seek`: what rewinds before that is an IN list.
    fn cursor_moved_after(&self, address: usize, must_seek: bool) -> Option<i64> {
        for op in self.outside_subqueries_after(address) {
            let is_next_loop = op.is("Explain") && (op.p4.starts_with("SCAN ") || op.p4.starts_with("SEARCH "));
            if op.seeks() || !must_seek && op.is("Rewind Last") {
                return Some(op.p1);
            } else if is_next_loop || op.is("Yield VFilter OpenAutoindex ResultRow Next") {
                break;
            }
        }
        None
    }
}
