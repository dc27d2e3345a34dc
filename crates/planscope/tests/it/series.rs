//! `history` and `sweep`.

use serde_json::{Value, json};

use crate::support::{Project, by_id};

/// With statistics that call `by_kind` selective the planner takes it; with the true ones it takes `by_owner`.
const ITEMS: &str = "CREATE TABLE items (id INTEGER PRIMARY KEY, kind INTEGER, owner INTEGER, price INTEGER);
    INSERT INTO items WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4000) SELECT i, i % 2, i % 400, i FROM n;
    CREATE INDEX by_kind ON items (kind); CREATE INDEX by_owner ON items (owner); ANALYZE;";
const MISLEAD: &str = "DELETE FROM sqlite_stat4; UPDATE sqlite_stat1 SET stat = '4000 1' WHERE idx = 'by_kind'";
const WORKLOAD: &str = "-- name: mine\nSELECT sum(price) FROM items WHERE kind = 1 AND owner = 7;
    -- name: one\nSELECT * FROM items WHERE id = 3;
    -- name: pairs\nSELECT count(*) FROM items a JOIN items b ON a.price = b.price WHERE a.id < 50 AND b.id + 0 < 9000";

fn shop() -> (Project, rusqlite::Connection) {
    let project = Project::new();
    project.write("w.sql", WORKLOAD);
    let database = rusqlite::Connection::open(project.path("app.db")).unwrap();
    database.execute_batch(ITEMS).unwrap();
    (project, database)
}

fn plans(track: &Value) -> Vec<u64> {
    track["points"].as_array().unwrap().iter().map(|point| point["plan"].as_u64().unwrap()).collect()
}

#[test]
fn history_tells_a_flap_from_a_change_that_somebody_undid() {
    let flapping = ["", MISLEAD, "ANALYZE"];
    let undone = ["", "DROP INDEX by_owner", "CREATE INDEX by_owner ON items (owner); ANALYZE"];
    for (changes, flaps) in [(flapping, true), (undone, false)] {
        let (project, database) = shop();
        for change in changes {
            database.execute_batch(change).unwrap();
            project.run(0, "run --db app.db --workload w.sql --iterations 1");
        }
        let history = project.run(0, "history --json").json();
        let mine = by_id(&history["queries"], "mine");
        assert_eq!((plans(mine), &mine["flaps"]), (vec![0, 1, 0], &json!(flaps)));
        assert_eq!((&mine["events"][0]["verdict"], &mine["events"][1]["run"]), (&json!("regressed"), &json!(2)));
        assert_eq!(by_id(&history["queries"], "one")["events"], json!([]));
        project.run(0, "history --query-id mine").says("▁█▁").says("ABA");
        for (folder, runs) in [(".", 3), ("benchmark_runs/latest", 1)] {
            assert_eq!(
                project.run(0, &format!("history {folder} --json")).json()["runs"].as_array().unwrap().len(),
                runs
            );
        }
    }
}

#[test]
fn a_sweep_marks_the_value_at_which_the_plan_changes() {
    let (project, _database) = shop();
    let line = "sweep --db app.db --workload w.sql --queries pairs,one --iterations 3 --vary automatic_index=on,off";
    let sweep = project.run(0, &format!("{line} --json")).json();
    let levels = &by_id(&sweep["queries"], "pairs")["levels"];
    assert_eq!((plans(&levels[0]["track"]), &levels[1]["value"]), (vec![0; 3], &json!("off")));
    assert_eq!(
        (&levels[1]["step"]["verdict"], &levels[1]["step"]["causes"][0]["kind"]),
        (&json!("regressed"), &json!("settings"))
    );
    assert!(levels[1]["step"]["time_change"]["low"].is_f64());
    assert_eq!(by_id(&sweep["queries"], "one")["levels"][1]["step"]["verdict"], "unchanged");
    project.run(0, line).says("at automatic_index = off").says("pages did not move");
    assert_eq!(project.run(0, &format!("{line} --format csv")).stdout.lines().count(), 1 + 2 * 2 * 3);
}

#[test]
fn a_statement_runs_between_iterations_and_not_around_them() {
    let project = Project::new();
    project.write("w.sql", "SELECT sum(price) FROM items");
    for database in project.databases() {
        database.execute(ITEMS);
        let grow = "INSERT INTO items SELECT id + (SELECT max(id) FROM items), kind, owner, price FROM items";
        let line =
            format!("sweep --db {} --workload w.sql --iterations 3 --between '{grow}' --json", database.location);
        let events = &project.run(0, &line).json()["queries"][0]["levels"][0]["track"]["events"];
        assert_eq!(
            (&events[0]["run"], &events[1]["verdict"]),
            (&json!(1), &json!("regressed")),
            "{}",
            database.platform
        );
        project.write("all.sql", "SELECT * FROM items");
        let run = project.run(0, &format!("run --db {} --workload all.sql --json", database.location)).json();
        assert_eq!(run["queries"][0]["result"]["rows"], 16_000);
    }
}

#[test]
fn normalized_pages_do_not_depend_on_the_page_size() {
    let (project, database) = shop();
    project.write("w.sql", "SELECT sum(price) FROM items");
    let works = [1024, 8192].map(|size| {
        database.execute_batch(&format!("PRAGMA page_size = {size}; VACUUM")).unwrap();
        let work = &project.run(0, "run --db app.db --workload w.sql --json").json()["queries"][0]["plan"]["work"];
        ["pages", "normalized_pages"].map(|unit| work[unit].as_f64().unwrap())
    });
    assert!(works[0][0] > 5.0 * works[1][0] && (0.75..1.33).contains(&(works[0][1] / works[1][1])), "{works:?}");
}

#[test]
fn what_is_wrong_with_the_statements_between_is_found_before_any_runs() {
    let (project, _database) = shop();
    let before = project.snapshot("");
    for (between, cause) in
        [("DELETE FROM items; ROLLBACK", "nothing would be rolled back"), ("SELECT 'open", "line 1")]
    {
        let outcome = project.run(2, &format!("sweep --db app.db --workload w.sql --between \"{between}\""));
        assert_eq!(outcome.says(cause).stdout, "");
    }
    assert!(before == project.snapshot(""));
}
