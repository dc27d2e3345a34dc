//! The script of the GitHub Action.

use super::{EXAMPLE, shell};
use crate::support::{Outcome, Project, repository};

#[test]
fn the_action_fails_its_job_and_leaves_its_reports() {
    let action = std::fs::read_to_string(repository().join("action.yml")).unwrap();
    let script = action.rsplit_once("run: |\n").unwrap().1;
    let project = Project::copy_of(EXAMPLE);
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
        Outcome::from(shell(&project, script).envs(variables).output().unwrap())
    };
    assert_eq!(run().status, 0);
    project.write("migrations/003.sql", project.read("proposed/003_tidy_indexes.sql"));
    assert_eq!(run().says("::error file=queries/members.sql").status, 1);
    assert!(project.read("summary.md").contains("was dropped") && project.read("out/plans.sarif").contains("my_loans"));
}
