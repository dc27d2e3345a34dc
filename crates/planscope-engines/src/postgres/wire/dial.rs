//! Tries each host in turn, with and without TLS as `sslmode` allows.

use std::error::Error as _;
use std::net::IpAddr;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use postgres::config::{ChannelBinding, SslMode, SslNegotiation};
use postgres::error::SqlState;
use postgres::{Client, Config, SimpleQueryMessage};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::conninfo::{ConnInfo, Outcome};
use super::passfile;
use super::tls::{self, Mode};
use crate::Interrupt;

/// psql waits for ever, which would hang a CI job. This is long enough for a suspended cloud database to wake.
const CONNECT_TIMEOUT_SECONDS: i64 = 30;

/// Seconds of silence before the first probe and between probes, so that a host that vanished is noticed in minutes.
const KEEPALIVE_SECONDS: (u64, u64) = (60, 10);

/// How soon an interrupt ends the wait for a connection; too short for a person to notice.
const POLL: Duration = Duration::from_millis(50);

/// Where Debian's and Red Hat's builds keep their socket, and where all others do.
const SOCKET_FOLDERS: [&str; 2] = ["/var/run/postgresql", "/tmp"];

struct Server<'a> {
    /// A name, an address or a socket's folder.
    host: &'a str,
    address: Option<IpAddr>,
    port: u16,
}

pub fn dial(
    info: &ConnInfo,
    mut config: Config,
    default_port: u16,
    interrupt: &Interrupt,
) -> Outcome<(Client, MakeRustlsConnect)> {
    configure(&mut config, info)?;
    let mode = Mode::of(info)?;
    let servers = servers(info, default_port)?;
    let tls = tls::connector(info, if servers.iter().all(Server::is_socket) { Mode::Disable } else { mode })?;
    // Each pass over the hosts takes the first for which its condition holds.
    let passes: &[&str] = info.choice::<&[&str]>(
        "target_session_attrs",
        &[
            ("any", &[""]),
            ("read-write", &["current_setting('transaction_read_only') = 'off'"]),
            ("read-only", &["current_setting('transaction_read_only') = 'on'"]),
            ("primary", &["NOT pg_is_in_recovery()"]),
            ("standby", &["pg_is_in_recovery()"]),
            ("prefer-standby", &["pg_is_in_recovery()", ""]),
        ],
    )?;
    let mut failures = Vec::new();
    for condition in passes {
        failures.clear();
        for server in &servers {
            let client = server.connect(info, config.clone(), mode, &tls, interrupt).and_then(|mut client| {
                let suits = condition.is_empty() || holds(&mut client, condition);
                if suits { Ok(client) } else { Err("it is not what target_session_attrs asks for".into()) }
            });
            match client {
                Ok(client) => return Ok((client, tls)),
                Err(failure) => failures.push(format!("{}, port {}: {failure}", server.host, server.port)),
            }
        }
    }
    Err(failures.join("; "))
}

fn holds(client: &mut Client, condition: &str) -> bool {
    let answer = client.simple_query(&format!("SELECT 1 WHERE {condition}")).unwrap_or_default();
    answer.iter().any(|message| matches!(message, SimpleQueryMessage::Row(_)))
}

fn configure(config: &mut Config, info: &ConnInfo) -> Outcome<()> {
    let seconds = |key, default| Ok::<_, String>(Duration::from_secs(info.number(key)?.unwrap_or(default)));
    let bindings = [
        ("prefer", ChannelBinding::Prefer),
        ("require", ChannelBinding::Require),
        ("disable", ChannelBinding::Disable),
    ];
    let negotiations = [("postgres", SslNegotiation::Postgres), ("direct", SslNegotiation::Direct)];
    let user = info.get("user").map(String::from).or_else(|| whoami::username().ok()).unwrap_or_default();
    config
        .user(&user)
        .dbname(info.get("dbname").unwrap_or(&user))
        .application_name(info.get("application_name").unwrap_or("planscope"))
        .channel_binding(info.choice("channel_binding", &bindings)?)
        .ssl_negotiation(info.choice("sslnegotiation", &negotiations)?)
        .keepalives(info.number::<u8>("keepalives")? != Some(0))
        .keepalives_idle(seconds("keepalives_idle", KEEPALIVE_SECONDS.0)?)
        .keepalives_interval(seconds("keepalives_interval", KEEPALIVE_SECONDS.1)?);
    if let Some(options) = info.get("options") {
        config.options(options);
    }
    if let Some(count) = info.number("keepalives_count")? {
        config.keepalives_retries(count);
    }
    if let Some(milliseconds) = info.number("tcp_user_timeout")? {
        config.tcp_user_timeout(Duration::from_millis(milliseconds));
    }
    if let Ok(seconds @ 1..) = u64::try_from(info.number("connect_timeout")?.unwrap_or(CONNECT_TIMEOUT_SECONDS)) {
        config.connect_timeout(Duration::from_secs(seconds));
    }
    Ok(())
}

fn servers(info: &ConnInfo, default_port: u16) -> Outcome<Vec<Server<'_>>> {
    let (hosts, addresses, ports) = (info.list("host"), info.list("hostaddr"), info.list("port"));
    let count = hosts.len().max(addresses.len()).max(1);
    if ![0, count].contains(&hosts.len())
        || ![0, count].contains(&addresses.len())
        || ![0, 1, count].contains(&ports.len())
    {
        return Err(
            "host, hostaddr and port list different numbers of servers. Give one of each for every server".into()
        );
    }
    let mut servers = Vec::new();
    for at in 0..count {
        let [host, address, port] = [hosts.get(at), addresses.get(at), ports.get(at).or(ports.first())]
            .map(|item| item.copied().filter(|item| !item.is_empty()));
        let port = port.map_or(Ok(default_port), str::parse).map_err(|_| "the port must be a number up to 65535")?;
        let has_socket = |folder: &&str| Path::new(folder).join(format!(".s.PGSQL.{port}")).exists();
        let usual =
            || if cfg!(unix) { SOCKET_FOLDERS.into_iter().find(has_socket).unwrap_or("/tmp") } else { "localhost" };
        let host = host.or(address).unwrap_or_else(usual);
        let address = address.map(str::parse).transpose().map_err(|_| "hostaddr must be a numeric address")?;
        servers.push(Server { host, address, port });
    }
    if info.choice("load_balance_hosts", &[("disable", false), ("random", true)])? {
        fastrand::shuffle(&mut servers);
    }
    Ok(servers)
}

impl Server<'_> {
    fn is_socket(&self) -> bool {
        self.host.starts_with('/') && self.address.is_none()
    }

    fn connect(
        &self,
        info: &ConnInfo,
        mut config: Config,
        mode: Mode,
        tls: &MakeRustlsConnect,
        interrupt: &Interrupt,
    ) -> Outcome<Client> {
        config.host(self.host).port(self.port);
        if let Some(address) = self.address {
            config.hostaddr(address);
        }
        let stored = self.stored_password(info, &config);
        if let Some(password) = info.get("password").or(stored.as_ref().ok().and_then(Option::as_deref)) {
            config.password(password);
        }
        let attempts: &[SslMode] = match mode {
            _ if self.is_socket() => &[SslMode::Disable],
            Mode::Disable => &[SslMode::Disable],
            Mode::Allow => &[SslMode::Disable, SslMode::Require],
            Mode::Prefer => &[SslMode::Prefer, SslMode::Disable],
            _ => &[SslMode::Require],
        };
        let mut failure = None;
        for &attempt in attempts {
            config.ssl_mode(attempt);
            let error = match connect_in_time(&config, tls, interrupt)? {
                Ok(client) => return Ok(client),
                Err(error) => error,
            };
            // The other way helps only if TLS itself failed, or pg_hba.conf turned this way down.
            let may_help = error.code() == Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION)
                || error.to_string().contains("TLS");
            if failure.is_none() || !may_help {
                failure = Some(advise(&error, stored.as_ref().err()));
            }
            if !may_help {
                break;
            }
        }
        Err(failure.unwrap_or_default())
    }

    fn stored_password(&self, info: &ConnInfo, config: &Config) -> Outcome<Option<String>> {
        let host = if SOCKET_FOLDERS.contains(&self.host) { "localhost" } else { self.host };
        let (dbname, user) = (config.get_dbname().unwrap_or_default(), config.get_user().unwrap_or_default());
        let file = info.file("passfile", ".pgpass", "postgresql/pgpass.conf");
        passfile::password(&file, [host, &self.port.to_string(), dbname, user])
    }
}

/// The driver's own timeout covers only the TCP handshake, and not a server that accepts and then says nothing.
fn connect_in_time(
    config: &Config,
    tls: &MakeRustlsConnect,
    interrupt: &Interrupt,
) -> Outcome<Result<Client, postgres::Error>> {
    let (sender, receiver) = mpsc::channel();
    let (started, limit) = (Instant::now(), config.get_connect_timeout().copied());
    let (config, tls) = (config.clone(), tls.clone());
    std::thread::spawn(move || _ = sender.send(config.connect(tls)));
    while !interrupt.is_triggered() && limit.is_none_or(|limit| started.elapsed() < limit) {
        match receiver.recv_timeout(POLL) {
            Ok(outcome) => return Ok(outcome),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    Err("it did not answer in time. Check the host and port, or raise connect_timeout".into())
}

fn advise(error: &postgres::Error, passfile_problem: Option<&String>) -> String {
    let cause = match (error.as_db_error(), error.source()) {
        (Some(refusal), _) => refusal.message().to_owned(),
        (None, Some(source)) => source.to_string(),
        (None, None) => error.to_string(),
    };
    let (cause, advice) = if cause == "password missing" {
        let advice = passfile_problem.map_or("Put it in PGPASSWORD, ~/.pgpass or the URL", String::as_str);
        ("the server wants a password", advice)
    } else if error.code().is_some() {
        (cause.as_str(), "Check the user, password, database and sslmode")
    } else if error.to_string().contains("TLS") {
        (cause.as_str(), "Check sslmode, sslrootcert and the host's name")
    } else {
        (cause.as_str(), "Check that the server is running there")
    };
    format!("{cause}. {advice}")
}
