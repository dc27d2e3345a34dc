//! `run` on a user's own SQL.

use serde_json::json;

use crate::support::{Project, by_id};

const BOXES: &str = "CREATE TABLE box (id INTEGER PRIMARY KEY, label TEXT);
    INSERT INTO box WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500) SELECT i, 'box ' || i FROM n;";

#[test]
fn a_mixed_workload_is_recorded_whole_and_changes_nothing() {
    let project = Project::new();
    project.write(
        "work/all.sql",
        "-- name: count\nEXPLAIN SELECT count(*) FROM box WHERE label <> 'a;b';
         -- name: named\n-- param: low = 498\nSELECT * FROM box WHERE id > :low;
         -- name: generic\nSELECT * FROM box WHERE id = ?;
         -- name: broken\nSELECT * FROM missing;
         -- name: write\nDELETE FROM box WHERE id < 9;
         -- name: utility\nDROP TABLE box;",
    );
    project.write("work/more/rest.sql", "SELECT * FROM box");
    for database in project.databases() {
        database.execute(BOXES);
        let line = format!("run --db {} --workload work --warmup 1 --iterations 2 -o run.json", database.location);
        project.run(2, &line).says("1 of 7 queries failed");
        let run = project.json("run.json");
        let query = |id| by_id(&run["queries"], id);
        assert_eq!((&run["format_version"], &run["platform"]), (&json!(1), &json!(database.platform)));
        assert_eq!(query("count")["executions"].as_array().unwrap().len(), 3);
        assert!(query("count")["plan"]["work"]["total"].as_u64().unwrap() > 0);
        assert_eq!(query("named")["result"]["rows"], 2);
        assert_eq!(
            (&query("generic")["plan"]["generic"], &query("generic")["plan"]["work"]),
            (&json!(true), &json!(null))
        );
        assert!(query("broken")["error"].as_str().unwrap().contains("missing"));
        assert!(query("write")["plan"].is_object() && query("write")["executions"].is_null());
        assert!(query("utility")["not_executed"].is_string());
        assert_eq!(query("more/rest")["result"]["rows"], 500);
        assert_eq!(run["relations"][0]["name"], "box");
    }
}

#[test]
fn an_allowed_write_runs_once_and_later_statements_see_it() {
    let project = Project::new();
    project.write("w.sql", "CREATE TABLE log (n INTEGER); INSERT INTO log VALUES (1); SELECT * FROM log");
    for database in project.databases() {
        database.execute(BOXES);
        project.run(0, &format!("run --db {} --workload w.sql --allow-writes -o run.json", database.location));
        let run = project.json("run.json");
        assert_eq!(by_id(&run["queries"], "w.2")["executions"].as_array().unwrap().len(), 1);
        assert_eq!(by_id(&run["queries"], "w.3")["result"]["rows"], 1);
    }
}

#[test]
fn options_narrow_the_run_and_its_capture() {
    let project = Project::new();
    rusqlite::Connection::open(project.path("app.db")).unwrap().execute_batch(BOXES).unwrap();
    project
        .write("w.sql", "-- name: q01\nSELECT 1 FROM box;\n-- name: q02\nSELECT 2 FROM box;\n-- name: q03\nSELECT 3");
    let plans = |options: &str| {
        let run = project.run(0, &format!("run --db app.db --workload w.sql --json {options}")).json();
        let state = |query: &serde_json::Value| match (query["plan"].is_object(), query["plan"]["work"].is_object()) {
            (false, _) => "none",
            (true, false) => "estimated",
            (true, true) => "measured",
        };
        run["queries"].as_array().unwrap().iter().map(state).collect::<Vec<_>>()
    };
    assert_eq!(plans("--queries 1,Q2 --plan-config queries:2"), ["none", "measured"]);
    assert_eq!(plans("--queries q03 --no-analyze-plans --capture-plans --normalize-plan-literals"), ["estimated"]);
    assert_eq!(plans("--no-capture-plans"), ["none"; 3]);
    assert_eq!(project.snapshot("benchmark_runs").len(), 4, "three runs and the latest");
    project.run(2, "run --db app.db --workload w.sql --queries q4").says("there is no query `q4`");
}

#[test]
fn an_output_never_replaces_the_database_or_the_workload() {
    let project = Project::new();
    rusqlite::Connection::open(project.path("app.db")).unwrap().execute_batch(BOXES).unwrap();
    project.write("w.sql", "SELECT 1");
    let before = project.snapshot(".");
    for line in [
        "run --db app.db --workload w.sql -o app.db",
        "run --db app.db --workload w.sql -o w.sql",
        "explain app.db 'SELECT 1' -o app.db",
    ] {
        project.run(2, line).says("would replace it");
    }
    assert!(before == project.snapshot("."));
}

#[test]
fn a_file_that_cannot_be_read_as_meant_is_refused_with_its_line() {
    let project = Project::new();
    project.write("app.db", "");
    for (content, message) in [
        (&b"SELECT 1;\nSELECT 'caf\xe9';"[..], "w.sql: line 2: the query is not in UTF-8"),
        (b"SELECT 1;\n\nSELECT 'open;", "w.sql: line 3"),
        (b"-- name: a\nSELECT 1;\n-- name: A\nSELECT 2;", "two queries are named `A`, at w.sql:2 and w.sql:4"),
        (b"-- nothing", "holds no SQL statement"),
    ] {
        project.write("w.sql", content);
        project.run(2, "run --db app.db --workload w.sql").says(message);
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_cancels_the_statement_and_keeps_what_was_measured() {
    let project = Project::new();
    let endless = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n";
    project.write("w.sql", format!("SELECT count(*) FROM box; {endless}"));
    for database in project.databases() {
        database.execute(BOXES);
        let line = format!("run --db {} --workload w.sql -o run.json", database.location);
        project.run(2, &format!("{line} --timeout 200ms")).says("timeout");

        let child = project
            .command(&line)
            .stdout(std::process::Stdio::null())
            .stderr(std::process::Stdio::piped())
            .spawn()
            .unwrap();
        std::thread::sleep(std::time::Duration::from_secs(2));
        std::process::Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap();
        crate::support::Outcome::from(child.wait_with_output().unwrap()).says("stopped early");
        let run = project.json("run.json");
        assert_eq!((&run["stopped"], &run["queries"][0]["result"]["rows"]), (&json!("interrupted"), &json!(1)));
    }
}

#[test]
fn writes_that_were_meant_to_be_rolled_back_are_not_committed() {
    let project = Project::new();
    rusqlite::Connection::open(project.path("app.db")).unwrap().execute_batch(BOXES).unwrap();
    for end in ["ROLLBACK", "/*+ hint */ ROLLBACK"] {
        project.write("w.sql", format!("BEGIN; DELETE FROM box; {end}"));
        let before = project.snapshot(".");
        project.run(2, "run --db app.db --workload w.sql --allow-writes").says("nothing would be rolled back");
        assert!(before == project.snapshot("."));
    }
}

#[test]
fn a_large_run_reads_as_a_small_one_does() {
    let project = Project::new();
    rusqlite::Connection::open(project.path("app.db")).unwrap().execute_batch(BOXES).unwrap();
    project.write("w.sql", (0..1500).map(|n| format!("SELECT 'é' FROM box WHERE id = {n};")).collect::<String>());
    project.run(0, "run --db app.db --workload w.sql --iterations 1 -o large.json");
    assert!(project.read("large.json").len() > 1 << 20);
    project.write("reformatted.json", project.json("large.json").to_string());
    let shown = |file| project.run(0, &format!("show-plan --run {file} --query-id w.1500 --json")).stdout;
    assert_eq!(shown("large.json"), shown("reformatted.json"));
    assert_eq!(project.run(0, "compare large.json reformatted.json --json").json()["summary"]["unchanged"], 1500);
    project.write("cut.json", &project.read("large.json").as_bytes()[..(1 << 20) + 100]);
    project.run(2, "compare large.json cut.json").says("cut.json: the run file is damaged");
}

#[test]
fn a_replay_repeats_the_record_and_says_how_the_database_differs() {
    let project = Project::new();
    for (file, more) in [("a.db", "CREATE INDEX by_label ON box (label)"), ("b.db", "DELETE FROM box WHERE id > 300")] {
        rusqlite::Connection::open(project.path(file)).unwrap().execute_batch(&format!("{BOXES}{more}")).unwrap();
    }
    project.write("w.sql", "-- param: 'box 7'\nSELECT * FROM box WHERE label = ?; DELETE FROM box");
    project.run(0, "run --db a.db --workload w.sql --set automatic_index=off --iterations 2 --warmup 0 -o a.json");
    std::fs::remove_file(project.path("w.sql")).unwrap();
    project.run(2, "run --replay a.json").says("--db");
    project.run(0, "run --replay a.json --db b.db -o b.json").says("by_label").says("from 500 to 300");
    let (first, again) = (project.json("a.json"), project.json("b.json"));
    assert_eq!((&first["procedure"], &first["settings"]), (&again["procedure"], &again["settings"]));
    assert_eq!(first["queries"][0]["statement"], again["queries"][0]["statement"]);
    assert!(again["queries"][1]["not_executed"].is_string());
}

#[test]
fn a_replayed_benchmark_keeps_its_seed_and_runs_no_write_from_the_file() {
    let project = Project::new();
    project.run(0, "run --benchmark tpch --seed 7 --queries 6 --phases combined --iterations 1 -o a.json");
    let statements = |file| {
        let queries = project.json(file)["queries"].as_array().unwrap().clone();
        queries.iter().map(|query| (query["stream"].clone(), query["statement"].clone())).collect::<Vec<_>>()
    };
    project.write("edited.json", project.read("a.json").replace("delete from lineitem", "delete from region --"));
    assert!(statements("edited.json") != statements("a.json"));
    project.run(0, "run --replay edited.json -o b.json");
    assert_eq!(statements("a.json"), statements("b.json"));
    assert_eq!(project.json("b.json")["benchmark"]["seed"], 7);
}
