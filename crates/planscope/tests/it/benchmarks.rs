//! Generated benchmarks: loading, keeping, and running them again.

use std::collections::BTreeSet;
use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use planscope::Target;
use planscope::benchmark::{Benchmark, Name, Place};
use planscope::engines::{Options, Permission, Platform};
use planscope_testkit::Postgres;
use planscope_tpc::tpch;
use serde_json::Value;

use crate::support::{Database, Outcome, Project};

/// Rows of q01 to q22 at scale 0.01 with the validation parameters, on which the three engines agree.
const ROWS: [u64; 22] = [4, 4, 10, 5, 5, 1, 4, 2, 173, 20, 1, 2, 32, 1, 1, 296, 1, 2, 1, 1, 1, 7];

fn queries(run: &Value) -> &Vec<Value> {
    run["queries"].as_array().unwrap()
}

fn each<'a>(run: &'a Value, pointer: &str) -> Vec<&'a Value> {
    queries(run).iter().map(|query| query.pointer(pointer).unwrap_or_else(|| panic!("{pointer}: {query}"))).collect()
}

fn tpch_runs_in_full(platform: &str) {
    let project = Project::new();
    let Some(database) = project.databases().into_iter().find(|database| database.platform == platform) else { return };
    let run = |name: &str, more: &str| {
        let db = &database.location;
        let outcome =
            project.run(0, &format!("run --benchmark tpch --db {db} --warmup 0 --iterations 1 -o {name} {more}"));
        (outcome, project.json(name))
    };
    let (loaded, first) = run("first.json", "");
    loaded.says("Loaded TPC-H at scale 0.01");
    assert_eq!(each(&first, "/result/rows"), ROWS);

    let file = fs::read(&database.location).ok();
    let (found, phased) = run("phased.json", "--phases combined --queries 3,6 --seed 1");
    found.says("Using TPC-H at scale 0.01");
    assert_eq!(each(&phased, "/plan/root").len(), 2 + 2 * 2 + 4);
    assert_eq!(each(&phased, "/result/rows")[6..], [15, 60, 55, 15]);
    assert!(fs::read(&database.location).ok() == file, "maintenance changed the kept file");

    let (_, second) = run("second.json", "");
    assert_eq!(each(&second, "/result"), each(&first, "/result"));
    assert_eq!(each(&second, "/plan/work"), each(&first, "/plan/work"));
    let comparison = project.run(0, "compare first.json second.json --json").json();
    assert_eq!(each(&comparison, "/verdict"), ["unchanged"; 22]);

    // SQLite prints no literals.
    if platform != "sqlite" {
        let [one, other] = [1, 2].map(|seed| run("seeded.json", &format!("--queries 1 --seed {seed}")).1);
        assert_ne!(each(&one, "/plan/fingerprint"), each(&other, "/plan/fingerprint"));
        assert_eq!(each(&one, "/plan/normalized_fingerprint"), each(&other, "/plan/normalized_fingerprint"));
    }
    if platform != "duckdb" {
        let schema = if platform == "postgresql" { "planscope_tpch_0_01." } else { "" };
        database.execute(&format!("DROP INDEX {schema}lineitem_l_shipdate_idx"));
        run("dropped.json", "");
        let comparison = project.run(1, "compare first.json dropped.json --json").json();
        let regressed = queries(&comparison).iter().filter(|query| query["verdict"] == "regressed");
        let regressed: BTreeSet<_> = regressed.map(|query| query["id"].as_str().unwrap()).collect();
        assert!(regressed.contains("q14") && regressed.contains("q15") && !regressed.contains("q02"), "{regressed:?}");
    }
}

#[test]
fn tpch_runs_in_full_on_sqlite() {
    tpch_runs_in_full("sqlite");
}

#[test]
fn tpch_runs_in_full_on_duckdb() {
    tpch_runs_in_full("duckdb");
}

#[test]
fn tpch_runs_in_full_on_postgresql() {
    tpch_runs_in_full("postgresql");
}

const TINY: &str = "run --benchmark tpch --scale 0.001 --queries 6 --warmup 0 --iterations 1";

#[test]
fn what_planscope_did_not_make_is_refused_and_left_alone() {
    let project = Project::new();
    for database @ Database { platform, location, .. } in &project.databases() {
        let on_server = *platform == "postgresql";
        let (create, table) = if on_server {
            ("CREATE SCHEMA planscope_tpch_0_001;", "planscope_tpch_0_001.orders")
        } else {
            ("", "orders")
        };
        database.execute(&format!("{create} CREATE TABLE {table} AS SELECT 1 AS mine"));
        let before = fs::read(location).ok();
        project.run(2, &format!("{TINY} --db {location}")).says(if on_server {
            "creates itself"
        } else {
            "did not make"
        });
        assert!(fs::read(location).ok() == before);
        database.execute(&format!("SELECT mine FROM {table}"));
    }
    project.run(0, &format!("{TINY} --db other.db"));
    project.run(2, "run --benchmark tpch --db other.db").says("did not make it for TPC-H at scale 0.01");
}

#[test]
fn the_default_database_is_in_the_cache_whatever_the_environment_names() {
    let project = Project::new();
    let outcome = Outcome::from(project.command(TINY).env("PLANSCOPE_DB", "production.db").output().unwrap());
    outcome.says(project.path(".cache/sqlite/tpch_0_001.db").to_str().unwrap());
    assert!(outcome.status == 0 && !project.path("production.db").exists());

    project.write("own.sql", "SELECT * FROM nation");
    project.run(0, "run --benchmark tpch --scale 0.001 --workload own.sql --streams 3 -o own.json");
    assert_eq!(each(&project.json("own.json"), "/result/rows"), [25; 4]);
}

#[test]
#[cfg(unix)]
fn duckdb_is_found_by_a_manifest_or_in_the_conda_prefix() {
    let Some(library) = planscope_testkit::duckdb() else { return };
    let (project, file) = (Project::new(), format!("libduckdb{}", std::env::consts::DLL_SUFFIX));
    project.write("manifests/duckdb.toml", format!("[Driver]\nshared = {library:?}\n"));
    fs::create_dir_all(project.path("conda/lib")).unwrap();
    std::os::unix::fs::symlink(&library, project.path("conda/lib").join(file)).unwrap();
    project.write("one.sql", "SELECT 1");
    for (variable, folder) in [("ADBC_DRIVER_PATH", "manifests"), ("CONDA_PREFIX", "conda")] {
        let mut command = project.command("run --platform duckdb --db :memory: --workload one.sql");
        command.env_remove("PLANSCOPE_DUCKDB_LIBRARY").env(variable, project.path(folder));
        Outcome::from(command.output().unwrap()).says("Saved");
    }
}

#[test]
fn two_runs_at_once_both_succeed() {
    let project = Project::new();
    for Database { location, .. } in &project.databases() {
        let line = format!("{TINY} --db {location} --phases power,maintenance");
        thread::scope(|scope| [(); 2].map(|()| scope.spawn(|| project.run(0, &line))).map(|run| run.join().unwrap()));
    }
}

#[test]
fn a_killed_load_is_not_taken_for_a_finished_one_and_is_cleared_away() {
    let project = Project::new();
    let folder = project.path(".cache/sqlite");
    let mut load = project.command("run --benchmark tpch --scale 0.5").stderr(Stdio::null()).spawn().unwrap();
    while !walkdir::WalkDir::new(&folder).into_iter().flatten().any(|file| file.file_name() == "tpch_0_5.db") {
        assert!(load.try_wait().unwrap().is_none());
        thread::sleep(Duration::from_millis(5));
    }
    load.kill().unwrap();
    load.wait().unwrap();
    assert!(!folder.join("tpch_0_5.db").exists());
    project.run(0, TINY);
    let left: Vec<_> = fs::read_dir(folder).unwrap().map(|file| file.unwrap().file_name()).collect();
    assert_eq!(left, ["tpch_0_001.db"]);
}

#[test]
fn an_interrupted_load_leaves_nothing() {
    let project = Project::new();
    let mut server = Postgres::new();
    let duckdb = planscope_testkit::duckdb().map(|_| "duckdb");
    let files = ["sqlite"].into_iter().chain(duckdb).map(|platform| Place::Cache {
        platform: Platform::named(platform).unwrap(),
        folder: Some(project.path("cache")),
    });
    for place in files.chain(server.iter().map(|server| Place::named(Some(&server.url), None).unwrap())) {
        let connection = Options::default();
        let kept = Benchmark::new(Name::Tpch, 0.001).unwrap().keep(&place, &connection, &mut |progress| {
            if progress.subject == "lineitem" {
                connection.interrupt.trigger();
            }
        });
        assert_eq!(kept.unwrap_err().to_string(), "interrupted");
    }
    assert_eq!(project.snapshot("cache"), []);
    if let Some(server) = &mut server {
        assert!(
            server.client.query("SELECT FROM pg_namespace WHERE nspname LIKE 'planscope%'", &[]).unwrap().is_empty()
        );
    }
}

#[test]
fn a_load_stopped_before_its_vacuum_is_finished_by_the_next_run_with_exact_row_counts() {
    let Some(mut server) = Postgres::new() else { return };
    let (place, benchmark) =
        (Place::named(Some(&server.url), None).unwrap(), Benchmark::new(Name::Tpch, 0.001).unwrap());
    let connection = Options::default();
    let stopped = benchmark.keep(&place, &connection, &mut |progress| {
        if progress.activity == "vacuuming" {
            connection.interrupt.trigger();
        }
    });
    assert!(stopped.is_err());
    benchmark.keep(&place, &Options::default(), &mut |_| {}).unwrap();
    let sql = "SELECT reltuples, relallvisible = relpages FROM pg_class WHERE relname = 'lineitem'";
    let row = server.client.query_one(sql, &[]).unwrap();
    assert_eq!((row.get(0), row.get(1)), (6005_f32, true));
}

#[test]
fn what_cannot_run_is_refused_before_anything_is_loaded() {
    let project = Project::new();
    project.write("own.sql", "SELECT 1");
    for (line, cause) in [
        ("--benchmark tpcds --workload own.sql --phases combined", "no TPC-DS data maintenance"),
        ("--benchmark tpch --scale 0", "Choose one from 0.001"),
        ("--benchmark tpch --scale NaN", "no scale NaN"),
        ("--benchmark tpch --queries 23", "no query `23`"),
        ("--benchmark tpch --plan-config queries:q99", "no query `q99`"),
        ("--benchmark tpch --platform postgresql", "needs a server"),
        ("--benchmark tpch --phases power --streams 2", "only the throughput phase"),
        ("--benchmark tpcds --driver absent.so", "Give them with --workload"),
    ] {
        project.run(2, &format!("run {line}")).says(cause);
    }
    assert!(!project.path(".cache").exists());
}

#[test]
#[ignore = "loads two million rows into each engine"]
fn tpcds_loads_on_every_engine() {
    let project = Project::new();
    project.write("own.sql", "SELECT * FROM date_dim; SELECT * FROM store_sales WHERE ss_customer_sk IS NULL LIMIT 3");
    for Database { location, .. } in &project.databases() {
        project.run(0, &format!("run --benchmark tpcds --db {location} --workload own.sql -o run.json"));
        assert_eq!(each(&project.json("run.json"), "/result/rows"), [73_049, 3]);
    }
}

#[test]
#[ignore = "loads a gigabyte"]
fn tpch_gives_the_specified_answers_at_scale_1() {
    let Some(_) = planscope_testkit::duckdb() else { return };
    let project = Project::new();
    project.run(0, "run --benchmark tpch --scale 1 --db one.duckdb --queries 6");
    let target = Target::file(Platform::named("duckdb").unwrap(), &project.path("one.duckdb"));
    let mut session = target.open(&Options { permission: Permission::Own, ..Options::default() }).unwrap();
    let mut wrong = Vec::new();
    for number in 1..=tpch::QUERY_COUNT {
        let (sql, file) = (tpch::query(number, "duckdb", 1.0, None).unwrap(), project.path("rows.txt"));
        session.script(&format!("COPY ({sql}) TO '{}' (DELIMITER '|', QUOTE '')", file.display())).unwrap();
        let (found, expected) = (project.read("rows.txt"), tpch::answer(number).unwrap().trim());
        assert_eq!(found.lines().count(), expected.lines().count(), "q{number}");
        for (found, expected) in found.lines().zip(expected.lines()).skip(1) {
            for (found, expected) in found.split('|').map(str::trim).zip(expected.split('|').map(str::trim)) {
                let agrees = match (found.parse::<f64>(), expected.parse::<f64>()) {
                    // The answers are rounded to cents, and Q17's is three cents off the exact figure.
                    (Ok(value), Ok(answer)) if expected.contains('.') => {
                        (value - answer).abs() < if number == 17 { 0.04 } else { 0.0051 }
                    }
                    // tpchgen's copy of Q11's answer lacks the last two digits of each key.
                    _ if number == 11 => &found[..found.len().saturating_sub(2)] == expected,
                    _ => found == expected,
                };
                wrong.extend((!agrees).then(|| format!("q{number}: {found} is not {expected}")));
            }
        }
    }
    assert!(wrong.is_empty(), "{} wrong: {wrong:?}", wrong.len());
}
