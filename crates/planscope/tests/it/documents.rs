//! The commands that the README and the GitHub Action hold.

#![cfg(unix)]

use std::path::Path;
use std::process::Command;

use crate::support::{Outcome, Project, repository};

fn shell(project: &Project, script: &str) -> Command {
    let folder = Path::new(env!("CARGO_BIN_EXE_planscope")).parent().unwrap();
    let mut shell = Command::new("bash");
    shell.args(["-c", script]).current_dir(project.path(""));
    shell.env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()));
    shell.env("NO_COLOR", "1").env("COLUMNS", "100").env_remove("PLANSCOPE_DB");
    shell
}

#[test]
fn the_readme_tour_prints_what_it_shows() {
    let readme = std::fs::read_to_string(repository().join("README.md")).unwrap();
    let blocks = readme.split("```console\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let shown = blocks.collect::<String>().replace("$ cd examples/library\n", "");
    let commands: Vec<_> = shown.lines().filter_map(|line| line.strip_prefix("$ ")).collect();
    assert!(commands.len() > 3);

    let project = Project::copy_of("examples/library");
    let run = |command: &&str| {
        let outcome = Outcome::from(shell(&project, command).output().unwrap());
        assert!(outcome.status < 2, "{command}: {}", outcome.stderr);
        format!("$ {command}\n{}", outcome.stdout)
    };
    let printed: String = commands.iter().map(run).collect();
    assert!(printed == shown, "the tour now prints\n{printed}");
}

#[test]
fn the_action_fails_its_job_and_leaves_its_reports() {
    let action = std::fs::read_to_string(repository().join("action.yml")).unwrap();
    let script = action.rsplit_once("run: |\n").unwrap().1;
    let project = Project::copy_of("examples/library");
    std::fs::create_dir_all(project.path("planscope/bin")).unwrap();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_planscope"), project.path("planscope/bin/planscope")).unwrap();
    let run = || {
        let variables = [
            ("RUNNER_TEMP", "."),
            ("CONFIG", "planscope.toml"),
            ("DB", ""),
            ("REPORTS", "out"),
            ("GITHUB_STEP_SUMMARY", "summary.md"),
        ];
        Outcome::from(shell(&project, &format!("set -eo pipefail\n{script}")).envs(variables).output().unwrap())
    };
    assert_eq!(run().status, 0);
    project.write("migrations/003.sql", project.read("proposed/003_tidy_indexes.sql"));
    assert_eq!(run().says("::error file=queries/members.sql").status, 1);
    assert!(project.read("summary.md").contains("was dropped") && project.read("out/plans.sarif").contains("my_loans"));
}
