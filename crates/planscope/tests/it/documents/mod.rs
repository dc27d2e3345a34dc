//! What the README, the manual and the GitHub Action tell people to do.

#![cfg(unix)]

mod action;
mod commands;
mod links;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Project, repository};

const EXAMPLE: &str = "examples/library";

fn pages() -> Vec<PathBuf> {
    let files = ["", "docs", EXAMPLE].into_iter().flat_map(|folder| fs::read_dir(repository().join(folder)).unwrap());
    files.map(|file| file.unwrap().path()).filter(|path| path.extension() == Some("md".as_ref())).collect()
}

/// A shell in the project's folder, with the command under test on its path.
fn shell(project: &Project, script: &str) -> Command {
    let folder = Path::new(env!("CARGO_BIN_EXE_planscope")).parent().unwrap();
    let mut shell = Command::new("bash");
    shell.args(["-eo", "pipefail", "-c", script]).current_dir(project.path(""));
    shell.env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()));
    shell.env("PLANSCOPE_CACHE_DIR", project.path(".cache")).env("PLANSCOPE_REDACT_KEY", "the key of the manual");
    shell.env("NO_COLOR", "1").env("COLUMNS", "100").env_remove("PLANSCOPE_DB");
    shell
}
