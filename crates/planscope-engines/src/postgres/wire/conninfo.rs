//! Connection parameters, gathered as psql gathers them: from the location, then a service, then `PG*` variables.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::FromStr;

use super::location::{keyword_pairs, url_pairs};
use crate::location::split_scheme;
use crate::secrets;

/// libpq's keywords, each with its environment variable.
const KEYWORDS: &[(&str, &str)] = &[
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("port", "PGPORT"),
    ("dbname", "PGDATABASE"),
    ("user", "PGUSER"),
    ("password", "PGPASSWORD"),
    ("passfile", "PGPASSFILE"),
    ("service", "PGSERVICE"),
    ("options", "PGOPTIONS"),
    ("application_name", "PGAPPNAME"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
    ("load_balance_hosts", "PGLOADBALANCEHOSTS"),
    ("sslmode", "PGSSLMODE"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("sslcrl", "PGSSLCRL"),
    ("sslsni", "PGSSLSNI"),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION"),
    ("gssencmode", "PGGSSENCMODE"),
    ("require_auth", "PGREQUIREAUTH"),
    ("requirepeer", "PGREQUIREPEER"),
    ("sslcrldir", "PGSSLCRLDIR"),
    ("keepalives", ""),
    ("keepalives_idle", ""),
    ("keepalives_interval", ""),
    ("keepalives_count", ""),
    ("tcp_user_timeout", ""),
];

/// Keywords that make no difference to a client that speaks UTF-8, and no GSSAPI.
const IGNORED: &[&str] =
    &["client_encoding", "fallback_application_name", "sslcompression", "sslpassword", "krbsrvname", "gsslib"];

/// Demands for security that cannot be met, and so must not be passed over.
const UNSUPPORTED: &[&str] = &["require_auth", "requirepeer", "sslcrldir"];

/// Looks up an environment variable.
type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

/// A failure's message, which holds no password.
pub type Outcome<T> = Result<T, String>;

pub struct ConnInfo {
    values: BTreeMap<String, String>,
    home: PathBuf,
    /// The location as it may be shown.
    shown: String,
}

impl ConnInfo {
    pub fn resolve(location: &str, environment: Environment) -> Outcome<Self> {
        let home = if cfg!(windows) { environment("APPDATA") } else { environment("HOME") };
        let mut info =
            Self { values: BTreeMap::new(), home: home.unwrap_or_default().into(), shown: secrets::hide(location) };
        let given = match split_scheme(location) {
            Some((_, rest)) => url_pairs(rest)?,
            _ if location.contains('=') => keyword_pairs(location)?,
            _ if info.shown != location => return Err("a URL must begin with postgresql://".into()),
            _ => vec![("dbname".into(), location.into())],
        };
        // Within the location the last value wins, and across sources the first.
        info.fill(given.into_iter().rev())?;
        if let Some(service) = info.get("service").map(String::from).or_else(|| environment("PGSERVICE")) {
            info.fill(info.service_pairs(&service, environment)?)?;
        }
        let variables = KEYWORDS.iter().filter(|(_, variable)| !variable.is_empty());
        info.fill(variables.filter_map(|(key, variable)| Some((key.to_string(), environment(variable)?))))?;
        let required_gss = (info.get("gssencmode") == Some("require")).then_some(&"gssencmode=require");
        match UNSUPPORTED.iter().find(|key| info.get(key).is_some()).or(required_gss) {
            Some(key) => Err(format!("planscope does not support {key}. Leave it out, and use sslmode=verify-full")),
            None => Ok(info),
        }
    }

    fn fill(&mut self, pairs: impl IntoIterator<Item = (String, String)>) -> Outcome<()> {
        for (key, value) in pairs {
            if !is_keyword(&key) {
                let key = if self.shown.contains(&key) { format!("`{key}`") } else { "one word".into() };
                return Err(format!("{key} is not a connection parameter. Remove it, or use the name that psql takes"));
            }
            self.values.entry(key).or_insert(value);
        }
        Ok(())
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.values.get(key).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn list(&self, key: &str) -> Vec<&str> {
        self.get(key).map(|list| list.split(',').map(str::trim).collect()).unwrap_or_default()
    }

    pub fn number<T: FromStr>(&self, key: &str) -> Outcome<Option<T>> {
        self.get(key).map(|value| value.trim().parse().map_err(|_| format!("{key} must be a whole number"))).transpose()
    }

    /// The value of `key` among `choices`, of which the first is the default.
    pub fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Outcome<T> {
        let given = self.get(key);
        let found = choices.iter().find(|(name, _)| given.is_none_or(|given| given == *name));
        found.map(|(_, choice)| *choice).ok_or_else(|| {
            format!("{key} must be one of {}", choices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", "))
        })
    }

    /// The file that `key` names, or else the one at its usual place under the home folder.
    pub fn file(&self, key: &str, on_unix: &str, on_windows: &str) -> PathBuf {
        self.get(key).map_or_else(|| self.home.join(if cfg!(windows) { on_windows } else { on_unix }), PathBuf::from)
    }

    fn service_pairs(&self, service: &str, environment: Environment) -> Outcome<Vec<(String, String)>> {
        let usual = || self.file("", ".pg_service.conf", "postgresql/.pg_service.conf");
        let personal = environment("PGSERVICEFILE").map_or_else(usual, PathBuf::from);
        let system = environment("PGSYSCONFDIR").unwrap_or_else(|| "/etc/postgresql-common".into());
        for path in [personal.clone(), PathBuf::from(system).join("pg_service.conf")] {
            let text = std::fs::read_to_string(&path).unwrap_or_default();
            let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
            if lines.any(|line| line == format!("[{service}]")) {
                let pair = |line: &str| {
                    let (key, value) = line.split_once('=').filter(|(key, _)| is_keyword(key.trim()))?;
                    Some((key.trim().to_owned(), value.to_owned()))
                };
                let pairs: Option<_> = lines.take_while(|line| !line.starts_with('[')).map(pair).collect();
                return pairs.ok_or_else(|| {
                    format!("a line of [{service}] in {} is not PARAMETER=VALUE. Correct it", path.display())
                });
            }
        }
        Err(format!("there is no service [{service}] in {}. Add it, or set PGSERVICEFILE", personal.display()))
    }
}

fn is_keyword(word: &str) -> bool {
    KEYWORDS.iter().any(|(key, _)| *key == word) || IGNORED.contains(&word)
}

/// Whether `text` begins as `host=… dbname=…` does.
pub fn is_keyword_string(text: &str) -> bool {
    text.split_once('=').is_some_and(|(key, _)| is_keyword(key.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolved(location: &str, variables: &[(&str, &str)]) -> Outcome<String> {
        let environment = |name: &str| variables.iter().find(|pair| pair.0 == name).map(|pair| pair.1.to_owned());
        let values = ConnInfo::resolve(location, &environment)?.values;
        Ok(values.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn locations_read_as_psql_reads_them() {
        for (location, expected) in [
            ("postgresql://", ""),
            (
                "postgres://u:p%2F%40@h:1/d%20b?sslmode=require",
                "dbname=d b host=h password=p/@ port=1 sslmode=require user=u",
            ),
            ("postgresql://u:p@s#s?w:d@h/d", "dbname=d host=h password=p@s#s?w:d user=u"),
            ("postgresql://[::1]:1,b,c:3/d", "dbname=d host=::1,b,c port=1,,3"),
            ("postgresql://%2Frun%2Fpg/d@x", "dbname=d@x host=/run/pg"),
            (
                "postgresql://h:1/d?host=/run/pg&user=a@b&ssl=true",
                "dbname=d host=/run/pg port=1 sslmode=require user=a@b",
            ),
            (r"host = h password='a \'b\' ://' user=x\ y host=i", "host=i password=a 'b' :// user=x y"),
            ("shop", "dbname=shop"),
        ] {
            assert_eq!(resolved(location, &[]).unwrap(), expected);
        }
    }

    #[test]
    fn the_location_beats_the_service_which_beats_the_environment() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "[other]\nuser=x\n# note\n[shop]\r\nhost=service\r\nport=2\r\n[last]\nuser=y").unwrap();
        let variables = [("PGSERVICEFILE", file.path().to_str().unwrap()), ("PGPORT", "3"), ("PGUSER", "env")];
        assert_eq!(resolved("service=shop host=given", &variables).unwrap(), "host=given port=2 service=shop user=env");
        assert!(resolved("service=missing", &variables).unwrap_err().contains("no service [missing]"));
    }

    #[test]
    fn what_is_unclear_or_cannot_be_honoured_is_refused() {
        for (location, expected) in [
            ("postgresql://u:12/34@h/d", "%2F"),
            ("postgresql://h/d?schema=public", "`schema` is not"),
            ("host=h password='x", "not closed"),
            ("host=h require_auth=scram-sha-256", "require_auth"),
        ] {
            assert!(resolved(location, &[]).unwrap_err().contains(expected), "{location}");
        }
    }
}
