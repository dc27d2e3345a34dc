//! Where a terminal or a mail program broke the lines of a plan in text.

use super::lines::{self, Kind};

fn width(line: &str) -> usize {
    line.chars().count()
}

fn pairs(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().zip(text.lines().skip(1).chain([""]))
}

fn begins_line(line: &str) -> bool {
    lines::classify(line.trim_ascii()) != Kind::Stray
}

/// The width of the terminal that may have broken the lines; none if they were broken at several, between words.
pub fn terminal_width(text: &str) -> Option<usize> {
    let full = text.lines().map(width).max()?;
    let broken = |(line, next): &(&str, &str)| begins_line(line) && lines::is_unfinished(line) && !begins_line(next);
    pairs(text).filter(broken).all(|(line, _)| width(line) == full || line.contains('\'')).then_some(full)
}

/// `text` with its lines whole again, if several were broken at one width.
pub fn rejoin(text: &str) -> Option<String> {
    // In an unbroken plan only the root and the statement's details stand at the margin.
    let at_margin = memchr::memchr_iter(b'\n', text.as_bytes()).filter(|&end| !text[end + 1..].starts_with(' '));
    let mut suspects = at_margin.map(|end| text[end + 1..].lines().next().unwrap_or_default());
    suspects.find(|line| !line.is_empty() && lines::detail(line).is_none())?;

    let full = terminal_width(text)?;
    let plainly_broken = |(line, next): (&str, &str)| width(line) == full && !next.is_empty() && !begins_line(next);
    if text.lines().filter(|line| width(line) == full).count() < 2 || !pairs(text).any(plainly_broken) {
        return None;
    }
    let mut joined = String::with_capacity(text.len());
    let mut start = 0;
    for (line, next) in pairs(text) {
        joined.push_str(line);
        // A line may also just fill the width. Then indentation follows, deeper than two spaces within a line.
        let beneath_root = next.starts_with("  ") && !(joined[start..].starts_with("   ") && next.contains(':'));
        let follows = next.starts_with("   ")
            || begins_line(next) && (beneath_root || next.ends_with(" ms") || next == "Planning:");
        if width(line) < full || follows && !line.ends_with(' ') && !lines::is_unfinished(&joined[start..]) {
            joined.push('\n');
            start = joined.len();
        }
    }
    Some(joined)
}

/// Whether a break between `before` and `after` took the place of a space, as when mail is wrapped between words.
pub fn lost_a_space(before: &str, after: &str) -> bool {
    let in_number = |c: char| c.is_ascii_digit() || c == '.';
    let last_word = before.rsplit([' ', '(']).next().unwrap_or_default();
    let in_label =
        |label: &&str| label.strip_prefix(last_word).is_some_and(|rest| !rest.is_empty() && after.starts_with(rest));
    !(before.ends_with([' ', '('])
        || after.starts_with([' ', ')'])
        || (before.ends_with(in_number) || last_word.len() > 1 && before.ends_with('='))
            && after.starts_with(in_number)
        || ["cost=", "rows=", "width=", "actual", "time=", "loops="].iter().any(in_label))
}
