//! The PRAGMAs that `--set` may give: each lasts for the connection, and none touches the file.

use std::collections::BTreeMap;

use rusqlite::Connection;

use crate::{Error, Result};

/// The words that a setting takes. None stands for any whole number.
type Values = Option<&'static [&'static str]>;

const SWITCH: Values = Some(&["on", "off", "true", "false", "yes", "no", "1", "0"]);

/// Each setting's name, its values, and whether it can change a plan or its work.
const SETTINGS: [(&str, Values, bool); 11] = [
    ("automatic_index", SWITCH, true),
    ("busy_timeout", None, false),
    ("cache_size", None, false),
    ("case_sensitive_like", SWITCH, true),
    ("cell_size_check", SWITCH, false),
    ("foreign_keys", SWITCH, true),
    ("recursive_triggers", SWITCH, true),
    ("reverse_unordered_selects", SWITCH, true),
    ("temp_store", Some(&["default", "file", "memory", "0", "1", "2"]), false),
    ("threads", None, false),
    ("trusted_schema", SWITCH, false),
];

/// The PRAGMAs that make `settings` so. SQLite ignores a name or a value that it does not know, so both are checked.
pub fn pragmas(settings: &[(String, String)]) -> Result<String> {
    let pragma = |(key, value): &(String, String)| {
        let Some((name, values, _)) = SETTINGS.iter().find(|(name, ..)| name.eq_ignore_ascii_case(key.trim())) else {
            let known = SETTINGS.map(|(name, ..)| name).join(", ");
            return Err(Error::Refused(format!("planscope cannot set `{key}` on SQLite. Choose from {known}")));
        };
        let value = value.trim().trim_matches('\'').to_ascii_lowercase();
        if values.map_or(value.parse::<i32>().is_ok(), |values| values.contains(&value.as_str())) {
            return Ok(format!("PRAGMA {name} = {value};"));
        }
        let wanted = values.map_or("a whole number".into(), |values| format!("one of {}", values.join(", ")));
        Err(Error::Refused(format!("{name} cannot be `{value}`. Give {wanted}")))
    };
    settings.iter().map(pragma).collect()
}

pub fn current(connection: &Connection) -> rusqlite::Result<BTreeMap<String, String>> {
    let switches = SETTINGS.iter().filter(|(.., matters)| *matters).map(|&(name, ..)| {
        let is_on: bool = match name {
            // This PRAGMA cannot be read back.
            "case_sensitive_like" => connection.query_row("SELECT 'a' NOT LIKE 'A'", [], |row| row.get(0))?,
            _ => connection.pragma_query_value(None, name, |row| row.get(0))?,
        };
        Ok((name.to_owned(), if is_on { "on" } else { "off" }.to_owned()))
    });
    let page_size: i64 = connection.pragma_query_value(None, "page_size", |row| row.get(0))?;
    switches.chain([Ok(("page_size".to_owned(), page_size.to_string()))]).collect()
}
