//! The text format: Trino draws its tree with `└─`, Presto with `- `.

use std::borrow::Cow;

use super::assemble;
use super::head::split_head;
use super::operators::Operator;
use crate::expr::{Kind, lex};
use crate::read::indented::{BRANCHES, Branch, Indented, margin};
use crate::read::{ReadError, numbers};
use crate::{Node, Plan};

/// A header, a version, timings and a fragment's own lines may stand before the first operator.
const OPENING_LINES: usize = 8;

pub fn recognises(text: &str) -> bool {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).take(OPENING_LINES).any(|line| {
        ["Trino version: ", "Output layout: [", "- Output[", "Output[", "Layout: ["].iter().any(|s| line.starts_with(s))
    })
}

pub fn read(text: &str) -> Result<Vec<Plan>, ReadError> {
    let mut plans = Vec::new();
    let mut draft = Draft::default();
    let lines = unwrapped(text)?;
    for line in &lines {
        let (indent, rest) = margin(line, BRANCHES);
        let fragment = rest.strip_prefix("Fragment ").and_then(|rest| rest.split(' ').next());
        let version = rest.strip_prefix("Trino version: ");
        let starts_over = version.is_some() || fragment.is_some_and(|id| draft.first_id() == Some(id));
        if starts_over {
            plans.extend(std::mem::take(&mut draft).finish()?);
        }
        let dashed = rest.strip_prefix("- ").filter(|head| is_head(head));
        let drawn = line.trim_end().strip_suffix(rest).is_some_and(|margin| margin.ends_with("─ "));
        if let Some(id) = fragment {
            draft.fragments.push((id, Indented::default()));
        } else if version.is_some() {
            draft.version = version;
        } else if rest.starts_with("Queued: ") {
            draft.timings = rest;
        } else if dashed.is_some() || drawn || (draft.latest().is_none() && is_head(rest)) {
            draft.is_presto |= dashed.is_some();
            draft.push(indent, dashed.unwrap_or(rest))?;
        } else if let Some(operator) = draft.latest() {
            operator.details.push(rest);
        }
    }
    plans.extend(draft.finish()?);
    Ok(plans)
}

/// Whether `text` begins with an operator's name, and not with a label such as `Output layout:`.
fn is_head(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    text.starts_with(|c: char| c.is_ascii_uppercase())
        && (rest.is_empty() || rest.starts_with(['[', '(']) || rest.starts_with(" => "))
}

/// The lines of `text`, with each operator on one even if an editor wrapped it.
fn unwrapped(text: &str) -> Result<Vec<Cow<'_, str>>, ReadError> {
    let depth = |line: &str| -> i64 {
        lex(line).map(|token| i64::from(token.kind == Kind::Open) - i64::from(token.kind == Kind::Close)).sum()
    };
    let has_odd_quotes = |line: &str| line.matches('\'').count() % 2 == 1;
    let mut whole = Vec::new();
    let mut lines = text.lines();
    while let Some(first) = lines.next() {
        let mut line = Cow::from(first);
        let head = margin(first, "│├└─-").1;
        let is_cut = is_head(head) && !head.ends_with(']');
        let mut more = || lines.next().ok_or_else(|| ReadError::Truncated("it ends inside an operator".into()));
        // A line break in a literal is printed as it is.
        let mut in_literal = is_cut && has_odd_quotes(head);
        while in_literal {
            let next = more()?;
            in_literal ^= has_odd_quotes(next);
            line.to_mut().extend(["\n", next]);
        }
        let mut open = if is_cut { depth(&line) } else { 0 };
        while open > 0 {
            let next = more()?;
            open += depth(next);
            line.to_mut().push_str(next);
        }
        whole.push(line);
    }
    Ok(whole)
}

#[derive(Default)]
struct Draft<'a> {
    version: Option<&'a str>,
    timings: &'a str,
    is_presto: bool,
    fragments: Vec<(&'a str, Indented<Printed<'a>>)>,
}

struct Printed<'a> {
    head: &'a str,
    details: Vec<&'a str>,
    children: Vec<Self>,
}

impl Branch for Printed<'_> {
    fn children(&mut self) -> &mut Vec<Self> {
        &mut self.children
    }
}

impl<'a> Draft<'a> {
    fn first_id(&self) -> Option<&str> {
        self.fragments.first().map(|(id, _)| *id)
    }

    fn latest(&mut self) -> Option<&mut Printed<'a>> {
        self.fragments.last_mut()?.1.last_mut()
    }

    fn push(&mut self, indent: usize, head: &'a str) -> Result<(), ReadError> {
        // A logical plan is one fragment without a heading.
        let (id, mut tree) = self.fragments.pop().unwrap_or(("0", Indented::default()));
        tree.push(indent, Printed { head, details: Vec::new(), children: Vec::new() })?;
        self.fragments.push((id, tree));
        Ok(())
    }

    fn finish(self) -> Result<Option<Plan>, ReadError> {
        let mut fragments = Vec::new();
        for (id, tree) in self.fragments {
            let [root] = <[Printed; 1]>::try_from(tree.finish()).map_err(|roots| match roots.len() {
                0 => ReadError::Truncated(format!("its fragment {id} has no operators")),
                _ => ReadError::Malformed(format!("its fragment {id} has lost its indentation")),
            })?;
            fragments.push((id.to_owned(), node(root)));
        }
        let engine = match self.version {
            // Starburst Enterprise numbers its releases as in 443-e.9.
            Some(version) if version.contains("-e") || version.contains("galaxy") => "starburst",
            _ if self.is_presto => "presto",
            _ => "trino",
        };
        let time = |label| numbers::milliseconds(self.timings.split_once(label)?.1);
        Ok(assemble(engine, fragments)?.map(|plan| Plan {
            planning_time_ms: time("Planning: "),
            execution_time_ms: time("Execution: "),
            properties: self.version.map(|version| ("version".to_owned(), version.to_owned())).into_iter().collect(),
            ..plan
        }))
    }
}

fn node(printed: Printed) -> Node {
    let (name, arguments) = split_head(printed.head);
    Operator { name, arguments, details: printed.details }.into_node(printed.children.into_iter().map(node).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_literal_may_hold_a_line_break() {
        let text = "Output[columnNames = [a]]\n└─ ScanFilter[table = hive:s:t, filterPredicate = (a = 'x\n)]y')]\n";
        assert_eq!(super::read(text).unwrap()[0].root.children[0].filters, ["a = 'x\n)]y'"]);
    }
}
