//! The plans that auto_explain wrote to a PostgreSQL log, in any of the log's formats.

use memchr::memmem;

use super::{Document, plain, split_line};

const MARK: &str = " ms  plan:";

/// The position of the message among the columns of a csvlog.
const CSV_MESSAGE: usize = 13;

pub fn plans(text: &str) -> Vec<Document<'_>> {
    let Some(at) = memmem::find(text.as_bytes(), MARK.as_bytes()) else { return Vec::new() };
    let line = &text[text[..at].rfind('\n').map_or(0, |end| end + 1)..at];
    if line.starts_with('{') {
        let entries = text.lines().filter(|line| line.contains(MARK));
        entries
            .filter_map(|line| message(serde_json::from_str::<serde_json::Value>(line).ok()?["message"].as_str()?))
            .collect()
    } else if line.contains(",\"duration: ") {
        plain::records(text, b',', true).filter_map(|entry| message(entry.get(CSV_MESSAGE)?)).collect()
    } else {
        stderr(text)
    }
}

/// Reads `duration: 1.893 ms  plan:` and the lines after it.
fn message(text: &str) -> Option<Document<'static>> {
    let (heading, plan) = text.split_once(MARK)?;
    let duration_ms = heading.rsplit(' ').next()?.parse().ok().filter(|duration: &f64| duration.is_finite());
    Some(Document { duration_ms, ..Document::text(plan.trim_start_matches([' ', '\n']).to_owned()) })
}

/// The server puts a tab before each further line of a message. Sent to a client, or pasted, they may have none.
fn stderr(mut rest: &str) -> Vec<Document<'_>> {
    let mut documents = Vec::new();
    while !rest.is_empty() {
        let heading;
        (heading, rest) = split_line(rest);
        if !heading.trim_ascii_end().ends_with(MARK) {
            continue;
        }
        let tabbed = rest.starts_with('\t');
        let mut entry = heading.to_owned();
        while !rest.is_empty() {
            let (line, next) = split_line(rest);
            let ends = if tabbed { !line.is_empty() && !line.starts_with('\t') } else { begins_entry(line) };
            if ends {
                break;
            }
            entry.extend(["\n", line.strip_prefix('\t').unwrap_or(line)]);
            rest = next;
        }
        documents.extend(message(&entry));
    }
    documents
}

fn begins_entry(line: &str) -> bool {
    let levels = ["LOG:  ", "NOTICE:  ", "INFO:  ", "DEBUG:  ", "WARNING:  ", "ERROR:  ", "CONTEXT:  ", "STATEMENT:  "];
    levels.iter().any(|level| line.contains(level))
}
