//! Stands between planscope and the test server, and notes each statement that the server is told to execute.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

#[derive(Clone, Debug)]
pub struct Executed {
    pub connection: usize,
    pub sql: String,
    /// The statements that other connections had sent and not yet had answered.
    pub alongside: Vec<String>,
}

#[derive(Default)]
struct Log {
    executed: Vec<Executed>,
    in_flight: HashMap<usize, String>,
}

pub struct Wiretap {
    pub url: String,
    log: Arc<Mutex<Log>>,
}

impl Wiretap {
    /// `hold` sees each statement before the server does, and may keep it waiting.
    pub fn on(url: &str, hold: impl Fn(&Executed) + Send + Sync + 'static) -> Self {
        let address = url.split(['@', '/']).find(|part| part.starts_with("127.0.0.1:")).unwrap().to_owned();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = url.replace(&address, &listener.local_addr().unwrap().to_string()) + "?sslmode=disable";
        let (log, hold) = (Arc::<Mutex<Log>>::default(), Arc::new(hold));
        let tap = Self { url, log: log.clone() };
        thread::spawn(move || {
            for (connection, client) in listener.incoming().flatten().enumerate() {
                let server = TcpStream::connect(&address).unwrap();
                let (answers_from, answers_to) = (server.try_clone().unwrap(), client.try_clone().unwrap());
                let (log, answered, hold) = (log.clone(), log.clone(), hold.clone());
                thread::spawn(move || requests(connection, client, server, &log, &*hold));
                thread::spawn(move || {
                    relay(answers_from, answers_to, |kind, _| {
                        if kind == b'Z' {
                            answered.lock().unwrap().in_flight.remove(&connection);
                        }
                    });
                });
            }
        });
        tap
    }

    /// What was executed since the last call, in order.
    pub fn take(&self) -> Vec<Executed> {
        std::mem::take(&mut self.log.lock().unwrap().executed)
    }
}

fn requests(
    connection: usize,
    mut client: TcpStream,
    mut server: TcpStream,
    log: &Mutex<Log>,
    hold: &dyn Fn(&Executed),
) {
    // The first message has no type byte.
    let Some(startup) = sized(&mut client) else { return };
    _ = server.write_all(&startup);
    let (mut prepared, mut bound) = (HashMap::new(), String::new());
    relay(client, server, |kind, body| {
        let text = |at| String::from_utf8_lossy(body.split(|byte| *byte == 0).nth(at).unwrap()).into_owned();
        let sql = match kind {
            b'P' => return drop(prepared.insert(text(0), text(1))),
            b'B' => return bound.clone_from(&prepared[&text(1)]),
            b'E' => bound.clone(),
            b'Q' => text(0),
            _ => return,
        };
        let mut log = log.lock().unwrap();
        log.in_flight.remove(&connection);
        let executed = Executed { connection, sql, alongside: log.in_flight.values().cloned().collect() };
        log.in_flight.insert(connection, executed.sql.clone());
        log.executed.push(executed.clone());
        drop(log);
        hold(&executed);
    });
}

fn relay(mut from: TcpStream, mut to: TcpStream, mut see: impl FnMut(u8, &[u8])) {
    _ = to.set_nodelay(true);
    let mut kind = [0];
    while let Some(message) = from.read_exact(&mut kind).ok().and_then(|()| sized(&mut from)) {
        see(kind[0], &message[4..]);
        _ = to.write_all(&[&kind[..], &message].concat());
    }
    _ = to.shutdown(Shutdown::Both);
}

/// A length, and the bytes that it counts itself among.
fn sized(from: &mut TcpStream) -> Option<Vec<u8>> {
    let mut length = [0; 4];
    from.read_exact(&mut length).ok()?;
    let mut message = length.to_vec();
    message.resize(u32::from_be_bytes(length) as usize, 0);
    from.read_exact(&mut message[4..]).ok()?;
    Some(message)
}
