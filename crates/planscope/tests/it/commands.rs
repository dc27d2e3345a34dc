//! `show-plan`, `compare`, `explain`, `diff` and `platforms`.

use std::io::Write;
use std::process::Stdio;

use crate::support::{Outcome, Project, by_id};

const SEARCH: &str =
    "Index Scan using by_email on users  (cost=0.29..8.30 rows=1 width=4)\n  Index Cond: (email = 'a')\n";
const SCAN: &str = "Seq Scan on users  (cost=0.00..4580.00 rows=1 width=4)\n  Filter: (email = 'a')\n";
const USERS: &str = "CREATE TABLE users (id INTEGER PRIMARY KEY, email TEXT, name TEXT);
    INSERT INTO users WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000) SELECT i, 'u' || i, 'n' FROM n;
    CREATE INDEX by_email ON users (email); ANALYZE;";

#[test]
fn plan_files_pair_whatever_their_names_and_folders_pair_by_path() {
    let project = Project::new();
    for (file, plan) in [("a/x/one.txt", SEARCH), ("b/x/one.plan", SCAN), ("a/gone.txt", SCAN), ("b/new.txt", SCAN)] {
        project.write(file, plan);
    }
    project.write("b/README.md", "notes");
    assert_eq!(project.run(1, "compare a/x/one.txt b/new.txt --json").json()["queries"][0]["verdict"], "regressed");
    let comparison = project.run(1, "compare a b --json").json();
    let verdict = |id| by_id(&comparison["queries"], id)["verdict"].as_str().unwrap().to_owned();
    assert_eq!(["x/one", "gone", "new"].map(verdict), ["regressed", "removed", "added"]);
    assert_eq!(project.run(1, "compare a b --query-id x/one --json").json()["after"]["root"]["table"], "users");
    project.run(2, "compare a b --query-id x/on").says("Did you mean `x/one`?");
}

#[test]
fn thresholds_move_the_gate() {
    let project = Project::new();
    project.write("a.txt", SEARCH);
    project.write("b.txt", SCAN);
    project.run(0, "compare a.txt b.txt --max-work-increase 100000%");
    project.run(2, "compare a.txt b.txt --max-work-increase 50").says("write 50% or 5000%");
    project.run(0, "compare b.txt a.txt");
    project.run(1, "compare b.txt a.txt --plan-threshold 0.999").says("under the 99.9%");
    assert_eq!(
        project.run(0, "compare a.txt a.txt --plan-threshold 0.999 --json").json()["queries"],
        serde_json::json!([])
    );
}

#[test]
fn show_plan_reads_standard_input() {
    let project = Project::new();
    let mut child = project.command("show-plan - --json").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(SEARCH.as_bytes()).unwrap();
    assert_eq!(Outcome::from(child.wait_with_output().unwrap()).json()["root"]["index"], "by_email");
}

#[test]
fn a_closed_pipe_leaves_the_exit_status_to_the_verdict() {
    let project = Project::new();
    project.write("a.txt", SEARCH);
    project.write("b.txt", SCAN);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let outcome = Outcome::from(project.command("compare a.txt b.txt").stdout(writer).output().unwrap());
    assert_eq!((outcome.status, outcome.stderr.as_str()), (1, ""));
}

#[test]
fn explain_and_diff_only_plan_unless_asked() {
    let project = Project::new();
    for database in project.databases() {
        database.execute(USERS);
        let db = &database.location;
        let explain = format!("explain {db} 'SELECT name FROM users u WHERE email = ?;' -p u7 --json");
        assert!(project.run(0, &explain).json()["work"].is_null());
        assert!(project.run(0, &format!("{explain} --analyze")).says("\"users\"").json()["work"].is_object());
        project.run(0, &format!("explain {db} 'DELETE FROM users'"));
        project.run(2, &format!("explain {db} 'DELETE FROM users' --analyze")).says("was not run");
        project.run(2, &format!("explain {db} 'SELECT 1; DELETE FROM users'")).says("several statements");

        let diff = format!(
            "diff {db} --before 'SELECT count(*) FROM users WHERE id = ?' --before-param 7 --analyze --json \
             --after 'SELECT count(*) FROM users a, users b WHERE a.id < ? AND a.id + b.id <> 7' --after-param 100"
        );
        assert_eq!(project.run(0, &diff).json()["verdict"], "regressed", "{}", database.platform);
        project.run(1, &format!("{diff} --fail-on-regression"));
    }
}

#[test]
fn diff_takes_one_query_and_two_databases() {
    let project = Project::new();
    for (file, change) in [("old.db", ""), ("new.db", "DROP INDEX by_email")] {
        rusqlite::Connection::open(project.path(file)).unwrap().execute_batch(&format!("{USERS}{change}")).unwrap();
    }
    let found =
        project.run(0, "diff old.db new.db --query 'SELECT * FROM users WHERE email = :e' -p e=u7 --json").json();
    assert_eq!((&found["verdict"], &found["basis"]), (&"regressed".into(), &"structure".into()));
    assert!(found["causes"][0]["message"].as_str().unwrap().contains("by_email"));
}

#[test]
fn platforms_names_the_step_that_makes_one_ready() {
    let listed = Project::new().run(0, "platforms --json --driver nowhere.so").json();
    let named =
        |name: &str| listed.as_array().unwrap().iter().find(|platform| platform["name"] == name).unwrap().clone();
    assert_eq!((&named("sqlite")["ready"], &named("duckdb")["ready"]), (&true.into(), &false.into()));
}
