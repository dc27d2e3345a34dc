//! A scratch folder to run the command in, and a database of each engine.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use planscope::Target;
use planscope::engines::{Options, Permission};
use planscope_testkit::Postgres;
use serde_json::Value;
use tempfile::TempDir;

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub struct Project(TempDir);

pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A copy of a folder of the repository.
    pub fn copy_of(folder: &str) -> Self {
        let (project, source) = (Self::new(), repository().join(folder));
        for file in walkdir::WalkDir::new(&source).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
            project.write(file.path().strip_prefix(&source).unwrap(), fs::read(file.path()).unwrap());
        }
        project
    }

    pub fn path(&self, file: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn write(&self, file: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(&file).parent().unwrap()).unwrap();
        fs::write(self.path(file), content).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn json(&self, file: &str) -> Value {
        serde_json::from_str(&self.read(file)).unwrap()
    }

    /// Every file below `folder` with its bytes.
    pub fn snapshot(&self, folder: &str) -> Vec<(PathBuf, Vec<u8>)> {
        let files = walkdir::WalkDir::new(self.path(folder)).sort_by_file_name().into_iter().flatten();
        let files = files.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path());
        files.map(|file| (file.strip_prefix(self.path(folder)).unwrap().to_owned(), fs::read(file).unwrap())).collect()
    }

    /// The command with `line` split as a shell would, ready to start.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_planscope"));
        command.args(shlex::split(line).unwrap()).current_dir(self.0.path());
        command.env("PLANSCOPE_CACHE_DIR", self.path(".cache")).env("NO_COLOR", "1").env("COLUMNS", "200");
        command.env_remove("PLANSCOPE_DB");
        command
    }

    /// Runs the command, which must end with `status`.
    #[track_caller]
    pub fn run(&self, status: i32, line: &str) -> Outcome {
        let outcome = Outcome::from(self.command(line).output().unwrap());
        assert_eq!(outcome.status, status, "planscope {line}\n{}{}", outcome.stdout, outcome.stderr);
        outcome
    }

    /// Runs the command after a shell's `preamble`, such as a `ulimit`. It must end with `status`.
    #[cfg(target_os = "linux")]
    #[track_caller]
    pub fn run_after(&self, preamble: &str, status: i32, line: &str) -> Outcome {
        let (command, mut shell) = (self.command(line), Command::new("sh"));
        shell.args(["-ec", &format!("{preamble}; exec \"$0\" \"$@\"")]).arg(command.get_program());
        shell.args(command.get_args()).current_dir(self.0.path()).env_remove("PLANSCOPE_DB");
        shell.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let outcome = Outcome::from(shell.output().unwrap());
        assert_eq!(outcome.status, status, "planscope {line}\n{:.2000}{:.2000}", outcome.stdout, outcome.stderr);
        outcome
    }

    /// An empty database on each engine that is installed.
    pub fn databases(&self) -> Vec<Database> {
        let file =
            |platform, name| Database { platform, location: self.path(name).display().to_string(), _server: None };
        let duckdb = planscope_testkit::duckdb().map(|_| file("duckdb", "app.duckdb"));
        let postgres = Postgres::new().map(|server| Database {
            platform: "postgresql",
            location: server.url.clone(),
            _server: Some(server),
        });
        [Some(file("sqlite", "app.db")), duckdb, postgres].into_iter().flatten().collect()
    }
}

impl From<std::process::Output> for Outcome {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Outcome {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// Asserts that one of the two streams holds `text`.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no `{text}` in\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }
}

pub struct Database {
    pub platform: &'static str,
    pub location: String,
    _server: Option<Postgres>,
}

impl Database {
    pub fn execute(&self, script: &str) {
        let target = Target::parse(&self.location, Some(self.platform)).unwrap();
        target.open(&Options { permission: Permission::Own, ..Options::default() }).unwrap().script(script).unwrap();
    }
}

/// The item of a JSON list whose `id` is `id`.
#[track_caller]
pub fn by_id<'a>(list: &'a Value, id: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|item| item["id"] == id).unwrap_or_else(|| panic!("no {id} in {list}"))
}
