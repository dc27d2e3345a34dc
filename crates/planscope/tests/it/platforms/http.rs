//! Trino's protocol, against a server that answers as a gateway in front of Trino may.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

use planscope::engines::{Options, Permission};
use planscope::{Statement, Target};

use crate::support::Project;

struct Gateway {
    address: String,
    /// Each request's head and body.
    requests: Arc<Mutex<Vec<String>>>,
}

impl Gateway {
    /// Gives these statuses and bodies in turn, and then empty pages. `@` stands for its own address.
    fn answering(answers: &[(&str, &str)]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let gateway = Self { address: listener.local_addr().unwrap().to_string(), requests: Arc::default() };
        let answers = answers.iter().map(|(status, body)| (status.to_string(), body.replace('@', &gateway.address)));
        let (mut answers, requests) = (answers.collect::<Vec<_>>().into_iter(), gateway.requests.clone());
        thread::spawn(move || {
            for mut client in listener.incoming().flatten().map(BufReader::new) {
                let mut request = String::new();
                while client.read_line(&mut request).unwrap() > 2 {}
                let length = request.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
                client.by_ref().take(length.unwrap_or(0)).read_to_string(&mut request).unwrap();
                requests.lock().unwrap().push(request);
                let (status, body) = answers.next().unwrap_or(("200 OK".into(), "{}".into()));
                let head = format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}", body.len());
                write!(client.get_mut(), "{head}\r\n\r\n{body}").unwrap();
            }
        });
        gateway
    }

    fn lines(&self) -> Vec<String> {
        self.requests.lock().unwrap().iter().map(|request| request.split(" HTTP").next().unwrap().to_owned()).collect()
    }
}

#[test]
fn a_busy_gateway_is_asked_again() {
    let gateway = Gateway::answering(&[
        ("503 Busy", ""),
        ("200 OK", r#"{"nextUri": "http://@/page/1"}"#),
        ("429 Slow\r\nRetry-After: 0", ""),
        ("504 Late", ""),
        ("200 OK", r#"{"data": [["0.284"]]}"#),
    ]);
    let session = super::open(&format!("presto://me@{}/hive/web", gateway.address), &Options::default());
    assert_eq!(session.engine_version(), "0.284");
    let (post, get) = ("POST /v1/statement", "GET /page/1");
    assert_eq!(gateway.lines()[..5], [post, post, get, get, get]);
    let first = &gateway.requests.lock().unwrap()[0];
    assert!(
        ["x-presto-user: me", "x-presto-catalog: hive", "x-presto-schema: web"].iter().all(|it| first.contains(it))
    );
}

#[test]
fn a_write_that_may_have_arrived_is_not_sent_again() {
    let gateway = Gateway::answering(&[("200 OK", "{}"), ("200 OK", "{}"), ("504 Late", "")]);
    let options = Options { permission: Permission::Write, timeout: None, ..Options::default() };
    let mut session = super::open(&format!("trino://{}", gateway.address), &options);
    assert!(session.write(&Statement::new("DELETE FROM t")).unwrap_err().to_string().contains("504"));
    assert_eq!(gateway.lines().len(), 3);
}

#[test]
fn no_link_redirect_or_proxy_leads_to_another_server() {
    let other = Gateway::answering(&[]);
    let elsewhere = format!("http://{}/page/1", other.address);
    let gateway = Gateway::answering(&[
        ("200 OK", &format!(r#"{{"nextUri": "{elsewhere}"}}"#)),
        ("204 Gone", ""),
        (&format!("307 Moved\r\nLocation: {elsewhere}"), ""),
    ]);
    for cause in ["which it was not given", "follows no redirect"] {
        let mut command = Project::new().command(&format!("explain trino://me:hunter2@{} 'SELECT 1'", gateway.address));
        let proxy = format!("http://{}", other.address);
        command.current_dir(".").envs(["ALL_PROXY", "HTTP_PROXY", "http_proxy"].map(|name| (name, &proxy)));
        let said =
            String::from_utf8(command.env_remove("NO_PROXY").env_remove("no_proxy").output().unwrap().stderr).unwrap();
        assert!(said.contains(cause) && !said.contains("hunter2"), "{said}");
    }
    assert_eq!(gateway.lines(), ["POST /v1/statement", "DELETE /page/1", "POST /v1/statement"]);
    assert_eq!(other.lines(), [""; 0]);
}

#[test]
fn an_unknown_parameter_is_refused_before_anything_is_sent() {
    let gateway = Gateway::answering(&[]);
    let target = Target::parse(&format!("clickhouse://{}?secure=true", gateway.address), None).unwrap();
    assert!(target.open(&Options::default()).is_err_and(|error| error.to_string().contains("tls")));
    assert_eq!(gateway.lines(), [""; 0]);
}
