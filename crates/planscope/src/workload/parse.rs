//! One workload file: its statements, and the comments that name them and give their values.

use std::path::Path;

use planscope_core::expr::split_list;
use planscope_core::run::{Location, Param};
use planscope_engines::sql::{self, Comment, Kind};

use super::Entry;
use crate::error::InFile;
use crate::{Error, Result, files};

pub fn entries(text: &str, file: &Path, file_id: &str, platform: &str) -> Result<Vec<Entry>> {
    if text.contains(['\0', '\x1b']) {
        return Err(Error::file(file, "it holds zero bytes or a terminal's colour codes. Save it as plain UTF-8 text"));
    }
    // Git changes line ends between machines, and that is no change to a query.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let text = with_plain_spaces(text, platform);
    let mut entries = Vec::new();
    for piece in sql::split(platform, &text).in_file(file)? {
        let mut entry = Entry::default();
        for comment in &piece.comments {
            apply(comment, &mut entry).map_err(|problem| format!("line {}: {problem}", comment.line)).in_file(file)?;
        }
        if piece.sql.is_empty() || piece.is_client_command() {
            if entry == Entry::default() {
                continue;
            }
            let problem = "no statement follows this name or these values. Put them right above their query";
            return Err(Error::file(file, format!("line {}: {problem}", piece.line)));
        }
        entry.statement.sql = sql::without_explain(platform, piece.sql).to_owned();
        // Bytes that are not UTF-8 were replaced, and the query would look for another value.
        if format!("{:?}", entry.statement).contains(char::REPLACEMENT_CHARACTER) {
            return Err(Error::file(file, format!("line {}: the query is not in UTF-8. Save it so", piece.line)));
        }
        entry.source = Some(Location { file: file.to_string_lossy().into_owned(), line: piece.line });
        entries.push(entry);
    }
    let count = entries.len();
    for (at, entry) in entries.iter_mut().enumerate().filter(|(_, entry)| entry.id.is_empty()) {
        entry.id = files::numbered(file_id, at, count);
    }
    Ok(entries)
}

/// Web pages and chats put no-break spaces between words, which engines take for letters. Those in quotes are meant.
fn with_plain_spaces(text: String, platform: &str) -> String {
    const NO_BREAK: char = '\u{a0}';
    if !text.contains(NO_BREAK) {
        return text;
    }
    // Two spaces take as many bytes, so each token is where it is in the original.
    let mut plain = text.replace(NO_BREAK, "  ");
    let tokens = sql::tokens(platform, &plain).unwrap_or_default();
    let quoted = tokens.iter().filter(|token| matches!(token.kind, Kind::String | Kind::QuotedName));
    for range in quoted.map(|token| token.start..token.end()).collect::<Vec<_>>() {
        plain.replace_range(range.clone(), &text[range]);
    }
    plain
}

fn apply(comment: &Comment, entry: &mut Entry) -> Result<(), String> {
    let param = |text: &str| {
        let Ok(param) = text.parse::<Param>();
        param
    };
    if let Some(name) = comment.value_of("name") {
        if !entry.id.is_empty() {
            return Err(format!("`{}` has no statement before this next name. Add one, or remove a name", entry.id));
        }
        entry.id = bare_name(name).ok_or("`name:` is empty. Write the query's name after it")?.to_owned();
    } else if let Some(value) = comment.value_of("param") {
        entry.statement.params.push(param(value));
    } else if let Some(values) = comment.value_of("params") {
        entry.statement.params.extend(split_list(values).into_iter().map(param));
    } else if let Some(calls) = comment.value_of("calls") {
        entry.calls = Some(calls.parse().map_err(|_| format!("`{calls}` is no count of calls. Write digits only"))?);
    }
    Ok(())
}

/// Without what sqlc (`Name :many`) and aiosql (`name(args)^`) write after a name.
fn bare_name(name: &str) -> Option<&str> {
    let name = name.split(" :").next()?.split('(').next()?.trim_end_matches(['^', '$', '!', '*', '<', '#', '?', ' ']);
    (!name.is_empty()).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Vec<Entry>> {
        entries(text, Path::new("shop.sql"), "shop", "postgresql")
    }

    #[test]
    fn comments_give_names_values_and_calls() {
        let text = "\\timing\r\n-- name: GetOrder :one\r\n-- params: 7, 'a, b'\r\n-- calls: 12\r\nSELECT $1,\r\n $2;\r\nEXPLAIN SELECT :x; -- param: x = 1";
        let seen: Vec<_> = parse(text)
            .unwrap()
            .into_iter()
            .map(|entry| {
                let params: Vec<_> = entry.statement.params.iter().map(Param::to_string).collect();
                format!(
                    "{} {:?} {params:?} {:?} {}",
                    entry.id,
                    entry.statement.sql,
                    entry.calls,
                    entry.source.unwrap().line
                )
            })
            .collect();
        assert_eq!(
            seen,
            [r#"GetOrder "SELECT $1,\n $2" ["7", "'a, b'"] Some(12) 5"#, r#"shop.2 "SELECT :x" ["x = 1"] None 7"#]
        );
    }

    #[test]
    fn no_break_spaces_stay_only_in_quotes() {
        assert_eq!(parse("SELECT\u{a0}'a\u{a0}b'").unwrap()[0].statement.sql, "SELECT  'a\u{a0}b'");
    }

    #[test]
    fn values_that_belong_to_no_query_are_an_error() {
        let message = parse("SELECT ?;\n-- param: 1\n").unwrap_err().to_string();
        assert!(message.starts_with("shop.sql: line 2: no statement follows"), "{message}");
    }
}
