//! Tells the lines of the text format apart, and mends those that a terminal or a mail program broke.

use std::borrow::Cow;
use std::cell::LazyCell;

use super::{operators, wrapping};
use crate::plan::Op;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The operator that begins a plan.
    Root,
    /// An operator after `->`.
    Child,
    /// `SubPlan 1`, `InitPlan 2` or `CTE name`.
    Heading,
    Detail,
    /// Part of a broken line, or no part of the plan.
    Stray,
}

#[derive(Debug)]
pub struct Line<'a> {
    pub kind: Kind,
    pub indent: usize,
    /// Without the indentation.
    pub text: Cow<'a, str>,
    /// Where the line begins and ends in the whole text.
    pub span: (usize, usize),
}

/// A physical line that does not begin a line of a plan.
struct Stray<'a> {
    text: &'a str,
    end: usize,
    /// What stood where the line was broken.
    lost: &'static str,
}

pub fn recognises(text: &str) -> bool {
    let costed = |line: &str| line.contains("(cost=") && line.contains(" width=");
    let is_known = |line: &str| operators::op(name(title(line))) != Op::Other;
    // Other engines have a `Sort` or a `Limit` too, but not this arrow before it.
    let is_child = |line: &str| line.strip_prefix("->  ").is_some_and(is_known);
    let is_leaf = |line: &str| is_known(line) && (line.contains(" Scan ") || title(line) == "Result");
    text.lines().map(str::trim_ascii).any(|line| costed(line) || is_child(line) || is_leaf(line))
}

/// An operator's line without its figures.
pub fn title(line: &str) -> &str {
    let end = memchr::memchr_iter(b'(', line.as_bytes()).find(|&at| {
        ["cost=", "actual ", "never executed"].iter().any(|word| line[at + 1..].starts_with(word))
            || line[..at].ends_with("  ")
    });
    line[..end.unwrap_or(line.len())].trim_ascii_end()
}

/// A title without what the operator works on.
pub fn name(title: &str) -> &str {
    let end = memchr::memchr_iter(b' ', title.as_bytes())
        .find(|&at| title[at..].starts_with(" on ") || title[at..].starts_with(" using "));
    &title[..end.unwrap_or(title.len())]
}

/// The two halves of `Key: value`.
pub fn detail(text: &str) -> Option<(&str, &str)> {
    let end = text.bytes().position(|byte| !(byte.is_ascii_alphanumeric() || b" -/_".contains(&byte)))?;
    let value = text[end..].strip_prefix(':').filter(|value| value.is_empty() || value.starts_with(' '))?;
    text.starts_with(|first: char| first.is_ascii_uppercase()).then(|| (&text[..end], value.trim_ascii()))
}

/// Whether a bracket or a quote is still open at the end of `text`.
pub fn is_unfinished(text: &str) -> bool {
    let (depth, quote) = open_at_end(text);
    depth > 0 || quote.is_some()
}

fn open_at_end(text: &str) -> (isize, Option<u8>) {
    text.bytes().fold((0, None), |(depth, quote), byte| match (quote, byte) {
        (Some(open), _) => (depth, quote.filter(|_| byte != open)),
        (None, b'\'' | b'"') => (depth, Some(byte)),
        (None, _) => (depth + isize::from(byte == b'(') - isize::from(byte == b')'), None),
    })
}

pub fn classify(text: &str) -> Kind {
    let is_heading = |word| text.strip_prefix(word).is_some_and(|rest: &str| rest.is_empty() || rest.starts_with(' '));
    match () {
        () if text.starts_with("-> ") || text == "->" => Kind::Child,
        () if detail(text).is_some() => Kind::Detail,
        () if !text.starts_with(|first: char| first.is_ascii_uppercase()) => Kind::Stray,
        () if text.contains("(cost=") || operators::op(name(title(text))) != Op::Other => Kind::Root,
        () if is_heading("SubPlan") || is_heading("InitPlan") || is_heading("CTE") => Kind::Heading,
        () if text.starts_with("Trigger ") || text == "Send to leader" || text == "Distribute" => Kind::Detail,
        () => Kind::Stray,
    }
}

/// The lines of `text` that belong to plans, each whole.
pub fn read(text: &str) -> Vec<Line<'_>> {
    let mut lines: Vec<Line> = Vec::with_capacity(text.len() / 64);
    // The physical lines since the last one that began a line of a plan.
    let mut strays: Vec<Stray> = Vec::new();
    let terminal = LazyCell::new(|| wrapping::terminal_width(text));
    let mut previous = "";
    let mut in_string = false;
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
        let physical = text[start..end].trim_end_matches('\r');
        let content = physical.trim_ascii_start();
        let kind = classify(content.trim_ascii_end());
        let in_query = kind != Kind::Root && lines.last().is_some_and(|line| line.text.starts_with("Query Text:"));
        let ends_title = kind == Kind::Root && lines.last().is_some_and(awaits_figures) && content.contains("(cost=");
        let closes_bracket = kind != Kind::Child && physical.len() == content.len() && is_unfinished(previous);
        let continues = kind == Kind::Stray
            || closes_bracket && kind != Kind::Root
            || in_query
            || ends_title && strays.is_empty()
            || (in_string && !content.contains("(cost="));
        let flips_string = memchr::memchr_iter(b'\'', content.as_bytes()).count() % 2 == 1;
        if continues {
            // Only a value or the statement has line breaks of its own. One at the full width was put there.
            let lost = match () {
                () if in_query => "\n",
                () if physical.is_empty() && !in_string || Some(previous.chars().count()) == *terminal => "",
                () if in_string => "\n",
                () if wrapping::lost_a_space(previous, physical) => " ",
                () => "",
            };
            strays.push(Stray { text: physical, end, lost });
            in_string ^= flips_string && !in_query;
        } else {
            mend(lines.last_mut(), &mut strays, kind);
            in_string = flips_string && kind == Kind::Detail && open_at_end(content).1 == Some(b'\'');
            in_string &= !content.starts_with("Query Text:");
            lines.push(Line { kind, indent: physical.len() - content.len(), text: content.into(), span: (start, end) });
        }
        (start, previous) = (end + 1, physical);
    }
    mend(lines.last_mut(), &mut strays, Kind::Root);
    lines
}

fn awaits_figures(line: &Line) -> bool {
    line.kind == Kind::Child && !line.text.contains('(')
}

/// Appends to `line` the strays that continue it: all of them if its plan goes on with a line of the kind `next`.
fn mend(line: Option<&mut Line>, strays: &mut Vec<Stray>, next: Kind) {
    let Some(line) = line.filter(|_| !strays.is_empty()) else { return strays.clear() };
    let is_query = line.text.starts_with("Query Text:");
    let may_end = next == Kind::Root || strays.iter().any(|stray| stray.text.trim_ascii().is_empty());
    let mut open = open_at_end(&line.text);
    for Stray { text: stray, end, lost } in strays.drain(..) {
        let goes_on =
            open.0 > 0 || open.1.is_some() || stray.trim_ascii_start().starts_with('(') && stray.contains('=');
        if may_end && !goes_on && !is_query {
            break;
        }
        line.text.to_mut().extend([lost, stray]);
        line.span.1 = end;
        let quote = open.1.map(char::from).map(String::from).unwrap_or_default();
        let (depth, quote) = open_at_end(&(quote + stray));
        open = (open.0 + depth, quote);
    }
}
