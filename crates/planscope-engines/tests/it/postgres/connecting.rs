use std::assert_matches;
use std::net::TcpListener;

use planscope_engines::Error;
use planscope_testkit::OwnServer;

use super::*;

const PASSWORD: &str = "Zq@/#?:Zq";
const ENCODED: &str = "Zq%40%2F%23%3F%3AZq";

const ACCESS: &str = "
host      all postgres    127.0.0.1/32 trust
local     all all                      scram-sha-256
hostssl   all certified   127.0.0.1/32 cert
hostssl   all encrypted   127.0.0.1/32 scram-sha-256
hostnossl all unencrypted 127.0.0.1/32 scram-sha-256
host      all app,simple  127.0.0.1/32 scram-sha-256
";

const VERSION_1: &str = "-x509v1 -config /dev/null";
const NEW_KEY: &str = "-nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1";

/// A server that wants passwords, and shows the certificate `NAME.crt`.
fn secured(name: &str, options: &str) -> Option<OwnServer> {
    let mut server = OwnServer::new()?;
    let openssl = |arguments: String| server.run("openssl", &arguments);
    for (root, subject) in [("root", "authority"), ("stranger", "authority"), ("own", "localhost")] {
        openssl(format!("req -x509 {NEW_KEY} -subj /CN={subject} -keyout {root}.key -out {root}.crt"));
    }
    let sign = |file, subject, extra| {
        openssl(format!(
            "req {NEW_KEY} -subj /CN={subject} -keyout {file}.key -out {file}.crt -CA root.crt -CAkey root.key {extra}"
        ));
    };
    sign("client", "certified", VERSION_1);
    if name != "own" {
        sign(name, "localhost", options);
    }
    server.write("pg_hba.conf", ACCESS);
    let mut admin = server.start(&format!(
        "ssl = on\nssl_ca_file = 'root.crt'\nssl_cert_file = '{name}.crt'\nssl_key_file = '{name}.key'"
    ));
    for role in ["app", "encrypted", "unencrypted", "certified"] {
        admin.batch_execute(&format!("CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}'")).unwrap();
    }
    admin.batch_execute("CREATE ROLE simple LOGIN PASSWORD 'Zq@#?Zq'").unwrap();
    Some(server)
}

/// `tls` or `plain`, or why there is no connection. `DIR` and `PORT` stand for the server's.
fn connect(server: &OwnServer, location: &str) -> String {
    let location = location.replace("DIR", server.folder().to_str().unwrap()).replace("PORT", &server.port.to_string());
    let outcome = match Target::parse(&location, None).unwrap().open(&Options::default()) {
        Ok(mut session) => {
            let encrypted = read(&mut *session, "SELECT FROM pg_stat_ssl WHERE ssl AND pid = pg_backend_pid()", &[]);
            ["plain", "tls"][session.fetch(&encrypted).unwrap().result.rows as usize].into()
        }
        Err(error) => error.to_string(),
    };
    assert!(!outcome.contains("Zq"), "{outcome}");
    outcome
}

#[track_caller]
fn expect(server: &OwnServer, cases: &[(&str, &str)]) {
    for (parameters, expected) in cases {
        let usual = format!("host=localhost hostaddr=127.0.0.1 port=PORT dbname=postgres password={PASSWORD} user=app");
        let location =
            if parameters.contains("://") { parameters.to_string() } else { format!("{usual} {parameters}") };
        let outcome = connect(server, &location);
        let connected = ["tls", "plain"].contains(expected);
        assert!(if connected { outcome == *expected } else { outcome.contains(expected) }, "{parameters}: {outcome}");
    }
}

#[test]
fn every_sslmode_and_way_to_log_in_works_as_in_psql() {
    let extensions = "-addext subjectAltName=DNS:db.test,IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    let Some(server) = secured("server", extensions) else { return };
    server.write("pgpass", "# note\nlocalhost:1:*:app:Zq\n*:*:postgres:app:Zq@/#?\\:Zq\n");
    expect(
        &server,
        &[
            ("", "tls"),
            ("sslmode=disable", "plain"),
            ("sslmode=allow", "plain"),
            ("sslmode=allow user=encrypted", "tls"),
            ("sslmode=prefer user=unencrypted", "plain"),
            ("sslmode=require user=unencrypted", "pg_hba.conf"),
            ("sslmode=require channel_binding=require sslnegotiation=direct", "tls"),
            ("sslmode=require sslrootcert=DIR/stranger.crt", "certificate"),
            ("sslmode=verify-ca sslrootcert=DIR/root.crt", "tls"),
            ("sslmode=verify-ca sslrootcert=DIR/stranger.crt", "certificate"),
            ("sslmode=verify-ca sslrootcert=DIR/missing.crt", "no root certificate"),
            ("sslmode=verify-full sslrootcert=DIR/root.crt host=db.test", "tls"),
            ("sslmode=verify-full sslrootcert=DIR/root.crt host=127.0.0.1", "tls"),
            ("sslmode=verify-full sslrootcert=DIR/root.crt", "not valid for name"),
            ("sslrootcert=system host=db.test", "certificate"),
            ("sslmode=verify", "sslmode must be one of"),
            ("user=certified password='' sslcert=DIR/client.crt sslkey=DIR/client.key", "tls"),
            ("user=certified", "client certificate"),
            ("password=Zq", "password authentication failed"),
            ("password='' passfile=DIR/missing", "wants a password"),
            ("password='' passfile=DIR/pgpass", "tls"),
            ("password='' passfile=DIR/root.crt", "chmod 600"),
            ("host=DIR hostaddr='' sslmode=verify-full", "plain"),
            ("host=DIR/missing,127.0.0.1 hostaddr='' target_session_attrs=prefer-standby", "tls"),
            ("target_session_attrs=standby", "target_session_attrs"),
            (&format!("postgresql://app:{ENCODED}@127.0.0.1:PORT/postgres?sslmode=disable"), "plain"),
            ("postgres://simple:Zq@#?Zq@127.0.0.1:PORT/postgres", "tls"),
            (&format!("postgresql://app:{PASSWORD}@127.0.0.1:PORT/postgres"), "%2F"),
        ],
    );
}

#[test]
fn certificates_made_as_the_manual_says_are_checked_and_accepted() {
    for (name, root, options) in [("own", "own", ""), ("plain", "root", VERSION_1), ("authority", "root", "")] {
        let Some(server) = secured(name, options) else { return };
        expect(
            &server,
            &[
                ("sslmode=require", "tls"),
                (&format!("sslmode=verify-full sslrootcert=DIR/{root}.crt"), "tls"),
                (&format!("sslmode=verify-full sslrootcert=DIR/{root}.crt host=db.test"), "certificate"),
                ("sslmode=verify-ca sslrootcert=DIR/stranger.crt", "certificate"),
            ],
        );
    }
}

#[test]
fn a_server_that_stops_ends_the_session() {
    let Some(mut server) = OwnServer::new() else { return };
    server.start("");
    let target = Target::parse(&server.url(), None).unwrap();
    let session = &mut *target.open(&Options::default()).unwrap();
    let query = read(session, "SELECT 1", &[]);
    assert!(!std::fs::read_to_string(server.folder().join("server.log")).unwrap().contains("parse tree"));
    server.run("pg_ctl", "stop --pgdata . --mode immediate");
    assert_matches!(session.fetch(&query), Err(Error::Disconnected(_)));
    assert_matches!(session.settings(), Err(Error::Disconnected(_)));
}

#[test]
fn a_server_that_says_nothing_is_given_up() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgresql://me@{}/shop?connect_timeout=1", silent.local_addr().unwrap());
    let failure = Target::parse(&url, None).unwrap().open(&Options::default()).err().unwrap();
    assert!(failure.to_string().contains("did not answer in time"), "{failure}");
}
