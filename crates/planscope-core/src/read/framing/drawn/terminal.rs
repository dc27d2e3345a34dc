//! Tables that were copied from a terminal narrower than they are.

use super::split_line;

/// Terminals are at least this wide, and the rules that people draw in notes mostly are not.
const NARROWEST_TERMINAL: usize = 40;

/// Rejoins lines that a terminal broke at its width, which shows in a heading's rule running over several lines.
pub fn unwrap_terminal(text: &str) -> Option<String> {
    let is_dashes = |line: &str| !line.is_empty() && line.chars().all(|c| c == '-' || c == '─');
    let start =
        ["\n--------", "\n────────"].iter().find_map(|rule| memchr::memmem::find(text.as_bytes(), rule.as_bytes()))?;
    let (first, rest) = split_line(&text[start + 1..]);
    let width = Some(split_line(rest).0)
        .filter(|second| is_dashes(second) && is_dashes(first))
        .map(|_| first.chars().count())?;
    if width < NARROWEST_TERMINAL || text.lines().any(|line| line.trim_ascii_end().chars().count() > width) {
        return None;
    }
    let mut joined = String::with_capacity(text.len());
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        // A line that just fills the terminal is followed by the next one's indentation.
        let ends = |next: &&str| next.starts_with("   ") && !line.ends_with(' ') || is_dashes(line) != is_dashes(next);
        let broken = line.chars().count() == width && !lines.peek().is_none_or(ends);
        joined.extend([line, if broken { "" } else { "\n" }]);
    }
    Some(joined)
}
