//! Database changes played on the real engines, through the command.

use serde::Deserialize;
use serde_json::Value;

use crate::support::{Database, Project};

#[derive(Deserialize)]
struct Suite {
    schema: String,
    indexes: String,
    case: Vec<Case>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    name: String,
    engines: Vec<String>,
    prepare: Option<String>,
    query: String,
    query_after: Option<String>,
    set_after: Vec<String>,
    change: Option<String>,
    expect: String,
    same_plan: bool,
    kind: Option<String>,
    cause: Option<String>,
}

const NUMBERS: &str = "CREATE TABLE n (i BIGINT);
    INSERT INTO n WITH RECURSIVE s(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM s WHERE i < 199)
    SELECT a.i * 200 + b.i + 1 FROM s a, s b ORDER BY 1;";

/// Runs `script`, and leaves the database as its nightly maintenance would.
fn apply(database: &Database, script: &str) {
    database.execute(script);
    database.execute(if database.platform == "postgresql" { "VACUUM ANALYZE" } else { "ANALYZE" });
}

fn record(project: &Project, database: &Database, query: &str, settings: &[String], output: &str) {
    project.write("q.sql", query);
    let settings: String = settings.iter().map(|setting| format!(" --set {setting}")).collect();
    let db = &database.location;
    project.run(0, &format!("run --db {db} --workload q.sql --warmup 0 --iterations 1 --output {output}{settings}"));
}

fn kinds(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item["kind"].as_str().unwrap()).collect()
}

fn play(case: &Case, project: &Project, database: &Database) {
    case.prepare.iter().for_each(|script| apply(database, script));
    record(project, database, &case.query, &[], "before.json");
    case.change.iter().for_each(|script| apply(database, script));
    record(project, database, case.query_after.as_ref().unwrap_or(&case.query), &case.set_after, "after.json");

    let output = project.command("compare before.json after.json --json").output().unwrap();
    let query = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["queries"][0];
    let (verdict, changes, causes) =
        (query["verdict"].as_str().unwrap(), kinds(&query["changes"]), kinds(&query["causes"]));
    let is_possible = |cause: &&str| match *cause {
        "query" => case.query_after.is_some(),
        "settings" => !case.set_after.is_empty(),
        _ => case.change.is_some(),
    };
    let holds = [
        verdict == case.expect || (case.expect == "harmless" && ["changed", "unchanged"].contains(&verdict)),
        output.status.code() == Some((case.expect == "regressed").into()),
        case.kind.as_deref().is_none_or(|kind| changes.contains(&kind)),
        case.cause.as_deref().is_none_or(|cause| causes == [cause] || causes == [cause; 2]),
        causes.iter().all(is_possible),
        !case.same_plan || (verdict == "unchanged" && changes.is_empty() && causes.is_empty()),
    ];
    assert_eq!(holds, [true; 6], "{} on {}: {query:#}", case.name, database.platform);
}

fn play_transit_cases(engine: &str) {
    let suite: Suite = toml::from_str(include_str!("../cases/transit.toml")).unwrap();
    let cases: Vec<_> = suite.case.iter().filter(|case| case.engines.iter().any(|name| name == engine)).collect();
    // Cases share a database until one of them changes it.
    for cases in cases.split_inclusive(|case| case.prepare.is_some() || case.change.is_some()) {
        let project = Project::new();
        let Some(database) = project.databases().into_iter().find(|database| database.platform.starts_with(engine))
        else {
            return;
        };
        apply(&database, &[NUMBERS, &suite.schema, if engine == "duckdb" { "" } else { &suite.indexes }].concat());
        cases.iter().for_each(|case| play(case, &project, &database));
    }
}

#[test]
fn transit_cases_on_sqlite() {
    play_transit_cases("sqlite");
}

#[test]
fn transit_cases_on_postgres() {
    play_transit_cases("postgres");
}

#[test]
fn transit_cases_on_duckdb() {
    play_transit_cases("duckdb");
}

#[test]
fn an_empty_database_proves_nothing() {
    let project = Project::new();
    for database in project.databases() {
        apply(&database, "CREATE TABLE box (id INTEGER, weight INTEGER); CREATE INDEX box_weight ON box (weight)");
        record(&project, &database, "SELECT * FROM box WHERE weight = 5", &[], "before.json");
        apply(&database, "DROP INDEX box_weight");
        record(&project, &database, "SELECT * FROM box WHERE weight = 5", &[], "after.json");
        project.run(0, "compare before.json after.json").says("box is empty").says("prove little");
    }
}

#[test]
fn an_index_chosen_after_analyze_is_put_down_to_statistics() {
    let (project, query) = (Project::new(), "SELECT * FROM job WHERE owner = 7 AND state = 1");
    let database = project.databases().remove(0);
    database.execute(&format!(
        "{NUMBERS} CREATE TABLE job (id INTEGER PRIMARY KEY, owner INT, state INT);
         CREATE INDEX job_owner ON job (owner); CREATE INDEX job_state ON job (state);
         INSERT INTO job SELECT i, i % 1000, i % 2 FROM n WHERE i <= 5000"
    ));
    record(&project, &database, query, &[], "before.json");
    database.execute("ANALYZE");
    record(&project, &database, query, &[], "after.json");
    let compared = &project.run(0, "compare before.json after.json --json").json()["queries"][0];
    assert_eq!((&compared["verdict"], &compared["changes"][0]["after"]), (&"improved".into(), &"job_owner".into()));
    assert_eq!((kinds(&compared["changes"])[0], kinds(&compared["causes"])), ("index_changed", vec!["statistics"]));
}
