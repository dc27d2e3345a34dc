//! `init`, `accept` and `check`, on the example application.

use std::fs;

use crate::support::{Outcome, Project, by_id};

fn library() -> Project {
    Project::copy_of("examples/library")
}

fn migrate_badly(project: &Project) {
    fs::copy(project.path("proposed/003_tidy_indexes.sql"), project.path("migrations/003_tidy_indexes.sql")).unwrap();
}

#[test]
fn the_committed_baselines_are_what_accept_writes_and_check_writes_nothing() {
    let project = library();
    let committed = project.snapshot(".");
    project.run(0, "check");
    assert!(committed == project.snapshot("."));
    fs::remove_dir_all(project.path("baselines")).unwrap();
    project.run(2, "check").says("planscope accept");
    project.run(0, "accept").says("4 recorded");
    assert!(committed == project.snapshot("."), "run `planscope accept` in a fresh examples/library");
}

#[test]
fn every_engine_accepts_the_same_bytes_twice_and_sees_the_bad_migration() {
    let project = library();
    for database in project.databases() {
        for script in ["migrations/001_tables.sql", "migrations/002_indexes.sql", "seed.sql"] {
            database.execute(&project.read(script));
        }
        project.write("planscope.toml", format!("db = '{}'\nworkload = 'queries'", database.location));
        project.run(0, "accept --baseline first");
        database.execute("ANALYZE");
        project.run(0, "accept --baseline second");
        assert!(project.snapshot("first") == project.snapshot("second"), "{}", database.platform);
        project.run(0, "check --baseline first");
        if database.platform != "duckdb" {
            database.execute(&project.read("proposed/003_tidy_indexes.sql"));
            project.run(1, "check --baseline first").says("loans_member was dropped");
        }
    }
}

#[test]
fn accept_takes_only_the_queries_named() {
    let project = library();
    migrate_badly(&project);
    project.run(0, "accept sign_in");
    project.run(1, "check");
    project.run(0, "accept my_loans").says("1 recorded");
    project.run(0, "check my_loans");
}

#[test]
fn new_queries_fail_and_orphans_are_reported() {
    let project = library();
    project.write("baselines/sqlite/notes.json", "{}");
    project.write("queries/desk.sql", "-- name: shelf\nSELECT * FROM books WHERE id = 3");
    let report = project.run(1, "check --json").json();
    assert_eq!(by_id(&report["queries"], "shelf")["violations"][0]["rule"], "baseline");
    assert_eq!(by_id(&report["queries"], "overdue")["verdict"], "removed");
    project.run(0, "accept shelf");
    project.run(0, "check").says("orphan");
    project.run(0, "accept").says("2 removed");
    assert_eq!(project.read("baselines/sqlite/notes.json"), "{}");
}

#[test]
fn a_damaged_baseline_is_never_a_pass() {
    let project = library();
    let file = "baselines/sqlite/sign_in.json";
    let whole = project.read(file);
    let conflict = format!("<<<<<<< ours\n{whole}");
    for damaged in [
        "",
        "{}",
        r#"{"format_version": 1}"#,
        r#"{"format_version": 1, "queries": [{"plan": {}}]}"#,
        &whole[..whole.len() / 2],
        &conflict,
    ] {
        project.write(file, damaged);
        project.run(2, "check").says("sign_in.json: the baseline is damaged");
    }
    project.write(file, whole.replace("\"format_version\": 1", "\"format_version\": 2"));
    project.run(2, "check").says("Upgrade planscope");
    project.write(file, whole.replace('\n', "\r\n"));
    project.run(0, "check");
}

#[test]
fn a_query_that_fails_keeps_its_baseline_and_fails_the_gate() {
    let project = library();
    let before = project.snapshot("baselines");
    project.write("queries/members.sql", project.read("queries/members.sql").replace("id, name", "id, nom"));
    assert_eq!(by_id(&project.run(1, "check --json").json()["queries"], "sign_in")["verdict"], "failed");
    project.run(2, "accept").says("nom");
    assert!(before == project.snapshot("baselines"));
}

#[test]
fn a_query_that_can_no_longer_be_measured_fails_until_it_is_accepted() {
    let project = library();
    project.write("queries/members.sql", project.read("queries/members.sql").replace("id, name", "id, lowr(name)"));
    project.run(1, "check").says("no longer executed").says("lowr");
    project.run(0, "accept sign_in");
    project.run(0, "check");
}

#[test]
fn a_query_that_has_lost_its_plan_fails_until_it_is_accepted() {
    let project = library();
    project.write("queries/upkeep.sql", "DELETE FROM loans");
    project.run(0, "accept");
    project.write("queries/upkeep.sql", "VACUUM");
    project.run(1, "check");
    project.run(0, "accept upkeep").says("1 removed");
    project.run(0, "check");
}

#[test]
fn the_environment_outranks_the_file_but_no_option() {
    let project = library();
    let with = |db: &str, line: &str| Outcome::from(project.command(line).env("PLANSCOPE_DB", db).output().unwrap());
    assert_eq!(with("other.db", "check").says("cannot open other.db").status, 2);
    assert_eq!(with("", "check").status, 0);
    assert_eq!(with("other.db", "check --setup migrations --setup seed.sql").status, 0);
    fs::remove_file(project.path("planscope.toml")).unwrap();
    with("other.db", "init --setup migrations --setup seed.sql");
    project.run(0, "check");
}

#[test]
fn a_misspelt_function_passes_no_gate() {
    let project = Project::new();
    project.write("app.db", "");
    project.write("setup.sql", "CREATE TABLE t (a); INSERT INTO t VALUES ('x')");
    project.run(0, "run --db app.db --workload setup.sql --allow-writes");
    let source = "--db app.db --workload w.sql";
    // The last two are not executed even when they are spelt rightly.
    for sql in ["SELECT lower(a) FROM t", "SELECT lower(a) FROM t WHERE a = ?", "UPDATE t SET a = lower(a)"] {
        let misspelt = sql.replace("lower", "lowr");
        project.write("w.sql", sql);
        project.run(0, &format!("run {source} -o before.json"));
        project.run(0, &format!("accept {source}"));
        project.write("w.sql", &misspelt);
        project.run(0, &format!("run {source} -o after.json")).says("lowr()");
        project.run(1, &format!("check {source}")).says("lowr()");
        project.run(1, "compare before.json after.json").says("lowr()");
        project
            .run(1, &format!("diff app.db --before '{sql}' --after '{misspelt}' --fail-on-regression"))
            .says("lowr()");
        project.run(0, "compare after.json after.json");
    }
    project.write("w.sql", "UPDATE t SET a = a");
    project.run(0, &format!("run {source} --allow-writes -o before.json"));
    project.run(0, &format!("run {source} -o after.json"));
    project.run(0, "compare before.json after.json");
}

#[test]
fn each_rule_can_fail_a_query_and_be_overridden_for_one() {
    let project = library();
    project.write("queries/newest.sql", "SELECT * FROM loans ORDER BY due_day DESC LIMIT 5");
    project.run(0, "accept");
    migrate_badly(&project);
    let broken = |rules: &str| {
        let head = "setup = ['migrations', 'seed.sql']\nworkload = 'queries'\n[rules]\nmax_work_increase = '100000%'";
        project.write("planscope.toml", format!("{head}\n{rules}"));
        let report = Outcome::from(project.command("check --json").output().unwrap());
        let queries = report.json()["queries"].as_array().unwrap().clone();
        let mut ids: Vec<_> =
            queries.iter().filter(|query| query["fails_gate"] == true).map(|query| query["id"].to_string()).collect();
        assert_eq!(report.status, i32::from(!ids.is_empty()));
        ids.sort();
        ids.join(" ").replace('"', "")
    };
    assert_eq!(broken(""), "");
    assert_eq!(broken("[queries.my_loans]\nmax_work_increase = 0.5"), "my_loans");
    assert_eq!(broken("max_work = 20000"), "my_loans");
    assert_eq!(broken("max_pages = 1\n[queries.overdue]\nmax_pages = 9999"), "my_loans newest sign_in");
    assert_eq!(broken("[queries.my_loans]\nrequire_index = 'loans_member'"), "my_loans");
    assert_eq!(broken("fail_on_plan_change = true\n[queries.newest]\nfail_on_plan_change = false"), "my_loans overdue");
    project
        .write("queries/newest.sql", "SELECT count(*) FROM loans; SELECT * FROM loans ORDER BY due_day DESC LIMIT 5");
    project.write("queries/members.sql", "");
    project.write("planscope.toml", "setup = ['migrations', 'seed.sql']\nworkload = 'queries'");
    project.run(0, "accept");
    assert_eq!(broken("max_scan_rows = 19999"), "newest.1");
    assert_eq!(broken("max_scan_rows = 20000"), "");
}

#[test]
fn a_wrong_key_suggests_the_right_one_and_no_password_is_shown() {
    let project = library();
    let config = project.read("planscope.toml");
    for (wrong, message) in [
        (
            config.replace("max_work_increase", "max_work_incrase"),
            "line 6: there is no key `max_work_incrase`. Did you mean `max_work_increase`?",
        ),
        (config.replace("workload", "workloads"), "Did you mean `workload`?"),
        (config.replace("sign_in", "signin"), "Did you mean `sign_in`?"),
        (format!("db = 'app.db'\n{config}"), "never applied to `db`"),
        ("db = postgresql://me:hunter2@localhost/x".to_owned(), "planscope.toml: line 1"),
    ] {
        project.write("planscope.toml", wrong);
        assert!(!project.run(2, "check").says(message).stderr.contains("hunter2"));
    }
}

#[test]
fn init_writes_a_configuration_that_works_and_keeps_passwords_out() {
    let project = library();
    project.run(2, "init").says("already exists");
    fs::remove_file(project.path("planscope.toml")).unwrap();
    project.run(0, "init");
    project.write("migrations/002_indexes.down.sql", "DROP TABLE loans");
    project.write("migrations/10_later.sql", "-- +goose Up\nSELECT * FROM loans;\n-- +goose Down\nDROP TABLE loans;");
    project.run(0, "check");

    let other = Project::new();
    other.run(0, "init --db postgresql://me:hunter2@localhost/shop").says("PLANSCOPE_DB");
    assert!(!other.read("planscope.toml").contains("hunter2"));
}

#[test]
fn several_reports_come_from_one_call_and_point_at_the_query() {
    let project = library();
    migrate_badly(&project);
    let reports = "--report markdown=out/r.md --report junit=out/r.xml --report sarif=out/r.sarif --report github=-";
    project.run(1, &format!("check {reports}")).says("::error file=queries/members.sql,line=7");
    assert!(["out/r.md", "out/r.xml", "out/r.sarif"].iter().all(|file| project.read(file).contains("was dropped")));
}
