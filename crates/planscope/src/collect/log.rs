//! Statements and their values in PostgreSQL's logs: stderr, csvlog and jsonlog. A log is read as a stream.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use planscope_core::expr::split_list;
use planscope_core::run::{Param, Value};
use serde::Deserialize;

use crate::Result;
use crate::error::InFile;

/// Enough of a file's start to hold the fields of a CSV record that tell it from plain text.
const HEAD_BYTES: u64 = 4096;

/// Positions in a csvlog record. New versions only add fields at the end.
const CSV_DATABASE: usize = 2;
const CSV_SEVERITY: usize = 11;
const CSV_MESSAGE: usize = 13;
const CSV_DETAIL: usize = 14;
const CSV_APPLICATION: usize = 22;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Record {
    error_severity: String,
    message: String,
    detail: String,
    /// In plain text, the whole prefix of the line.
    dbname: String,
    application_name: String,
}

/// Hands each logged statement of `database`, or of any, to `each`.
pub fn read(path: &Path, database: Option<&str>, each: &mut dyn FnMut(&str, &[Param])) -> Result<()> {
    let mut take = |record: Record| {
        let in_name = |c: char| c.is_alphanumeric() || "_-".contains(c);
        let is_of = |name| record.dbname == name || record.dbname.split(|c| !in_name(c)).any(|word| word == name);
        if record.error_severity == "LOG"
            && record.application_name != "planscope"
            && database.is_none_or(is_of)
            && let Some(sql) = statement(&record.message)
        {
            each(sql, &parameters(&record.detail).unwrap_or_default());
        }
    };
    records(path, &mut take).map_err(|error| format!("{error}. Name a log file of PostgreSQL")).in_file(path)
}

fn records(path: &Path, take: &mut dyn FnMut(Record)) -> io::Result<()> {
    let bytes: Box<dyn Read> = if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut text = DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(bytes);
    let mut head = Vec::new();
    text.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    let csv = || {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true);
        builder
    };
    let is_severity = |field: &[u8]| field.len() > 2 && field.iter().all(|byte| byte.is_ascii_uppercase());
    let is_csv = csv().from_reader(&head[..]).byte_records().flatten().any(|record| {
        record.len() > CSV_MESSAGE
            && is_severity(&record[CSV_SEVERITY])
            && record[CSV_SEVERITY + 1].len() == 5
            && record[0].starts_with(b"2")
    });
    let is_json = head.split(|byte| *byte == b'\n').any(|line| line.starts_with(b"{\"timestamp\""));
    let text = BufReader::new(Cursor::new(head).chain(text));
    if is_json {
        // A log that is still being written, or was cut with `tail`, has a broken line at one end.
        text.lines().try_for_each(|line| line.map(|line| serde_json::from_str(&line).map_or((), &mut *take)))
    } else if is_csv {
        for record in csv().from_reader(text).records() {
            let record = record?;
            let field = |at| record.get(at).unwrap_or_default().to_owned();
            if record.len() > CSV_APPLICATION {
                take(Record {
                    error_severity: field(CSV_SEVERITY),
                    message: field(CSV_MESSAGE),
                    detail: field(CSV_DETAIL),
                    dbname: field(CSV_DATABASE),
                    application_name: field(CSV_APPLICATION),
                });
            }
        }
        Ok(())
    } else {
        plain_records(text, take)
    }
}

/// Lines of `PREFIX SEVERITY:  text`, where a line that begins with a tab continues the one before.
fn plain_records(text: impl BufRead, take: &mut dyn FnMut(Record)) -> io::Result<()> {
    let mut record = Record::default();
    for line in text.lines() {
        let line = line?;
        if let Some(more) = line.strip_prefix('\t') {
            let field = if record.detail.is_empty() { &mut record.message } else { &mut record.detail };
            field.extend(["\n", more]);
            continue;
        }
        let labelled =
            line.match_indices(":  ").map(|(at, _)| (&line[..at], &line[at + 3..])).find_map(|(before, text)| {
                let prefix = before.trim_end_matches(|c: char| c.is_ascii_uppercase());
                (prefix.len() < before.len()).then(|| (prefix, &before[prefix.len()..], text))
            });
        match labelled.unwrap_or_default() {
            (_, "DETAIL", text) => text.clone_into(&mut record.detail),
            (prefix, severity, text) => {
                // `log_error_verbosity = verbose` puts a code before the message.
                let message = text.strip_prefix("00000: ").unwrap_or(text).into();
                let next =
                    Record { error_severity: severity.into(), message, dbname: prefix.into(), ..Record::default() };
                take(std::mem::replace(&mut record, next));
            }
        }
    }
    take(record);
    Ok(())
}

/// The SQL of a message that reports an execution. Parsing, binding and fetching more rows are not further calls.
fn statement(message: &str) -> Option<&str> {
    let message =
        message.strip_prefix("duration: ").map_or(Some(message), |timed| Some(timed.split_once(" ms  ")?.1))?;
    let (step, sql) = message.split_once(": ")?;
    (step == "statement" || step.starts_with("execute ") && !step.starts_with("execute fetch from ")).then_some(sql)
}

/// The values in `Parameters: $1 = '7', $2 = NULL`, which older versions begin in lower case.
fn parameters(detail: &str) -> Option<Vec<Param>> {
    let list = detail.strip_prefix("Parameters: ").or(detail.strip_prefix("parameters: "))?;
    let param = |item: &str| {
        let Ok(value) = item.split_once(" = ")?.1.parse();
        // The log quotes everything. A number that reads back the same is better without.
        let number = if let Value::Text(text) = &value {
            text.parse::<i64>().ok().filter(|n| n.to_string() == *text)
        } else {
            None
        };
        Some(Param { name: None, value: number.map_or(value, Value::Integer) })
    };
    split_list(list).into_iter().map(param).collect()
}
