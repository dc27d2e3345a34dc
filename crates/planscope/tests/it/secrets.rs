//! A password reaches no output and no file, wherever it is put, and nothing that users wrote steers the terminal.

use std::net::TcpListener;

use planscope_testkit::Postgres;

use crate::support::{Outcome, Project};

pub const PASSWORD: &str = "hunter2Zq";

#[track_caller]
fn assert_unsaid(project: &Project, line: &str) -> Outcome {
    let outcome = Outcome::from(project.command(line).env("PGPASSWORD", PASSWORD).output().unwrap());
    let said = format!("{}{}", outcome.stdout, outcome.stderr);
    assert!(!said.contains(PASSWORD), "planscope {line}\n{said}");
    outcome
}

#[track_caller]
pub fn assert_unwritten(project: &Project) {
    for (name, bytes) in project.snapshot("") {
        assert!(!format!("{name:?}{}", String::from_utf8_lossy(&bytes)).contains(PASSWORD), "{}", name.display());
    }
}

#[test]
fn a_password_in_the_wrong_place_is_not_repeated() {
    let project = Project::new();
    project.write("app.db", "");
    project.write("w.sql", "SELECT 1");
    project.run(0, "run --db app.db --workload w.sql -o run.json");
    // A port of our own, which hangs up on whoever calls.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let url = format!("postgresql://me:{PASSWORD}@127.0.0.1:{port}/shop");
    let lines = "@; run @; run --nonsense=@; run --db @ --workload w.sql; run --db app.db --workload @; run --replay @;
        run --benchmark @; run --db app.db --workload w.sql -o @; run --db app.db --workload w.sql --platform @;
        run --db app.db --workload w.sql --phases @; run --db app.db --workload w.sql --queries @;
        run --db app.db --workload w.sql --set @; run --iterations=@; run --timeout @; run --driver @ --benchmark tpch;
        show-plan @; show-plan run.json --query-id @; show-plan run.json -o@; show-plan run.json --format @;
        show-plan run.json --report json=@; compare @ @; compare run.json run.json @; compare run.json run.json --max-work-increase @;
        explain @ --query 'SELECT 1'; explain app.db --query @; explain app.db @; whatif app.db --query 'SELECT 1' --index @;
        whatif app.db --query 'SELECT 1' --drop-index @; advise @ --workload w.sql; init --workload @; init --setup @;
        accept --db app.db --workload w.sql --baseline @; check --db app.db --workload w.sql @; check --config @;
        accept --db @ --workload w.sql; accept --setup @ --workload w.sql; whatif @ --workload w.sql --drop-index i;
        whatif app.db --workload @ --drop-index i; whatif app.db --query @ --drop-index i;
        collect --log @; collect --db @; history @; redact @; sweep --db @ --workload w.sql; completions @; help @";
    let keywords = format!("'host=127.0.0.1 port={port} password={PASSWORD}'");
    for location in [&url, &keywords] {
        for line in lines.split(';').map(|line| line.replace('@', location)) {
            assert_eq!(assert_unsaid(&project, &line).status, 2, "{line}");
        }
    }
    assert_unsaid(&project, &format!("run --db host=127.0.0.1 password={PASSWORD}"));
    assert_unwritten(&project);
    for key in
        ["db", "platform", "workload", "baseline", "setup", "analyze", "rules", "rules.max_work_increase", "other"]
    {
        project.write("planscope.toml", format!("{key} = '{url}'"));
        assert_eq!(assert_unsaid(&project, "check --workload w.sql").status, 2);
    }
}

#[test]
fn a_password_that_works_is_kept_nowhere() {
    let Some(mut server) = Postgres::new() else { return };
    server.execute("CREATE TABLE box AS SELECT generate_series(1, 100) AS id");
    let project = Project::new();
    project.write("w.sql", "SELECT * FROM box WHERE id = 1");
    let in_query = format!("{}?password={PASSWORD}", server.url);
    let in_login = server.url.replacen('@', &format!(":{PASSWORD}@"), 1);
    let set = format!("--set app.password={PASSWORD} --set app.token={PASSWORD} --set application_name={in_login}");
    for db in [&in_login, &in_query] {
        for line in [
            format!("run --db {db} --workload w.sql {set} --json"),
            format!("accept --db {db} --workload w.sql {set}"),
            format!("check --db {db} --workload w.sql {set} --report html=check.html --report sarif=check.sarif"),
            format!("sweep --db {db} --workload w.sql {set} --iterations 1 --report json=sweep.json"),
            format!("whatif {db} --workload w.sql --index 'CREATE INDEX ON box (id)' --build {set} --json"),
            format!("run --db {db} --replay benchmark_runs/latest"),
        ] {
            assert_eq!(assert_unsaid(&project, &line).status, 0, "{line}");
        }
    }
    assert_eq!(assert_unsaid(&project, &format!("init --db {in_login}")).status, 0);
    assert_unwritten(&project);
}

#[cfg(unix)]
#[test]
fn a_password_that_is_refused_is_named_as_the_cause_and_not_repeated() {
    let Some(mut server) = planscope_testkit::OwnServer::new() else { return };
    server.write("pg_hba.conf", "host all postgres 127.0.0.1/32 trust\nhost all me 127.0.0.1/32 scram-sha-256");
    server.start("").batch_execute("CREATE USER me PASSWORD 'another'").unwrap();
    let project = Project::new();
    project.write("w.sql", "SELECT 1");
    // The second takes the password from the environment.
    for login in [&format!("me:{PASSWORD}@"), "me@"] {
        let db = server.url().replacen("postgres@", login, 1);
        for command in ["run --db", "accept --db", "whatif --drop-index i"] {
            let outcome = assert_unsaid(&project, &format!("{command} {db} --workload w.sql"));
            assert_eq!(outcome.says("password authentication failed").status, 2);
        }
    }
    assert_unwritten(&project);
}

#[test]
fn control_characters_in_names_and_errors_do_not_reach_the_terminal() {
    const STEERING: &str = "\u{1b}]0;x\u{7}\u{9b}2J\u{202e}";
    let project = Project::new();
    project.write("app.db", "");
    let name = &STEERING[6..];
    // SQLite quotes a bad path in its error.
    project
        .write(format!("q/=fails{name}.sql"), format!("SELECT json_extract('[]', char(27) || '{}')", &STEERING[1..]));
    project.write(format!("q/=works{name}.sql"), format!("SELECT 1 AS \"{name}\""));
    project.write("error.txt", format!("ERROR:  relation \"{STEERING}\" does not exist"));
    let source = "--db app.db --workload q";
    for line in [
        format!("run {source} -o run.json"),
        format!("accept {source}"),
        format!("check {source}"),
        format!("sweep {source} --iterations 1"),
        format!("run --timeout '{STEERING}'"),
        "show-plan run.json --query-id none".into(),
        "show-plan error.txt".into(),
    ] {
        let outcome = Outcome::from(project.command(&format!("--color always {line}")).output().unwrap());
        let said = outcome.stdout + &outcome.stderr;
        assert!(
            outcome.status > 0 && !said.contains(['\u{7}', '\u{9b}', '\u{202e}']) && !said.contains("\u{1b}]"),
            "{said:?}"
        );
    }
    project.run(0, "compare run.json run.json --format csv").says("\n'=works");
}
