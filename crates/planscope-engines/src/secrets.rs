//! Takes the secrets out of a database's location, however malformed. In doubt it hides too much.

use std::ops::Range;

use crate::location::{decoded, split_scheme};

/// A parameter whose name holds one of these is a secret.
const SECRET_NAMES: &[&str] = &["pass", "pwd", "secret", "token", "key", "credential", "auth", "signature"];

/// But these name a file or a method.
const NOT_SECRET: &[&str] = &["passfile", "sslkey", "require_auth", "authenticator"];

/// A secret may hold `&` or a space, so it is taken to run on until one of these parameters.
const PLAIN_NAMES: &[&str] = &["host", "port", "dbname", "database", "user", "sslmode", "sslrootcert"];

/// `location` with `***` for each secret.
pub fn hide(location: &str) -> String {
    let mut spans: Vec<_> = parameters(location).chain(login(location)).collect();
    spans.sort_by_key(|span| span.start);
    let (mut shown, mut copied) = (String::new(), 0);
    for span in spans {
        if span.start > copied {
            shown.extend([&location[copied..span.start], "***"]);
        }
        copied = copied.max(span.end);
    }
    shown + &location[copied..]
}

/// A driver's `message` without the secrets in `location`, whether it quotes them encoded or not.
pub fn scrub(message: &str, location: &str) -> String {
    let spans = parameters(location).chain(login(location)).map(|span| &location[span]);
    // A span may run on over the parameters that follow the secret.
    let secrets = spans.flat_map(|span| [span, span.split(['&', ';']).next().unwrap_or(span)]);
    let message = secrets
        .filter(|secret| !secret.is_empty())
        .fold(message.to_owned(), |message, secret| message.replace(secret, "***").replace(&decoded(secret), "***"));
    // A driver ends the host at a password's `/`, `?` or `#`, and complains that what came before is no port.
    match login(location).and_then(|span| location[span].split_once(['/', '?', '#'])) {
        Some((start, _)) if !start.is_empty() => message.replace(&format!(":{start}"), ":***"),
        _ => message,
    }
}

/// Whether a setting must stay out of a run's file: by its name, or because its value is a location with a secret.
pub fn is_secret_setting(name: &str, value: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["password", "secret", "token", "credential", "access_key", "account.key"].iter().any(|word| name.contains(word))
        || name.ends_with("pwd")
        || name.ends_with("api_key")
        || value.contains("password=")
        || value.contains("://") && hide(value) != value
}

/// The password of `user:password@host`, which may hold any character.
fn login(location: &str) -> Option<Range<usize>> {
    let scheme = split_scheme(location);
    let start = scheme.map_or(0, |(_, rest)| location.len() - rest.len());
    let colon = start + location[start..].find(':')?;
    let is_user_parameter = |at: usize| {
        let name = location[..at].rsplit(['?', '&', ' ']).next().unwrap_or_default();
        name.starts_with("user=") && location[start..at].contains(['/', ' '])
    };
    match location.rmatch_indices('@').map(|(at, _)| at).find(|at| *at > colon && !is_user_parameter(*at)) {
        Some(at) => Some(colon + 1..at),
        // With the host left out, or the URL cut short, a password stands where the port should.
        None if scheme.is_some()
            && !location[start..colon].contains(['/', '?', '[', '@', '\\'])
            && colon > start + 1 =>
        {
            let port = location[colon + 1..].split(['/', '?', ',', ';']).next().unwrap_or_default();
            (!port.is_empty() && port.parse::<u16>().is_err()).then_some(colon + 1..location.len())
        }
        None => None,
    }
}

/// The values of parameters such as `password=` and `access_token=`.
fn parameters(location: &str) -> impl Iterator<Item = Range<usize>> {
    let named = |(at, _): (usize, &str)| {
        let before = location[..at].trim_end();
        let start = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_-.%".contains(c)).len();
        (start, decoded(&before[start..]).to_ascii_lowercase(), at + 1)
    };
    let all: Vec<_> = location.match_indices('=').map(named).collect();
    let mut spans = Vec::new();
    for (_, name, value) in &all {
        if SECRET_NAMES.iter().any(|secret| name.contains(secret)) && !NOT_SECRET.contains(&name.as_str()) {
            // Inside quotes a space and a name end nothing.
            let quoted = location[*value..].trim_start().starts_with(['\'', '"', '{']);
            let from =
                if quoted { location.rfind(['\'', '"', '}']).filter(|at| *at > value + 1) } else { Some(*value) };
            let next = all.iter().find(|(start, name, _)| {
                from.is_some_and(|from| *start > from)
                    && location[..*start].ends_with(['&', ';', ' '])
                    && !location[..*start].ends_with("\\ ")
                    && PLAIN_NAMES.contains(&name.as_str())
            });
            spans.push(*value..next.map_or(location.len(), |(start, ..)| start - 1));
        }
    }
    spans.into_iter()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_the_secret_goes() {
        for (location, shown) in [
            ("postgresql://me:pw@db:5432/shop?sslmode=require", "postgresql://me:***@db:5432/shop?sslmode=require"),
            ("mysql://me:p@s/s#w?d@db/shop", "mysql://me:***@db/shop"),
            ("postgresql://db/shop?password=a&b&user=me", "postgresql://db/shop?password=***&user=me"),
            ("host=db password = 'a host=b' user=me", "host=db password =*** user=me"),
            ("md:shop?motherduck_token=abc", "md:shop?motherduck_token=***"),
            ("postgresql://me:pw", "postgresql://me:***"),
            ("postgresql:/me:pw@db", "postgresql:***@db"),
        ] {
            assert_eq!(hide(location), shown);
        }
        for plain in [
            "postgresql://me@[::1]:5432/shop",
            "postgresql://a:1,b:2/d?user=me@corp",
            "data/shop.db",
            "sqlite://C:\\a.db",
        ] {
            assert_eq!(hide(plain), plain);
        }
    }

    #[test]
    fn the_start_of_a_password_that_a_driver_took_for_a_port_goes_too() {
        let said = scrub(r#"invalid port ":Zq" after host"#, "athena://key:Zq/rest@region/shop");
        assert_eq!(said, r#"invalid port ":***" after host"#);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_part_of_a_password_shows(password in "Z[Z@/#?:&=% é;\\[\\]]{0,8}Z") {
            for location in [
                format!("postgresql://me:{password}@db:5432/shop?user=a@b"),
                format!("nonsense://me:{password}@db"),
                format!("me:{password}@db/shop"),
                format!("trino://db:8080/shop?password={password}&user=me"),
                format!("host=db password={password} user=me"),
            ] {
                let failure = crate::Target::parse(&location, None).map(|target| format!("{target} {target:?}"));
                let shown = failure.unwrap_or_else(|error| error.to_string());
                prop_assert!(!shown.contains('Z'), "{}", shown);
            }
        }
    }
}
