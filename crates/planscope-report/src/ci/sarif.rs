//! SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;
use std::io::{self, Write};

use planscope_core::{Comparison, QueryComparison};
use serde_json::{Value, json};

use super::{Level, place, remarks, topic};
use crate::words::verdict;

pub fn write(comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    let remarks = remarks(&comparison.queries);
    let topics: BTreeSet<_> = remarks.iter().map(|(_, query)| topic(query)).collect();
    let notification = |warning: &String| json!({ "level": "warning", "message": message(warning) });
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "planscope",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": topics.into_iter().map(rule).collect::<Value>(),
            } },
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": comparison.warnings.iter().map(notification).collect::<Value>(),
            }],
            "results": remarks.iter().map(|&(level, query)| result(level, query)).collect::<Value>(),
        }],
    });
    crate::json::value(&log, out)
}

fn rule(topic: &str) -> Value {
    let meaning = match topic {
        "failed" => "The query fails, or its plan cannot be captured".to_owned(),
        "regressed" => "The query does more work than before".to_owned(),
        "removed" => "The query or its plan is missing".to_owned(),
        "changed" => "The query has another plan that does about the same work".to_owned(),
        "improved" => "The query does less work than before".to_owned(),
        "added" => "The query is new".to_owned(),
        "unchanged" => "The query kept its plan, but something else deserves a look".to_owned(),
        rule => format!("The query breaks the rule {rule}"),
    };
    let help = "`planscope compare BEFORE AFTER --query-id ID` shows both plans, and what changed.";
    json!({
        "id": topic,
        "shortDescription": { "text": meaning },
        "fullDescription": { "text": format!("{meaning}.") },
        "help": { "text": help },
    })
}

fn result(level: Level, query: &QueryComparison) -> Value {
    let level = match level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "note",
    };
    // GitHub refuses a result without a file, so a query that has none stands under its id.
    let (file, line) = place(query).unwrap_or((if query.id.is_empty() { "query" } else { &query.id }.to_owned(), 1));
    json!({
        "ruleId": topic(query),
        "level": level,
        "message": message(&verdict::message(query)),
        "locations": [{
            "physicalLocation": { "artifactLocation": { "uri": uri(&file) }, "region": { "startLine": line } },
            "logicalLocations": [{ "name": query.id }],
        }],
        "partialFingerprints": { "queryId/v1": query.id },
    })
}

/// In a message, square brackets would make a link and braces a placeholder.
fn message(text: &str) -> Value {
    let unlinked = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({ "text": unlinked.replace('{', "{{").replace('}', "}}") })
}

fn uri(path: &str) -> String {
    let encode = |byte: u8| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    scheme.to_owned() + &path.bytes().map(encode).collect::<String>()
}
