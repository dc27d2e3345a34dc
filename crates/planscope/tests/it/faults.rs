//! Kills, full disks, lost servers and rivals. Nothing is half written, lost or left behind, and the cause is named.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant, SystemTime};

use planscope_testkit::{OwnServer, Postgres};

use crate::secrets::{PASSWORD, assert_unwritten};
use crate::support::{Outcome, Project};

const BOXES: &str = "CREATE TABLE box (id int PRIMARY KEY, shelf int);
    INSERT INTO box WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500) SELECT i, i % 9 FROM n";
const ENDLESS: &str =
    "SELECT count(*) AS endless FROM box a, box b, box c, box d, box e WHERE a.id + b.id > c.id + d.id + e.id";
/// Ends at once until `whatif` has built its index, and so holds its locks.
const ENDLESS_WITH_INDEX: &str = "SELECT count(*) AS endless FROM box a, box b, box c, box d, box e
    WHERE a.id + b.id > c.id + d.id + e.id AND EXISTS (SELECT FROM pg_class WHERE relname = 'by_shelf')";
const INDEX: &str = "--index 'CREATE INDEX by_shelf ON box (shelf)'";
const REPORT: &str = "whatif.out";
const SQLITE: &str = "--db app.db --workload w.sql";

fn workload(shelf: u64) -> String {
    (0..8).map(|id| format!("SELECT id FROM box WHERE shelf = {shelf} AND id > {id};\n")).collect()
}

fn whatif(db: &str) -> String {
    format!("whatif {db} --workload w.sql {INDEX} --analyze --json -o {REPORT}")
}

fn shop() -> Project {
    let project = Project::new();
    rusqlite::Connection::open(project.path("app.db")).unwrap().execute_batch(BOXES).unwrap();
    project.write("w.sql", workload(0));
    project
}

fn start(project: &Project, line: &str) -> Child {
    fs::create_dir_all(project.path("tmp")).unwrap();
    let mut command = project.command(line);
    command.env("TMPDIR", project.path("tmp")).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn finish(child: Child) -> Outcome {
    child.wait_with_output().unwrap().into()
}

fn names(project: &Project) -> Vec<PathBuf> {
    project.snapshot("").into_iter().map(|(name, _)| name).filter(|name| !name.starts_with("tmp")).collect()
}

fn assert_stored_files_are_whole(project: &Project) {
    for name in names(project).iter().filter(|name| name.extension().is_some_and(|end| end == "json")) {
        let run = planscope::input::open(&project.path(name), None).unwrap();
        assert!(!run.queries.is_empty() && run.queries.iter().all(|query| query.plan.as_ref().unwrap().load().is_ok()));
    }
    if project.path(REPORT).exists() {
        assert_eq!(project.json(REPORT)["summary"]["total"], 8);
    }
}

fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(60), "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn endless_statements(client: &mut postgres::Client) -> i64 {
    let sql = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()
        AND state = 'active' AND query LIKE '%AS endless%' AND query_start < now() - interval '0.5s'";
    client.query_one(sql, &[]).unwrap().get(0)
}

fn locks(client: &mut postgres::Client) -> Vec<String> {
    let sql = "SELECT mode FROM pg_locks JOIN pg_database d ON d.oid = database JOIN pg_stat_activity USING (pid)
        WHERE relation = 'box'::regclass AND d.datname = current_database() AND backend_type = 'client backend'";
    client.query(sql, &[]).unwrap().iter().map(|row| row.get(0)).collect()
}

fn indexes(client: &mut postgres::Client) -> usize {
    client.query("SELECT FROM pg_indexes WHERE tablename = 'box'", &[]).unwrap().len()
}

#[test]
fn a_kill_at_any_moment_leaves_whole_files_and_nothing_else() {
    const KILLS: u64 = 8;
    let mut random = fastrand::Rng::with_seed(1);
    let project = Project::new();
    project.write("seed.sql", BOXES);
    for database in project.databases().iter().filter(|database| database.platform != "postgresql") {
        database.execute(BOXES);
        let (db, platform) = (&database.location, database.platform);
        let data = fs::read(db).unwrap();
        for line in [
            format!("run --db {db} --workload w.sql -o run.json"),
            format!("accept --setup seed.sql --platform {platform} --workload w.sql"),
            whatif(db),
        ] {
            let complete = |shelf| {
                project.write("w.sql", workload(shelf));
                let (began, outcome) = (Instant::now(), finish(start(&project, &line)));
                assert_eq!(outcome.status, 0, "{line}: {}", outcome.stderr);
                began.elapsed()
            };
            let (length, expected, mut cut_short) = (complete(0), names(&project), 0);
            for shelf in 1..=KILLS {
                project.write("w.sql", workload(shelf));
                let mut child = start(&project, &line);
                // Spread over the whole run, and closer together towards the end, where files are written.
                std::thread::sleep(length.mul_f64(((shelf as f64 - random.f64()) / KILLS as f64).sqrt()));
                cut_short += u32::from(!child.kill().and(child.wait()).unwrap().success());
                assert_stored_files_are_whole(&project);
                // Between its two system calls, a replacement is a whole file under a name that the next write takes.
                let left = names(&project).into_iter().filter(|name| !name.to_string_lossy().contains(".planscope-"));
                assert_eq!(left.collect::<Vec<_>>(), expected, "{line}");
            }
            assert!(cut_short > 0, "{line} always ended before the kill");
            // A folder that was never locked is given a minute.
            for folder in fs::read_dir(project.path("tmp")).unwrap().flatten() {
                File::open(folder.path()).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
            }
            complete(KILLS + 1);
            assert_eq!(names(&project), expected, "{line}");
            assert_eq!(fs::read_dir(project.path("tmp")).unwrap().count(), 0, "{line}");
            assert!(fs::read(db).unwrap() == data);
        }
    }
}

#[test]
fn a_kill_ends_the_statement_and_its_locks_on_postgresql() {
    let Some(mut server) = Postgres::new() else { return };
    server.execute(BOXES);
    let project = Project::new();
    project.write("w.sql", ENDLESS);
    project.write("indexed.sql", ENDLESS_WITH_INDEX);
    let url = &server.url;
    for (line, lock) in [
        (format!("run --db {url} --workload w.sql"), "AccessShareLock"),
        (format!("accept --db {url} --workload w.sql"), "AccessShareLock"),
        (format!("whatif {url} --workload indexed.sql {INDEX} --build --analyze"), "ShareLock"),
    ] {
        let mut child = start(&project, &line);
        wait_until("it runs", || endless_statements(&mut server.client) > 0);
        let held = locks(&mut server.client);
        let rival =
            format!("whatif {url} --query 'SELECT * FROM box' --index 'CREATE INDEX ON box (shelf, id)' --build");
        let rival = finish(start(&project, &rival));
        child.kill().and(child.wait()).unwrap();
        assert!(held.iter().any(|mode| mode == lock), "{line}: {held:?}");
        if lock == "ShareLock" {
            assert_eq!(rival.says("lock").status, 2);
        } else {
            assert_eq!(rival.status, 0, "{}", rival.stderr);
        }
        wait_until("the server ends it", || {
            endless_statements(&mut server.client) == 0 && locks(&mut server.client).is_empty()
        });
        assert_eq!((indexes(&mut server.client), names(&project).len()), (1, 2), "{line}");
    }
}

#[test]
fn a_server_that_stops_mid_query_is_named_and_no_stored_file_changes() {
    let Some(mut server) = OwnServer::new() else { return };
    let project = Project::new();
    let mut client = server.start("");
    client.batch_execute(BOXES).unwrap();
    let url = server.url().replacen('@', &format!(":{PASSWORD}@"), 1);
    let (source, whatif) = (format!("--db {url} --workload w.sql"), format!("{} --build", whatif(&url)));
    project.write("w.sql", workload(0));
    project.run(0, &format!("accept {source}"));
    project.run(0, &whatif);
    let stored = || (project.snapshot("baselines"), project.read(REPORT));
    let before = stored();
    project.write("w.sql", workload(1) + ENDLESS);
    project.write("indexed.sql", ENDLESS_WITH_INDEX);
    let children = [
        format!("run {source} -o run.json"),
        format!("accept {source}"),
        format!("check {source}"),
        whatif.replace("w.sql", "indexed.sql"),
    ];
    let children = children.map(|line| start(&project, &line));
    wait_until("all four run", || endless_statements(&mut client) == 4);
    server.run("pg_ctl", "stop --pgdata . --mode immediate");
    for outcome in children.map(finish) {
        assert_eq!(outcome.says("the connection to the database was lost").status, 2);
        assert!(!(outcome.stdout + &outcome.stderr).contains(PASSWORD));
    }
    let run = project.json("run.json");
    assert!(run["stopped"].is_string() && run["queries"][0]["executions"][0]["time_ms"].is_number());
    assert_eq!(stored(), before);
    assert_unwritten(&project);
    assert_eq!(indexes(&mut server.start("")), 1);
}

#[test]
fn a_full_disk_is_named_and_costs_no_stored_file() {
    let project = shop();
    let lines =
        [format!("run {SQLITE} -o run.json"), format!("accept {SQLITE}"), format!("run {SQLITE}"), whatif("app.db")];
    lines.iter().for_each(|line| drop(project.run(0, line)));
    project.write("w.sql", workload(1));
    let (before, runs) = (project.snapshot(""), || fs::read_dir(project.path("benchmark_runs")).unwrap().count());
    for line in &lines {
        project.run_after("ulimit -f 1", 2, line).says("cannot be written: File too large");
        assert_eq!((project.snapshot(""), runs()), (before.clone(), 2), "{line}");
    }
    project.run(2, &format!("run {SQLITE} -o /dev/full")).says("No space left").says("8 queries");
    project.run(2, "show-plan run.json -o /dev/full").says("No space left");
    project.run_after("exec >/dev/full", 2, "compare run.json run.json").says("No space left");
    project.run_after("exec >/dev/full", 2, &format!("run {SQLITE} -o kept.json")).says("No space left");
    assert!(project.path("kept.json").exists());
    assert_stored_files_are_whole(&project);
}

#[test]
fn a_clone_or_a_scratch_database_that_fills_the_disk_is_named_and_removed() {
    // Too large for SQLite's cache, and too varied for DuckDB to compress.
    let seed = format!("{BOXES}; CREATE TABLE ballast AS SELECT random() AS a, random() AS b FROM box a, box b;");
    let project = Project::new();
    project.write("seed.sql", &seed);
    project.write("w.sql", workload(0));
    fs::create_dir(project.path("tmp")).unwrap();
    for database in project.databases().iter().filter(|database| database.platform != "postgresql") {
        database.execute(&seed);
        let before = project.snapshot("");
        let accept = format!("accept --setup seed.sql --platform {} --workload w.sql", database.platform);
        // SQLite says "full" only of ENOSPC, which a limit on a file's size does not give.
        let cause = if database.platform == "sqlite" { "could not be written" } else { "File too large" };
        for line in [whatif(&database.location), accept] {
            project.run_after("export TMPDIR=$PWD/tmp; ulimit -f 1000", 2, &line).says(cause);
            assert!(
                project.snapshot("") == before && fs::read_dir(project.path("tmp")).unwrap().count() == 0,
                "{line}"
            );
        }
    }
}

#[test]
fn an_output_that_cannot_be_written_is_found_before_any_query_runs() {
    let project = shop();
    project.write("w.sql", ENDLESS);
    project.write("benchmark_runs", "a file, where a folder is needed");
    for line in [
        format!("run {SQLITE}"),
        format!("run {SQLITE} -o /proc/run.json"),
        format!("check {SQLITE} --report junit=benchmark_runs/plans.xml"),
        format!("accept {SQLITE} --baseline benchmark_runs/baselines"),
        format!("sweep {SQLITE} -o benchmark_runs/sweep.csv"),
        format!("whatif app.db --workload w.sql {INDEX} --analyze -o /proc/whatif.md"),
        "collect --log /dev/zero -o benchmark_runs/queries".to_owned(),
    ] {
        project.run_after("ulimit -t 10", 2, &line).says("cannot be written");
    }
}

#[test]
fn rivals_in_one_folder_all_succeed() {
    for platform in ["sqlite", "duckdb"] {
        let project = Project::new();
        let Some(database) = project.databases().into_iter().find(|it| it.platform == platform) else { continue };
        database.execute(BOXES);
        let source = format!("--db {} --workload w.sql", database.location);
        project.write("w.sql", workload(0).repeat(3));
        project.run(0, &format!("accept {source}"));
        project.write("w.sql", workload(1));
        let lines = [
            format!("run {source}"),
            format!("run {source} -o run.json"),
            format!("accept {source}"),
            whatif(&database.location),
        ];
        let rivals: Vec<_> = lines.iter().cycle().take(12).map(|line| start(&project, line)).collect();
        for outcome in rivals.into_iter().map(finish) {
            assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        }
        assert_stored_files_are_whole(&project);
        // The database, the workload, run.json and the report; three runs and their `latest`; the baselines.
        assert_eq!(names(&project).len(), 4 + 4 + 8);
        assert_eq!(fs::read_dir(project.path("tmp")).unwrap().count(), 0);
        project.run(0, &format!("check {source}"));
    }
}

#[test]
fn closed_pipes_cost_no_run() {
    let project = shop();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let (run, accept) = (format!("run {SQLITE} -o run.json"), format!("accept {SQLITE}"));
    for line in [&run, &accept, &format!("{} --report text=-", whatif("app.db")), "show-plan run.json", "--help"] {
        let mut command = project.command(line);
        let status = command.stdout(writer.try_clone().unwrap()).stderr(writer.try_clone().unwrap()).status();
        assert_eq!(status.unwrap().code(), Some(0), "{line}");
    }
    // The database, the workload, run.json and the report; the baselines.
    assert_eq!(names(&project).len(), 4 + 8);
    assert_stored_files_are_whole(&project);
}
