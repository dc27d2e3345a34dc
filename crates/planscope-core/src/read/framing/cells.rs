//! Joins the lines of a single column into its text.

use crate::read::ReadError;

/// What psql prints in the right margin when a value goes on with a new line, and when a long line was wrapped.
pub const NEW_LINE: [char; 2] = ['+', '↵'];
pub const WRAP: [char; 2] = ['.', '…'];

/// What its old-ascii style prints in the place of the divider, before the rest of a wrapped line.
pub const OLD_WRAP: &str = "; ";

/// `lines` still have their margins. Where a column's `width` is known, a mark counts only at its right edge.
pub fn join<'a>(lines: impl Iterator<Item = &'a str> + Clone, width: usize) -> Result<String, ReadError> {
    let mut filled = lines.clone().map(str::trim_ascii_end).filter(|line| !line.is_empty()).peekable();
    let padded = filled.peek().is_some_and(|first| first.starts_with(' '));
    // One value of many lines, whose marks may have moved with the paste's white space or its wide characters.
    let one_value = filled.find(|line| !line.ends_with(WRAP)).is_some_and(|first| first.ends_with(NEW_LINE));
    let mut text = String::new();
    let (mut wrapped, mut goes_on) = (false, false);
    let mut lines = lines.peekable();
    while let Some(line) = lines.next() {
        let next = lines.peek().copied().unwrap_or_default();
        let is_margin = |c| padded && (c == ' ' || wrapped && WRAP.contains(&c));
        let content =
            line.strip_prefix(OLD_WRAP).filter(|_| wrapped && padded).or(line.strip_prefix(is_margin)).unwrap_or(line);
        let marked = line.ends_with(WRAP) && if padded { next.starts_with(WRAP) } else { line.chars().count() > width };
        wrapped = marked || padded && next.starts_with(OLD_WRAP);
        if wrapped {
            let filler = |c| if marked { WRAP.contains(&c) } else { c == ' ' && width != usize::MAX };
            text.push_str(content.strip_suffix(filler).unwrap_or(content));
            continue;
        }
        let bare = content.trim_ascii_end();
        if !bare.is_empty() {
            goes_on = bare.ends_with(NEW_LINE) && (one_value || line.chars().count() >= width);
        }
        // One space at the end may be where something else broke the line. More are padding.
        let kept = if content.len() == bare.len() + 1 { content } else { bare };
        text.extend([bare.strip_suffix(NEW_LINE).filter(|_| goes_on).map_or(kept, str::trim_ascii_end), "\n"]);
    }
    if goes_on {
        return Err(ReadError::Truncated("psql marks its last line as continued".to_owned()));
    }
    Ok(unescape_lines(&text).unwrap_or(text))
}

/// Refuses PostgreSQL's text where psql's old-ascii style, which marks nothing, wrapped it in a column of `width`.
pub fn refuse_unmarked_wraps(text: &str, width: usize) -> Result<(), ReadError> {
    // The column's two margins, and a space that the break may have fallen on.
    const SLACK: usize = 3;
    let fills = |line: &str| {
        line.len() + SLACK >= width && (width.saturating_sub(SLACK)..=width).contains(&line.trim_end().chars().count())
    };
    // All else that stands at the margin is a statement's detail, a remark or markup.
    let continues = |line: &str| {
        let is_detail = line.starts_with(char::is_uppercase) && line.contains(':');
        let is_own = is_detail || line.trim_start().starts_with(['-', '[', ']', '{', '}', '<']) || line.contains("...");
        !(is_own || line.starts_with("  ") || line.trim_ascii().is_empty())
    };
    let is_wrapped = text.lines().zip(text.lines().skip(1)).any(|(line, next)| fills(line) && continues(next));
    if is_wrapped { Err(ReadError::Wrapped) } else { Ok(()) }
}

/// The lines of a value that a client in batch mode printed on one, with `\n` between them.
pub fn unescape_lines(text: &str) -> Option<String> {
    let text = text.trim_ascii();
    // JSON has `\n` in its strings too, but never straight after its first bracket.
    let is_json = text.starts_with(['[', '{']) && !text[1..].starts_with("\\n");
    if is_json || text.contains('\n') || !text.contains("\\n") {
        return None;
    }
    let parts = text.split("\\\\").map(|part| part.replace("\\n", "\n").replace("\\t", "\t").replace("\\'", "'"));
    Some(parts.collect::<Vec<_>>().join("\\"))
}
