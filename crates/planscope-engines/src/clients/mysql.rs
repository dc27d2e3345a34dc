//! MySQL's wire protocol.

use std::path::PathBuf;

use mysql::consts::ColumnType;
use mysql::prelude::Queryable;
use mysql::{Conn, DriverError, OptsBuilder, SslOpts};
use planscope_core::run::Value;

use super::{Address, CONNECT_TIMEOUT, patience};
use crate::{Cancel, Connection, Error, Options, Result, Sink, Target};

struct Client {
    connection: Conn,
    /// For a second connection, which is how a statement is cancelled.
    login: OptsBuilder,
}

pub fn connect(target: &Target, options: &Options) -> Result<Box<dyn Connection>> {
    let address = Address::of(target, &["socket", "ssl-mode", "ssl-ca"], "MYSQL_PWD")?;
    let mut login = OptsBuilder::new()
        .ip_or_hostname(Some(&address.host))
        .tcp_port(address.port.unwrap_or(if target.platform.name == "doris" { 9030 } else { 3306 }))
        .socket(address.get("socket"))
        // Or the client would go on to whatever socket a local server names.
        .prefer_socket(false)
        .user(address.user.clone().or_else(|| whoami::username().ok()))
        .pass(address.password.as_ref())
        .db_name(address.path.first())
        .tcp_connect_timeout(Some(CONNECT_TIMEOUT))
        .read_timeout(patience(options));
    // The modes and their default are those of the `mysql` command.
    let default = if address.get("ssl-ca").is_some() { "verify_ca" } else { "preferred" };
    let mode = address.get("ssl-mode").unwrap_or(default).to_ascii_lowercase().replace('-', "_");
    let verified = SslOpts::default().with_root_cert_path(address.get("ssl-ca").map(PathBuf::from));
    let tls = match mode.as_str() {
        "disabled" => None,
        "preferred" | "required" => Some(SslOpts::default().with_danger_accept_invalid_certs(true)),
        "verify_ca" => Some(verified.with_danger_skip_domain_validation(true)),
        "verify_identity" => Some(verified),
        _ => {
            let modes = "disabled, preferred, required, verify_ca or verify_identity";
            return Err(Error::Open(format!("there is no such ssl-mode. Write {modes}")));
        }
    };
    login = login.ssl_opts(tls);
    let mut connection = Conn::new(login.clone());
    if mode == "preferred" && matches!(connection, Err(mysql::Error::DriverError(DriverError::TlsNotSupported))) {
        login = login.ssl_opts(None);
        connection = Conn::new(login.clone());
    }
    let connection = connection.map_err(|error| match error.to_string() {
        cause if cause.contains("certificate") => {
            Error::Open("the server's certificate does not verify. Name its authority with ssl-ca=FILE".into())
        }
        _ if matches!(error, mysql::Error::DriverError(DriverError::TlsNotSupported)) => {
            Error::Open("the server has no TLS. Turn it on there, or leave out ssl-mode".into())
        }
        _ => error.into(),
    })?;
    Ok(Box::new(Client { connection, login: login.read_timeout(Some(CONNECT_TIMEOUT)) }))
}

impl Connection for Client {
    fn run(&mut self, sql: &str, _: &[Value], sink: &mut Sink) -> Result<()> {
        let mut results = self.connection.query_iter(sql)?;
        if results.columns().as_ref().is_empty() {
            sink.changed(results.affected_rows());
        }
        while let Some(rows) = results.iter() {
            for row in rows {
                add_row(sink, &row?);
            }
        }
        Ok(())
    }

    fn canceller(&mut self) -> Cancel {
        let (login, kill) = (self.login.clone(), format!("KILL QUERY {}", self.connection.connection_id()));
        Box::new(move || _ = Conn::new(login.clone()).and_then(|mut other| other.query_drop(&kill)))
    }
}

fn add_row(sink: &mut Sink, row: &mysql::Row) {
    for (at, column) in row.columns_ref().iter().enumerate() {
        // The text protocol has only text and NULL.
        let Some(mysql::Value::Bytes(text)) = row.as_ref(at) else {
            sink.null();
            continue;
        };
        let is_float = matches!(column.column_type(), ColumnType::MYSQL_TYPE_FLOAT | ColumnType::MYSQL_TYPE_DOUBLE);
        match is_float.then(|| str::from_utf8(text).ok()?.parse().ok()).flatten() {
            Some(number) => sink.float(number),
            None => sink.cell(text),
        }
    }
    sink.end_row();
}

impl From<mysql::Error> for Error {
    fn from(error: mysql::Error) -> Self {
        match error {
            mysql::Error::MySqlError(error) => Self::Statement(error.message),
            mysql::Error::DriverError(error) => Self::Disconnected(error.to_string()),
            mysql::Error::IoError(error) => Self::Disconnected(error.to_string()),
            other => Self::Disconnected(other.to_string()),
        }
    }
}
