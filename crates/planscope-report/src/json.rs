//! JSON for other tools. Its keys are a promise.

use std::io::{self, Write};

use planscope_core::compare::{Detail, Pair, Summary};
use planscope_core::plan::{Finding, PlanDocument};
use planscope_core::whatif::{Method, TriedIndex};
use planscope_core::{Comparison, Plan, QueryComparison};
use serde::Serialize;
use serde_json::ser::{CompactFormatter, Formatter, PrettyFormatter};

use crate::document::is_unprintable;
use crate::{Report, Style};

/// Levels of JSON that are indented, which covers a plan 30 operators deep. Indenting all would take quadratic space.
const INDENTED_LEVELS: usize = 64;

#[derive(Serialize)]
struct ShownPlan<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    findings: Vec<Finding>,
    #[serde(flatten)]
    document: PlanDocument<'a>,
}

#[derive(Serialize)]
struct ShownQuery<'a> {
    #[serde(flatten)]
    query: &'a QueryComparison,
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<ShownPlan<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    after: Option<ShownPlan<'a>>,
}

#[derive(Serialize)]
struct ShownComparison<'a> {
    summary: &'a Summary,
    warnings: &'a [String],
    queries: Vec<ShownQuery<'a>>,
}

#[derive(Serialize)]
struct ShownWhatIf<'a, T> {
    method: Method,
    indexes: &'a [TriedIndex],
    #[serde(flatten)]
    outcome: T,
}

impl<'a> ShownComparison<'a> {
    fn new(comparison: &'a Comparison, style: &Style) -> Self {
        let show = |query| {
            if style.shows_plans(query) {
                ShownQuery::new(query)
            } else {
                ShownQuery { query, before: None, after: None }
            }
        };
        let queries = comparison.queries.iter().map(show).collect();
        Self { summary: &comparison.summary, warnings: &comparison.warnings, queries }
    }
}

impl<'a> ShownPlan<'a> {
    fn new(id: Option<&'a str>, plan: &'a Plan) -> Self {
        Self { id, findings: plan.findings(), document: plan.document() }
    }
}

impl<'a> ShownQuery<'a> {
    fn new(query: &'a QueryComparison) -> Self {
        let (before, after) = match query.detail.as_deref() {
            Some(Detail { plans: Pair { before, after }, .. }) => (before.as_ref(), after.as_ref()),
            None => (None, None),
        };
        let show = |plan| ShownPlan::new(None, plan);
        Self { query, before: before.map(show), after: after.map(show) }
    }
}

pub fn write(report: Report, style: &Style, out: &mut dyn Write) -> io::Result<()> {
    match report {
        Report::Plan(plan) => value(&ShownPlan::new(None, plan), out),
        Report::Plans(plans) => {
            value(&plans.iter().map(|(id, plan)| ShownPlan::new(Some(id), plan)).collect::<Vec<_>>(), out)
        }
        Report::Run(run) => run.write_json(Printable(out)),
        Report::Comparison(comparison) => value(&ShownComparison::new(comparison, style), out),
        Report::WhatIf(whatif, only) => {
            let (method, indexes) = (whatif.method, &whatif.indexes[..]);
            match only {
                Some(query) => value(&ShownWhatIf { method, indexes, outcome: ShownQuery::new(query) }, out),
                None => value(
                    &ShownWhatIf { method, indexes, outcome: ShownComparison::new(&whatif.comparison, style) },
                    out,
                ),
            }
        }
        Report::Advice(advice) => value(advice, out),
        Report::History(history) => value(history, out),
        Report::Sweep(sweep) => value(sweep, out),
        Report::Platforms(platforms) => value(&platforms, out),
        Report::Query(query) => value(&ShownQuery::new(query), out),
    }
}

/// Writes any value as an indented document.
pub fn value(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(Printable(out), ShallowIndent::default()))?;
    out.write_all(b"\n")
}

/// Escapes the unprintable characters that JSON allows in a string. It is given whole pieces of text, never parts.
struct Printable<'a>(&'a mut dyn Write);

impl Write for Printable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let left_raw = |c: char| c > '~' && is_unprintable(c);
        let mut rest = bytes;
        if bytes.iter().any(|&byte| byte > b'~')
            && let Ok(text) = str::from_utf8(bytes)
        {
            let mut from = 0;
            for (at, c) in text.char_indices().filter(|&(_, c)| left_raw(c)) {
                write!(self.0, "{}\\u{:04x}", &text[from..at], u32::from(c))?;
                from = at + c.len_utf8();
            }
            rest = &bytes[from..];
        }
        self.0.write_all(rest).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Indents the outer levels, and writes what lies deeper on one line.
#[derive(Default)]
struct ShallowIndent {
    pretty: PrettyFormatter<'static>,
    depth: usize,
}

/// Hands a call to the formatter for the current depth, and moves the depth before and after it.
macro_rules! by_depth {
    ($($method:ident($($first:ident)?) $enter:literal $leave:literal;)*) => {$(
        fn $method<W: ?Sized + Write>(&mut self, out: &mut W $(, $first: bool)?) -> io::Result<()> {
            self.depth += $enter;
            let deep = self.depth > INDENTED_LEVELS;
            self.depth -= $leave;
            if deep { CompactFormatter.$method(out $(, $first)?) } else { self.pretty.$method(out $(, $first)?) }
        }
    )*};
}

impl Formatter for ShallowIndent {
    by_depth! {
        begin_array() 1 0;
        end_array() 0 1;
        begin_array_value(first) 0 0;
        end_array_value() 0 0;
        begin_object() 1 0;
        end_object() 0 1;
        begin_object_key(first) 0 0;
        begin_object_value() 0 0;
        end_object_value() 0 0;
    }
}
