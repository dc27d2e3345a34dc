//! What a client prints between results: prompts, statements, row counts and errors.

use super::split_line;

/// Lines searched for the semicolon that ends a statement. Generated SQL is longer, and is then only passed over as
/// text that is no plan.
const LONGEST_STATEMENT: usize = 500;

/// Characters of an engine's error that are quoted.
const LONGEST_ERROR: usize = 200;

/// A line that follows a result, such as `(6 rows)` in any language or `1 row in set (0.00 sec)`.
pub fn is_summary(line: &str) -> bool {
    let text = line.trim_ascii();
    let bracketed = text.strip_circumfix('(', ')');
    let counted = bracketed.unwrap_or(text);
    let words = counted.trim_start_matches(|c: char| c.is_ascii_digit());
    match words.strip_prefix(' ').filter(|_| words.len() < counted.len()) {
        Some(words) if bracketed.is_some() => words.chars().all(|c| c.is_alphabetic() || c == ' '),
        Some(words) => {
            ["row in set", "rows in set", "Row(s) produced", "row(s) fetched", "row selected", "rows selected"]
                .iter()
                .any(|summary| words.starts_with(summary))
        }
        None => ["Time: ", "Time taken: ", "Run Time", "Elapsed "].iter().any(|summary| line.starts_with(summary)),
    }
}

/// What follows the prompt and statement that `text` begins with. Before a result has `begun`, the prompt may be missing.
pub fn statement(text: &str, before_result: bool) -> Option<&str> {
    let (line, after_line) = split_line(text);
    let typed = match after_prompt(line) {
        Some(typed) => typed,
        None if !before_result => return None,
        None if ["-- ", "# ", "$ "].iter().any(|remark| line.starts_with(remark)) => return Some(after_line),
        None => Some(line).filter(|line| is_explain(line) && !super::is_plan_column(line.trim_ascii()))?,
    };
    if typed.is_empty() || typed.starts_with(['\\', '.']) {
        return Some(after_line);
    }
    let mut rest = text;
    for at in 0..LONGEST_STATEMENT {
        let (line, next) = split_line(rest);
        if rest.is_empty()
            || at > 0
                && (line.contains("(cost=")
                    || line.starts_with('|')
                    || after_prompt(line).is_some()
                    || is_explain(line))
        {
            break;
        }
        if [";", "\\G", "\\g", "\\gx"].iter().any(|end| line.trim_ascii_end().ends_with(end)) {
            return Some(next);
        }
        rest = next;
    }
    Some(after_line)
}

fn is_explain(text: &str) -> bool {
    let word = text.get(..7).is_some_and(|word| word.eq_ignore_ascii_case("explain"));
    word && text[7..].starts_with([' ', '('])
}

/// What was typed after `db=#`, `mysql>`, `MariaDB [db]>`, DuckDB's `D` or ClickHouse's `host :)`.
fn after_prompt(line: &str) -> Option<&str> {
    if !line.starts_with(|first: char| first.is_alphabetic() || first == '[') {
        return None;
    }
    let mut words = line.splitn(3, ' ');
    let (first, second) = (words.next()?, words.next().unwrap_or_default());
    let psql = ["=#", "=*#", "=!#"].iter().any(|end| first.ends_with(end));
    let other =
        first.ends_with('>') && !first.ends_with("->") && !first.ends_with(">>") && !first.contains(['<', '"', '/']);
    let other = other && !line[first.len()..].trim_ascii_start().starts_with(['+', '↵', '<']);
    if psql || other || first == "D" && is_explain(&line[line.len().min(2)..]) {
        return Some(line[first.len()..].trim_ascii());
    }
    let typed = words.next().unwrap_or_default();
    let two_words =
        second.starts_with('[') && second.ends_with("]>") || second == ":)" || second == "D" && is_explain(typed);
    two_words.then(|| typed.trim_ascii())
}

/// The first line of `text` that reads like an engine's error.
pub fn engine_error(text: &str) -> Option<String> {
    let starts = ["ERROR", "FATAL:", "Error", "error:", "Parse error", "Runtime error", "Msg ", "SQL Error"];
    let marks = ["ERROR:", " Error: ", "Exception: ", " failed: ", "SQL compilation error", "SQLSTATE"];
    let is_error =
        |line: &&str| starts.iter().any(|word| line.starts_with(word)) || marks.iter().any(|mark| line.contains(mark));
    let line = text.lines().map(str::trim_ascii).find(is_error)?;
    Some(line.trim_end_matches('.').chars().filter(|c| !c.is_control()).take(LONGEST_ERROR).collect())
}
