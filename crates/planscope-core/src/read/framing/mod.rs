//! Removes what clients and people put around a plan.

mod cells;
mod chatter;
mod drawn;
mod expanded;
mod logs;
mod plain;

use std::borrow::Cow;

pub use chatter::engine_error;

use super::table::Table;
use super::{ReadError, json};

/// Two lines indented this far are inside a plan, even in a paste that Markdown indented by four. Most lines are, and
/// need no closer look.
const PLAN_DEPTH: &str = "      ";

/// One result, as the engine returned it.
#[derive(Debug)]
pub struct Document<'a> {
    /// A single column's bare text; for several columns, the table as it was drawn.
    pub text: Cow<'a, str>,
    pub table: Option<Table>,
    /// A row count or a border shows that nothing was cut from its end.
    pub closed: bool,
    /// How long the statement took, where a log says.
    pub duration_ms: Option<f64>,
}

impl<'a> Document<'a> {
    fn text(text: impl Into<Cow<'a, str>>) -> Self {
        Self { text: text.into(), table: None, closed: false, duration_ms: None }
    }

    fn table(table: Table, drawing: &'a str) -> Self {
        Self { table: Some(table), ..Self::text(drawing) }
    }
}

/// Undoes what editors, terminals and mail programs do to any text.
pub fn clean(text: &str) -> Cow<'_, str> {
    let mut text = Cow::from(text.trim_start_matches('\u{feff}'));
    if memchr::memchr3(b'\r', 0x1b, 0xc2, text.as_bytes()).is_some() {
        text = without_colours(&text).replace("\r\n", "\n").replace('\r', "\n").into();
        // Web pages make spaces non-breaking. Engines print such a space only inside a value.
        if text.lines().flat_map(|line| line.split('\'').step_by(2)).any(|unquoted| unquoted.contains('\u{a0}')) {
            text = text.replace('\u{a0}', " ").into();
        }
    }
    if text.starts_with('>') && text.lines().all(|line| line.is_empty() || line.starts_with('>')) {
        let unquoted = text.lines().map(|line| line.strip_prefix("> ").unwrap_or(line.trim_start_matches('>')));
        text = unquoted.collect::<Vec<_>>().join("\n").into();
    }
    if json::begins(&text) && text.trim_ascii_end().ends_with([']', '}']) {
        return text;
    }
    drawn::unwrap_terminal(&text).map_or(text, Cow::from)
}

fn without_colours(text: &str) -> String {
    let mut parts = text.split("\x1b[");
    let first = parts.next();
    let after_code = |part| str::trim_start_matches(part, |c: char| c.is_ascii_digit() || c == ';' || c == '?');
    first.into_iter().chain(parts.map(|part| after_code(part).get(1..).unwrap_or_default())).collect()
}

/// Each stretch of a [`clean`] text that an engine may have printed.
pub fn unframe(text: &str) -> Result<Vec<Document<'_>>, ReadError> {
    let mut documents = logs::plans(text);
    if !documents.is_empty() {
        return Ok(documents);
    }
    let ends = (text.trim_ascii_start().bytes().next(), text.trim_ascii_end().bytes().next_back());
    let is_markup = matches!(ends, (Some(b'['), Some(b']')) | (Some(b'{'), Some(b'}')) | (Some(b'<'), Some(b'>')));
    if is_markup {
        return Ok(vec![plain::read(text)]);
    }
    match ["```", "~~~"].into_iter().find(|fence| begins_a_line(text, fence)) {
        Some(fence) => {
            for block in text.split(fence).skip(1).step_by(2) {
                let (first, rest) = split_line(block.trim_start_matches(['`', '~']));
                let names_language = first.trim().chars().all(char::is_alphanumeric);
                session(if names_language { rest } else { block }, &mut documents)?;
            }
        }
        None => session(text, &mut documents)?,
    }
    Ok(documents)
}

fn begins_a_line(text: &str, word: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), word)
        .any(|at| matches!(text[..at].trim_end_matches(' ').bytes().next_back(), None | Some(b'\n')))
}

/// Cuts what a client showed into results, leaving out its prompts and remarks.
fn session<'a>(text: &'a str, documents: &mut Vec<Document<'a>>) -> Result<(), ReadError> {
    // The result being passed over begins at `start`, beneath `heading` if it has one.
    let (mut start, mut heading, mut blank) = (text, None::<drawn::Heading>, true);
    let mut rest = text;
    loop {
        let (line, next) = split_line(rest);
        if !blank && line.starts_with(PLAN_DEPTH) && next.starts_with(PLAN_DEPTH) {
            rest = next;
            continue;
        }
        let body = before(start, rest);
        let (mut framed, mut next_heading) = (None, None);
        let after = if rest.is_empty() || chatter::is_summary(line) {
            next
        } else if let Some((document, after)) = drawn::bordered(rest)?.or_else(|| expanded::read(rest)) {
            framed = Some(document);
            after
        } else if let Some((found, after)) = drawn::Heading::read(rest) {
            next_heading = Some(found);
            after
        } else if let Some(after) = chatter::statement(rest, blank && heading.is_none()) {
            after
        } else if line == "QUERY PLAN" && !blank {
            rest
        } else {
            blank &= line.trim_ascii().is_empty();
            rest = next;
            continue;
        };
        if !blank {
            let document = heading.map_or_else(|| plain::headless(body), |heading| heading.body(body))?;
            documents.push(Document { closed: chatter::is_summary(line), ..document });
        }
        documents.extend(framed);
        if rest.is_empty() {
            return Ok(());
        }
        (start, rest, heading, blank) = (after, after, next_heading, true);
    }
}

/// The first line of `text`, and the lines after it.
fn split_line(text: &str) -> (&str, &str) {
    memchr::memchr(b'\n', text.as_bytes()).map_or((text, ""), |end| (&text[..end], &text[end + 1..]))
}

/// `text` without its tail `rest`.
fn before<'a>(text: &'a str, rest: &str) -> &'a str {
    &text[..text.len() - rest.len()]
}

/// Whether engines give this name to a column that holds a whole plan.
fn is_plan_column(name: &str) -> bool {
    let known = ["QUERY PLAN", "plan", "EXPLAIN", "explain TEXT", "ANALYZE", "content", "StmtText", "Explain Analyze"];
    known.iter().any(|known| known.eq_ignore_ascii_case(name)) || name.starts_with("Explain String")
}
