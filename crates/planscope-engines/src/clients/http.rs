//! HTTP to one server and no other: no proxy, and no redirect.

use base64::Engine;
use ureq::http::{Method, Request, Response};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Body};
use url::Url;

use super::{Address, CONNECT_TIMEOUT, patience};
use crate::tls::{provider, read_pem};
use crate::{Error, Options, Result};

#[derive(Clone)]
pub struct Http {
    agent: Agent,
    pub base: Url,
    pub authorization: Option<String>,
}

impl Http {
    /// `ports` are the defaults without TLS and with it.
    pub fn new(address: &Address, ports: [u16; 2], options: &Options) -> Result<Self> {
        let tls = address.uses_tls()?;
        let (scheme, port) = (if tls { "https" } else { "http" }, address.port.unwrap_or(ports[usize::from(tls)]));
        let base = Url::parse(&format!("{scheme}://{}:{port}/", address.host))
            .map_err(|error| Error::Open(format!("{error}. Check the host")))?;
        let mut config = Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .user_agent("planscope")
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_per_read(patience(options));
        if tls {
            config = config.tls_config(tls_config(address.get("sslrootcert"))?);
        }
        Ok(Self { agent: config.build().new_agent(), base, authorization: None })
    }

    pub fn log_in(&mut self, user: &str, password: &str) {
        let pair = base64::engine::general_purpose::STANDARD.encode(format!("{user}:{password}"));
        self.authorization = Some(format!("Basic {pair}"));
    }

    pub fn send(&self, method: Method, url: &Url, headers: &[(String, String)], body: &str) -> Result<Response<Body>> {
        if url.origin() != self.base.origin() {
            let elsewhere = url.origin().ascii_serialization();
            return Err(Error::Statement(format!(
                "the server sent planscope on to {elsewhere}, which it was not given. Name that server, or have the \
                 proxy forward its own address"
            )));
        }
        let has_body = method == Method::POST;
        let authorization = self.authorization.iter().map(|value| ("Authorization", value));
        let headers = headers.iter().map(|(name, value)| (name.as_str(), value)).chain(authorization);
        let request = Request::builder().method(method).uri(url.as_str());
        let request = headers.fold(request, |request, (name, value)| request.header(name, value));
        let sent = if has_body {
            request.body(body).map(|request| self.agent.run(request))
        } else {
            request.body(()).map(|request| self.agent.run(request))
        };
        sent.map_err(|error| Error::Statement(format!("{error}. Check the names in the URL")))?.map_err(lost)
    }
}

fn tls_config(root_file: Option<&str>) -> Result<TlsConfig> {
    let roots = match root_file {
        None => rustls_native_certs::load_native_certs().certs,
        Some(path) => read_pem(path.as_ref()).map_err(Error::Open)?,
    };
    let roots = RootCerts::from(roots.iter().map(|root| Certificate::from_der(root).to_owned()));
    Ok(TlsConfig::builder().root_certs(roots).unversioned_rustls_crypto_provider(provider()).build())
}

pub fn lost(error: impl ToString) -> Error {
    Error::Disconnected(error.to_string())
}

pub fn header<'r>(response: &'r Response<Body>, name: &str) -> Option<&'r str> {
    response.headers().get(name)?.to_str().ok()
}

/// What a response that is no success says.
pub fn failure(mut response: Response<Body>) -> Error {
    let status = response.status();
    if status.is_redirection() {
        return Error::Statement(format!("HTTP {status}: planscope follows no redirect. Name the server itself"));
    }
    let body = response.body_mut().read_to_string().unwrap_or_default();
    let words = body.lines().find(|line| !line.trim().is_empty()).filter(|line| !line.starts_with('<'));
    Error::Statement(format!("HTTP {status}: {}", words.unwrap_or("the server gave no reason")))
}
