//! Joins the lines of a single column into its text.

use crate::read::ReadError;

/// What psql prints in the right margin when a value goes on with a new line, and when a long line was wrapped.
const NEW_LINE: [char; 2] = ['+', '↵'];
const WRAP: [char; 2] = ['.', '…'];

/// `lines` still have their margins. Where a column's `width` is known, a mark counts only at its right edge.
pub fn join<'a>(lines: impl Iterator<Item = &'a str> + Clone, width: usize) -> Result<String, ReadError> {
    let first = lines.clone().find(|line| !line.trim_ascii().is_empty()).unwrap_or_default();
    let padded = first.starts_with(' ');
    // One value of many lines, whose marks may have moved with the paste's white space or its wide characters.
    let one_value = first.trim_ascii_end().ends_with(NEW_LINE);
    let mut text = String::new();
    let (mut wrapped, mut goes_on) = (false, false);
    let mut lines = lines.peekable();
    while let Some(line) = lines.next() {
        let at_edge = |line: &str| line.chars().count() >= width;
        let mut content = line.strip_prefix(|c| padded && c == ' ' || wrapped && WRAP.contains(&c)).unwrap_or(line);
        let next_is_wrapped =
            || lines.peek().is_some_and(|next| next.starts_with(WRAP)) || !padded && line.chars().count() > width;
        wrapped = line.ends_with(WRAP) && { next_is_wrapped }();
        if wrapped {
            text.push_str(content.strip_suffix(WRAP).unwrap_or(content));
            continue;
        }
        content = content.trim_ascii_end();
        if !content.is_empty() {
            goes_on = content.ends_with(NEW_LINE) && (one_value || at_edge(line));
            content = content.strip_suffix(NEW_LINE).filter(|_| goes_on).unwrap_or(content).trim_ascii_end();
        }
        text.extend([content, "\n"]);
    }
    if goes_on {
        return Err(ReadError::Truncated("psql marks its last line as continued".to_owned()));
    }
    Ok(unescape_lines(&text).unwrap_or(text))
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
