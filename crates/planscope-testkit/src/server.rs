//! A PostgreSQL server of a test's own, for tests of logging, authentication and stopping.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use postgres::Client;
use tempfile::TempDir;

use crate::{connect, engine};

/// The user and group `nobody`. PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

/// It is stopped and removed with this value.
pub struct OwnServer {
    pub port: u16,
    folder: TempDir,
    bin: PathBuf,
    as_nobody: bool,
}

impl OwnServer {
    /// Makes the server's folder with the programs of the newest test server, and does not start it yet.
    pub fn new() -> Option<Self> {
        let found = connect(&engine("PLANSCOPE_TEST_POSTGRES")?)
            .query_one("SELECT setting FROM pg_config WHERE name = 'BINDIR'", &[]);
        let bin = found.expect("the server's programs").get::<_, &str>(0).into();
        let folder = tempfile::tempdir().expect("a folder");
        let as_nobody = folder.path().metadata().expect("its owner").uid() == 0;
        if as_nobody {
            chown(folder.path(), Some(NOBODY), Some(NOBODY)).expect("a folder for nobody");
        }
        let server = Self { port: 0, folder, bin, as_nobody };
        server.run("initdb", "--pgdata . --username postgres --auth trust --no-sync --encoding UTF8 --locale C");
        Some(server)
    }

    /// The data folder, which also holds the server's socket.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Writes a file that the server may read and nobody else.
    pub fn write(&self, name: &str, text: &str) {
        let path = self.folder().join(name);
        fs::write(&path, text).expect("a file");
        fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).expect("a private file");
        if self.as_nobody {
            chown(&path, Some(NOBODY), Some(NOBODY)).expect("a file for nobody");
        }
    }

    /// Runs one of the server's programs, or else one on the path, in the data folder.
    pub fn run(&self, program: &str, arguments: &str) {
        let output = self.command(program, arguments).output().expect(program);
        let log = fs::read_to_string(self.folder().join("server.log")).unwrap_or_default();
        assert!(output.status.success(), "{program} {arguments}: {}{log}", String::from_utf8_lossy(&output.stderr));
    }

    /// Starts the server on a free loopback port, with these lines of configuration, and connects to it.
    pub fn start(&mut self, configuration: &str) -> Client {
        self.port = TcpListener::bind("127.0.0.1:0").and_then(|free| free.local_addr()).expect("a port").port();
        let (port, folder) = (self.port, self.folder().display());
        let fixed = format!("port = {port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = '{folder}'");
        self.write("postgresql.conf", &format!("{fixed}\nfsync = off\nshared_buffers = 8MB\n{configuration}"));
        self.run("pg_ctl", "start --wait --pgdata . --log server.log");
        connect(&self.url())
    }

    /// The superuser's URL.
    pub fn url(&self) -> String {
        format!("postgresql://postgres@127.0.0.1:{}/postgres", self.port)
    }

    fn command(&self, program: &str, arguments: &str) -> Command {
        let own = Some(self.bin.join(program)).filter(|own| own.exists());
        let mut command = Command::new(own.unwrap_or(program.into()));
        command.args(arguments.split_whitespace()).current_dir(self.folder());
        if self.as_nobody {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }
}

impl Drop for OwnServer {
    fn drop(&mut self) {
        _ = self.command("pg_ctl", "stop --pgdata . --mode immediate").output();
    }
}
