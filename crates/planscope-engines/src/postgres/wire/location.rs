//! The two ways in which psql takes a location: a URL, and `key=value` pairs.

use super::conninfo::{Outcome, is_keyword_string};
use crate::location::decoded;

/// Reads `user:password@host:port,host:port/dbname?key=value`, every part of which is optional.
pub fn url_pairs(url: &str) -> Outcome<Vec<(String, String)>> {
    // A password may hold `?` and `@`, so the query is the first `?` before a keyword.
    let query = url.match_indices('?').map(|(at, _)| at).find(|at| is_keyword_string(&url[at + 1..]));
    let (login, rest) = match url[..query.unwrap_or(url.len())].rfind('@').map(|at| (&url[..at], &url[at + 1..])) {
        Some((login, rest)) if !login.contains('/') => (login, rest),
        Some((login, _)) if login.contains(':') => {
            return Err("it is unclear where the password ends. Write `/` in it as %2F, and any `@` as %40".into());
        }
        _ => ("", url),
    };
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (servers, dbname) = rest.split_once('/').unwrap_or((rest, ""));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (hosts, ports): (Vec<_>, Vec<_>) = servers.split(',').map(host_and_port).unzip();
    let (hosts, ports) = (hosts.join(","), ports.join(","));
    let parts = [("user", user), ("password", password), ("host", &hosts), ("port", &ports), ("dbname", dbname)];
    let mut pairs: Vec<_> = parts.into_iter().filter(|(_, value)| !value.is_empty()).collect();
    for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
        pairs.push(match parameter.split_once('=') {
            Some(("ssl", "true")) => ("sslmode", "require"),
            Some(pair) => pair,
            None => return Err("a parameter after `?` has no value. Write KEY=VALUE, and `&` in a value as %26".into()),
        });
    }
    Ok(pairs.into_iter().map(|(key, value)| (decoded(key), decoded(value))).collect())
}

fn host_and_port(server: &str) -> (&str, &str) {
    match server.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((address, port)) => (address, port.trim_start_matches(':')),
        None => server.split_once(':').unwrap_or((server, "")),
    }
}

/// Reads `key=value key = 'a value'`, where a backslash escapes the next character.
pub fn keyword_pairs(text: &str) -> Outcome<Vec<(String, String)>> {
    let (mut pairs, mut rest) = (Vec::new(), text.trim_start());
    while !rest.is_empty() {
        let (key, after) = rest.split_once('=').ok_or("a parameter has no value. Write KEY=VALUE, or KEY='A VALUE'")?;
        let quoted = after.trim_start().strip_prefix('\'');
        let (mut characters, mut value) = (quoted.unwrap_or(after.trim_start()).chars(), String::new());
        loop {
            match characters.next() {
                None if quoted.is_some() => return Err("a quote is not closed. Write `'` in a value as \\'".into()),
                Some('\\') => value.extend(characters.next()),
                Some('\'') if quoted.is_some() => break,
                Some(character) if quoted.is_some() || !character.is_whitespace() => value.push(character),
                _ => break,
            }
        }
        pairs.push((key.trim().to_owned(), value));
        rest = characters.as_str().trim_start();
    }
    Ok(pairs)
}
