use std::fs;

use planscope::Workload;
use planscope_testkit::OwnServer;

use crate::support::{Outcome, Project};

const LOGGING: &str = "shared_preload_libraries = 'pg_stat_statements'
logging_collector = on
log_destination = 'stderr,csvlog,jsonlog'
log_filename = 'app.log'
log_line_prefix = '%m [%p] %u@%d '
";

/// A server on which an application has run, with `settings` for what it logs.
fn after_traffic(settings: &str) -> Option<(OwnServer, postgres::Client)> {
    let mut server = OwnServer::new()?;
    let mut client = server.start(&format!("{LOGGING}{settings}"));
    for sql in [
        "CREATE EXTENSION pg_stat_statements",
        "CREATE TABLE orders(id int PRIMARY KEY, note text, at date); CREATE TABLE users(name text, password text)",
        "CREATE ROLE app LOGIN PASSWORD 'hunter2'",
        "UPDATE users SET password = 'hunter2' WHERE name = 'me'",
        "BEGIN; DELETE FROM orders WHERE id IN (1, 2); COMMIT",
        "delete from orders where id in (3, 4, 5)",
        "-- name: Recent :many\nSELECT extract(year FROM at) FROM orders WHERE at > date '2024-01-01' - interval '1 day'",
        "CREATE TABLE gone(id int); SELECT * FROM gone; DROP TABLE gone",
    ] {
        client.batch_execute(sql).unwrap();
    }
    client.execute("INSERT INTO users VALUES ($1, $2)", &[&"me", &"hunter2"]).unwrap();
    for id in 7..10 {
        let lookup = "SELECT *\n\tFROM orders WHERE id = $1 AND note <> $2 OR note = $3";
        client.query(lookup, &[&id, &"it's, $3 = \"x\"", &None::<&str>]).unwrap();
    }
    Some((server, client))
}

/// Each query's id without its hash, its calls and its values.
fn summary(project: &Project, folder: &str) -> Vec<String> {
    assert!(project.snapshot(folder).iter().all(|(_, bytes)| !String::from_utf8_lossy(bytes).contains("hunter2")));
    let entries = Workload::load(&project.path(folder), "postgresql").unwrap().entries;
    let line = |entry: &planscope::workload::Entry| {
        let start = format!("{} {}", entry.id.rsplit_once('_').unwrap().0, entry.calls.unwrap());
        entry.statement.params.iter().fold(start, |line, param| format!("{line} {param}"))
    };
    let mut lines: Vec<_> = entries.iter().map(line).collect();
    lines.sort();
    lines
}

#[test]
fn pg_stat_statements_becomes_a_workload_that_the_gate_takes() {
    let Some((server, mut client)) = after_traffic("") else { return };
    let (project, url) = (Project::new(), server.url());
    project.run(0, &format!("collect --db {url}")).says("left out select_gone").says("5 new");
    let summary = summary(&project, "queries");
    assert_eq!(summary, ["delete_orders 2", "insert_users 1", "select_orders 1", "select_orders 3", "update_users 1"]);
    project.run(0, &format!("accept --db {url} --workload queries --baseline baselines"));

    let [(edited, _), (renamed, _), ..] = &project.snapshot("queries")[..] else { panic!("no files") };
    let edited = format!("queries/{}", edited.display());
    let mine = format!("{}-- mine\n", project.read(&edited));
    project.write(&edited, &mine);
    fs::rename(project.path("queries").join(renamed), project.path("queries/sign_up.sql")).unwrap();
    client.batch_execute("INSERT INTO users VALUES ('a', 'b'); DELETE FROM orders WHERE id IN (1, 2)").unwrap();
    project.run(0, &format!("collect --db {url}")).says(&format!("{edited} has edits")).says("0 new");
    assert_eq!(project.read(&edited), mine);
    assert!(project.read("queries/sign_up.sql").contains("-- calls: 2\n"));

    project.run(2, &format!("collect --db {}", url.replace("postgres@", "app@"))).says("pg_read_all_stats");
    project
        .run(
            2,
            &format!("collect --db {}", url.replace("/postgres", "/template1").replace("/template1@", "/postgres@")),
        )
        .says("CREATE EXTENSION");
}

#[test]
fn each_kind_of_log_gives_the_same_workload_with_its_values() {
    for settings in ["log_statement = all", "log_min_duration_statement = 0\nlog_error_verbosity = verbose"] {
        let Some((server, _)) = after_traffic(settings) else { return };
        server.run("pg_ctl", "stop --pgdata .");
        let (project, logs) = (Project::new(), server.folder().join("log"));
        for kind in ["log", "csv", "json"] {
            project.run(0, &format!("collect --log {}/app.{kind} --database postgres -o {kind}", logs.display()));
            assert_eq!(project.snapshot(kind), project.snapshot("log"));
        }
        let lookup = r#"select_orders 3 7 'it''s, $3 = "x"' NULL"#;
        let expected = ["Recent 1", "delete_orders 2", "insert_users 1", "select_gone 1", lookup, "update_users 1"];
        assert_eq!(summary(&project, "log"), expected);

        let text = fs::read_to_string(logs.join("app.log")).unwrap();
        project.write("saved.txt", format!("\u{feff}{}", text.replace('\n', "\r\n")));
        project.run(0, "collect --log saved.txt --limit 1 --no-values");
        assert_eq!(summary(&project, "queries"), ["select_orders 3"]);
        project.run(2, "collect --log saved.txt --database other").says("no statement for the database `other`");
    }
}

#[test]
fn the_environment_names_the_server_and_its_password_as_for_psql() {
    let Some(mut server) = OwnServer::new() else { return };
    server.write("pg_hba.conf", "host all postgres 127.0.0.1/32 trust\nlocal all app scram-sha-256");
    server.start("").batch_execute("CREATE ROLE app LOGIN PASSWORD 'hunter2'").unwrap();
    server.write(".pgpass", "*:*:postgres:app:hunter2");
    server.write(".pg_service.conf", "[shop]\nuser=app\ndbname=postgres");
    let explain = |password| {
        let mut command = Project::new().command("explain postgresql:// 'SELECT 1'");
        command.current_dir(server.folder()).env_clear().env("HOME", server.folder()).env("PGHOST", server.folder());
        command.envs([("PGPORT", &*server.port.to_string()), ("PGSERVICE", "shop"), ("PGPASSWORD", password)]);
        Outcome::from(command.output().unwrap())
    };
    explain("").says("Result");
    assert!(!explain("hunter3").says("password authentication failed").stderr.contains("hunter"));
}

#[test]
fn a_url_in_the_wrong_place_is_quoted_without_its_password() {
    for line in ["URL", "run URL", "compare URL URL", "collect --log URL", "collect --limit=URL"] {
        let outcome = Project::new().run(2, &line.replace("URL", "postgresql://me:hunter2@127.0.0.1:1/shop"));
        assert!(!outcome.says("me:***@").stderr.contains("hunter2"), "{line}");
    }
}
