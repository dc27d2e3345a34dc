//! A server's URL, taken apart. No error quotes it, because it may hold a password.

use std::collections::BTreeMap;

use url::Url;

use crate::location::decoded;
use crate::{Error, Result, Target};

pub struct Address {
    /// An IPv6 address is in brackets.
    pub host: String,
    pub port: Option<u16>,
    pub user: Option<String>,
    pub password: Option<String>,
    /// The path's parts, such as a catalog and a schema.
    pub path: Vec<String>,
    parameters: BTreeMap<String, String>,
}

impl Address {
    /// The URL may have `user`, `password` and the parameters in `known`. `variable` holds the password if it has none.
    pub fn of(target: &Target, known: &[&str], variable: &str) -> Result<Self> {
        let form =
            format!("Write {}://USER:PASSWORD@HOST:PORT/…, with %-escapes in the password", target.platform.name);
        let malformed = |cause: &str| Error::Open(format!("{cause}. {form}"));
        let url = Url::parse(target.location()).map_err(|error| malformed(&error.to_string()))?;
        // An unescaped `/`, `?` or `#` in a password would make a host of the user's name.
        if url.path().contains('@') || url.fragment().is_some() || url.query_pairs().any(|(key, _)| key.contains('@')) {
            return Err(malformed("it has an @ or a # after its host"));
        }
        let pairs = url.query().unwrap_or_default().split('&').filter(|pair| !pair.is_empty());
        let mut parameters: BTreeMap<_, _> = pairs
            .map(|pair| pair.split_once('=').unwrap_or((pair, "")))
            .map(|(key, value)| (decoded(key).to_ascii_lowercase(), decoded(value)))
            .collect();
        let user = parameters.remove("user").or(Some(decoded(url.username()))).filter(|user| !user.is_empty());
        let password = parameters.remove("password").or(url.password().map(decoded));
        if parameters.keys().any(|key| !known.contains(&key.as_str())) {
            let known = known.join(", ");
            return Err(Error::Open(format!("it has an unknown parameter. Use only user, password, {known}")));
        }
        Ok(Self {
            host: url.host_str().filter(|host| !host.is_empty()).ok_or_else(|| malformed("it names no host"))?.into(),
            port: url.port(),
            user,
            password: password.or_else(|| std::env::var(variable).ok()).filter(|password| !password.is_empty()),
            path: url.path().split('/').filter(|part| !part.is_empty()).map(decoded).collect(),
            parameters,
        })
    }

    pub fn get(&self, parameter: &str) -> Option<&str> {
        self.parameters.get(parameter).map(String::as_str)
    }

    /// What `tls=` says. Without it, TLS is used on the ports that are known for it.
    pub fn uses_tls(&self) -> Result<bool> {
        let by_port = matches!(self.port, Some(443 | 8443)) || self.get("sslrootcert").is_some();
        let said = self.get("tls").map_or(Ok(by_port), str::parse);
        said.map_err(|_| Error::Open("tls is neither true nor false. Write tls=true".into()))
    }

    pub fn is_loopback(&self) -> bool {
        let address = self.host.trim_matches(['[', ']']).parse::<std::net::IpAddr>();
        self.host == "localhost" || address.is_ok_and(|address| address.is_loopback())
    }
}
