//! ClickHouse's HTTP interface. It keeps no session: each request carries the settings.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};

use planscope_core::run::Value;
use ureq::http::Method;

use super::Address;
use super::http::{Http, failure, header, lost};
use crate::{Cancel, Connection, Error, Options, Result, Sink, Target, sql};

/// After a 200, the line that parts the rows from an error. A value's own `\r` would be escaped.
const EXCEPTION: &[u8] = b"__exception__\r";

struct Client {
    http: Http,
    parameters: BTreeMap<String, String>,
    /// The id that the next statement gets, by which it is killed.
    next_id: String,
    summary: Option<String>,
}

pub fn connect(target: &Target, options: &Options) -> Result<Box<dyn Connection>> {
    let address = Address::of(target, &["tls", "sslrootcert"], "CLICKHOUSE_PASSWORD")?;
    let mut http = Http::new(&address, [8123, 8443], options)?;
    if address.user.is_some() || address.password.is_some() {
        http.log_in(address.user.as_deref().unwrap_or("default"), address.password.as_deref().unwrap_or_default());
    }
    let parameters = address.path.first().map(|name| ("database".to_owned(), name.clone())).into_iter().collect();
    Ok(Box::new(Client { http, parameters, next_id: new_id(), summary: None }))
}

fn new_id() -> String {
    format!("planscope-{:032x}", fastrand::u128(..))
}

impl Connection for Client {
    fn run(&mut self, sql: &str, _: &[Value], sink: &mut Sink) -> Result<()> {
        let mut url = self.http.base.clone();
        url.query_pairs_mut()
            .extend_pairs(&self.parameters)
            .append_pair("default_format", "TabSeparatedWithNamesAndTypes")
            .append_pair("query_id", &std::mem::replace(&mut self.next_id, new_id()));
        let mut response = self.http.send(Method::POST, &url, &[], without_format(sql))?;
        if header(&response, "X-ClickHouse-Exception-Code").is_some() {
            return Err(exception(&response.body_mut().read_to_string().map_err(lost)?));
        } else if !response.status().is_success() {
            return Err(failure(response));
        }
        self.summary = header(&response, "X-ClickHouse-Summary").map(String::from);
        let written = self.summary.as_deref().and_then(|summary| counter(summary, "written_rows"));
        written.filter(|rows| *rows > 0).inspect(|rows| sink.changed(*rows));
        let marks_errors = header(&response, "X-ClickHouse-Exception-Tag").is_some();
        read_rows(BufReader::new(response.body_mut().as_reader()), marks_errors, sink)
    }

    fn canceller(&mut self) -> Cancel {
        let (http, kill) = (self.http.clone(), format!("KILL QUERY WHERE query_id = '{}' ASYNC", self.next_id));
        Box::new(move || _ = http.send(Method::POST, &http.base, &[], &kill))
    }

    fn report(&mut self) -> Result<Option<String>> {
        Ok(self.summary.clone())
    }

    fn option(&mut self, key: &str, value: Option<&str>) -> Result<()> {
        match value {
            Some(value) => self.parameters.insert(key.into(), value.into()),
            None => self.parameters.remove(key),
        };
        Ok(())
    }
}

/// One of the figures in a summary, which are JSON strings.
pub fn counter(summary: &str, name: &str) -> Option<u64> {
    serde_json::from_str::<serde_json::Value>(summary).ok()?[name].as_str()?.parse().ok()
}

/// A closing `FORMAT Pretty` is meant for another client. `FORMAT Null` stays, as it has no rows to misread.
fn without_format(text: &str) -> &str {
    let last_but_one = text.split_whitespace().nth_back(1);
    if !last_but_one.is_some_and(|word| word.eq_ignore_ascii_case("FORMAT")) {
        return text;
    }
    match sql::code("clickhouse", text)[..] {
        [.., before, format, name]
            if format.is_any("FORMAT")
                && name.kind == sql::Kind::Word
                && !name.is_any("Null ASC DESC FINAL")
                && !before.is_any("SELECT FROM JOIN")
                && before.text != "," =>
        {
            &text[..format.start]
        }
        _ => text,
    }
}

fn read_rows(mut body: impl BufRead, marks_errors: bool, sink: &mut Sink) -> Result<()> {
    let (mut line, mut floats) = (Vec::new(), Vec::new());
    for number in 0_u64.. {
        line.clear();
        if body.read_until(b'\n', &mut line).map_err(lost)? == 0 {
            break;
        }
        let row = line.strip_suffix(b"\n").unwrap_or(&line);
        if row == EXCEPTION {
            // The server then breaks the connection off on purpose.
            _ = body.by_ref().take(1 << 16).read_to_end(&mut line);
            let text = String::from_utf8_lossy(&line);
            return Err(exception(text.lines().nth(2).unwrap_or(&text)));
        }
        // Older servers just print the error as the last line.
        if !marks_errors && row.starts_with(b"Code: ") && body.fill_buf().map_or(true, <[u8]>::is_empty) {
            return Err(exception(&String::from_utf8_lossy(row)));
        }
        let cells = row.split(|byte| *byte == b'\t');
        match number {
            0 => {}
            1 => floats = cells.map(|kind| kind.starts_with(b"Float") || kind.starts_with(b"Nullable(Float")).collect(),
            _ => {
                cells.enumerate().for_each(|(at, cell)| add_cell(sink, cell, floats.get(at) == Some(&true)));
                sink.end_row();
            }
        }
    }
    Ok(())
}

fn add_cell(sink: &mut Sink, cell: &[u8], is_float: bool) {
    if cell == br"\N" {
        sink.null();
    } else if is_float && let Some(number) = str::from_utf8(cell).ok().and_then(|text| text.parse().ok()) {
        sink.float(number);
    } else if cell.contains(&b'\\') {
        sink.cell(unescaped(cell));
    } else {
        sink.cell(cell);
    }
}

fn unescaped(cell: &[u8]) -> Vec<u8> {
    let mut bytes = cell.iter().copied();
    let next = || match bytes.next()? {
        b'\\' => bytes.next().map(|escaped| {
            b"0btnfr".iter().position(|known| *known == escaped).map_or(escaped, |at| b"\0\x08\t\n\x0c\r"[at])
        }),
        plain => Some(plain),
    };
    std::iter::from_fn(next).collect()
}

/// The words of `Code: 60. DB::Exception: words (version 26.7)`.
fn exception(text: &str) -> Error {
    let words = text.split_once("DB::Exception: ").map_or(text, |(_, words)| words);
    Error::Statement(words.rsplit_once(" (version ").map_or(words, |(words, _)| words).trim().to_owned())
}
