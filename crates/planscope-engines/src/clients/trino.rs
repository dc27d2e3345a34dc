//! Trino's client protocol, which is Presto's under other header names. The client carries the session's state.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use planscope_core::run::Value;
use serde::Deserialize;
use serde_json::Value as Json;
use ureq::Body;
use ureq::http::{Method, Response};
use url::Url;

use super::Address;
use super::http::{Http, failure, header, lost};
use crate::{Cancel, Connection, Error, Options, Result, Sink, Target};

/// The protocol asks for 50 to 100 ms between tries.
const RETRY_PAUSE: Duration = Duration::from_millis(75);

/// How long a gateway may answer that it is busy. Trino's own clients give up after the same time.
const RETRY_LIMIT: Duration = Duration::from_secs(120);

struct Client {
    http: Http,
    /// `X-Trino` or `X-Presto`.
    prefix: &'static str,
    /// The request headers, without the prefix.
    state: BTreeMap<&'static str, String>,
    /// The session's properties, encoded as the server sent them.
    properties: BTreeMap<String, String>,
    cancelled: Arc<AtomicBool>,
    statistics: Json,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    next_uri: Option<String>,
    columns: Option<Vec<Column>>,
    data: Option<Vec<Vec<Json>>>,
    error: Option<Failure>,
    update_count: Option<u64>,
    #[serde(default)]
    stats: Json,
}

#[derive(Deserialize)]
struct Column {
    r#type: String,
}

#[derive(Deserialize)]
struct Failure {
    message: Option<String>,
}

pub fn connect(target: &Target, options: &Options) -> Result<Box<dyn Connection>> {
    let address = Address::of(target, &["tls", "sslrootcert", "access_token"], "TRINO_PASSWORD")?;
    let mut http = Http::new(&address, [8080, 443], options)?;
    let user = address.user.clone().or_else(|| whoami::username().ok()).unwrap_or_else(|| "planscope".into());
    match (address.get("access_token"), &address.password) {
        (Some(token), _) => http.authorization = Some(format!("Bearer {token}")),
        (None, Some(password)) => http.log_in(&user, password),
        (None, None) => {}
    }
    if http.authorization.is_some() && !address.uses_tls()? && !address.is_loopback() {
        return Err(Error::Open("a password or token is sent only over TLS. Add ?tls=true".into()));
    }
    let mut state = BTreeMap::from([("User", user), ("Source", "planscope".into()), ("Transaction-Id", "NONE".into())]);
    state.extend(["Catalog", "Schema"].into_iter().zip(address.path));
    let prefix = if target.platform.name == "presto" { "X-Presto" } else { "X-Trino" };
    let (properties, cancelled, statistics) = Default::default();
    Ok(Box::new(Client { http, prefix, state, properties, cancelled, statistics }))
}

impl Client {
    fn headers(&self) -> Vec<(String, String)> {
        let properties = self.properties.iter().map(|(key, value)| ("Session", format!("{key}={value}")));
        let all = self.state.iter().map(|(name, value)| (*name, value.clone())).chain(properties);
        all.map(|(name, value)| (format!("{}-{name}", self.prefix), value)).collect()
    }

    /// Sends one request until it is answered with a page.
    fn page(&mut self, method: Method, url: &Url, sql: &str) -> Result<Page> {
        let (headers, give_up) = (self.headers(), Instant::now() + RETRY_LIMIT);
        loop {
            if self.cancelled.load(Ordering::SeqCst) {
                return Err(Error::Interrupted);
            }
            let mut response = self.http.send(method.clone(), url, &headers, sql)?;
            let asked = header(&response, "Retry-After").and_then(|seconds| seconds.parse().ok());
            let pause = match response.status().as_u16() {
                200 => {
                    self.remember(&response);
                    return serde_json::from_reader(BufReader::new(response.body_mut().as_reader()))
                        .map_err(|error| lost(format!("its answer is not Trino's ({error})")));
                }
                // A gateway that timed out may have passed the statement on, and a write must not run twice.
                502 | 504 if method == Method::POST && self.state["Transaction-Id"] == "NONE" && may_write(sql) => {
                    return Err(failure(response));
                }
                429 => asked.map_or(RETRY_PAUSE, Duration::from_secs).max(RETRY_PAUSE),
                502..=504 => RETRY_PAUSE,
                _ => return Err(failure(response)),
            };
            let Some(again) = Instant::now().checked_add(pause).filter(|again| *again < give_up) else {
                return Err(failure(response));
            };
            while Instant::now() < again && !self.cancelled.load(Ordering::SeqCst) {
                thread::sleep(RETRY_PAUSE);
            }
        }
    }

    fn remember(&mut self, response: &Response<Body>) {
        let prefix = self.prefix;
        let all = |name: &str| {
            let values = response.headers().get_all(format!("{prefix}-{name}"));
            values.into_iter().filter_map(|value| value.to_str().ok())
        };
        for (told, kept) in
            [("Set-Catalog", "Catalog"), ("Set-Schema", "Schema"), ("Started-Transaction-Id", "Transaction-Id")]
        {
            self.state.extend(all(told).map(|value| (kept, value.to_owned())));
        }
        self.state.extend(all("Clear-Transaction-Id").map(|_| ("Transaction-Id", "NONE".into())));
        let set = all("Set-Session").filter_map(|property| property.split_once('='));
        self.properties.extend(set.map(|(key, value)| (key.to_owned(), value.to_owned())));
        all("Clear-Session").for_each(|key| _ = self.properties.remove(key));
    }

    /// Follows the pages to the last one. `url` is left at the page that was not had.
    fn follow(&mut self, mut page: Page, url: &mut Option<Url>, sink: &mut Sink) -> Result<()> {
        loop {
            if let Some(error) = page.error {
                return Err(Error::Statement(error.message.unwrap_or_else(|| "the query failed".into())));
            }
            let columns = page.columns.unwrap_or_default();
            for row in page.data.unwrap_or_default() {
                row.iter().enumerate().for_each(|(at, cell)| add_cell(sink, cell, columns.get(at)));
                sink.end_row();
            }
            page.update_count.inspect(|rows| sink.changed(*rows));
            self.statistics = page.stats;
            let Some(next) = page.next_uri else { return Ok(()) };
            let next = Url::parse(&next).map_err(lost)?;
            // Even a link to another host is cancelled here, where the query was started.
            *url = self.http.base.join(next.path()).ok().filter(|own| own.origin() == self.http.base.origin());
            page = self.page(Method::GET, &next, "")?;
        }
    }
}

impl Connection for Client {
    fn run(&mut self, sql: &str, _: &[Value], sink: &mut Sink) -> Result<()> {
        let mut unread = None;
        let first = self.http.base.join("v1/statement").map_err(lost)?;
        let result = self.page(Method::POST, &first, sql).and_then(|page| self.follow(page, &mut unread, sink));
        self.cancelled = Arc::default();
        if let Some(url) = unread.filter(|_| result.is_err()) {
            _ = self.http.send(Method::DELETE, &url, &self.headers(), "");
        }
        // The server forgets a transaction that failed, and may not say so.
        if sql == "ROLLBACK" {
            self.state.insert("Transaction-Id", "NONE".into());
        }
        result
    }

    /// The server answers each poll within a second, so a flag is enough.
    fn canceller(&mut self) -> Cancel {
        let cancelled = self.cancelled.clone();
        Box::new(move || cancelled.store(true, Ordering::SeqCst))
    }

    fn report(&mut self) -> Result<Option<String>> {
        Ok(Some(self.statistics.to_string()))
    }
}

fn may_write(sql: &str) -> bool {
    !["SELECT ", "START ", "SET ", "SHOW ", "USE "].iter().any(|harmless| sql.starts_with(harmless))
}

fn add_cell(sink: &mut Sink, cell: &Json, column: Option<&Column>) {
    let is_float = column.is_some_and(|column| matches!(&*column.r#type, "double" | "real"));
    match (cell, cell.as_f64()) {
        (Json::Null, _) => sink.null(),
        (Json::String(text), _) => sink.cell(text),
        (_, Some(number)) if is_float => sink.float(number),
        (other, _) => sink.cell(other.to_string()),
    }
}
