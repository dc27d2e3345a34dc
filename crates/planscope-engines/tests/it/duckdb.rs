//! DuckDB sessions, on the real library.

use std::assert_matches;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;
use std::{fs, thread};

use planscope_core::run::RelationKind;
use planscope_core::{Op, Statement};
use planscope_engines::{Effect, Error, Options, Permission, Platform, Readiness, Session, Target};
use tempfile::TempDir;

use crate::{read, statement};

const ENDLESS: &str = "SELECT count(*) FROM range(1000000000000) r(i) WHERE i % 7 = 9 OR hash(i) = 1";

struct Shop {
    folder: TempDir,
    options: Options,
}

impl Shop {
    fn new() -> Option<Self> {
        let options = Options { driver: Some(planscope_testkit::duckdb()?), ..Options::default() };
        let shop = Self { folder: TempDir::new().unwrap(), options };
        let script = shop.fill(
            "CREATE TABLE orders (id INT PRIMARY KEY, customer INT, placed DATE, note TEXT);
             INSERT INTO orders SELECT i, i % 100, DATE '2024-01-01' + (i % 300)::INT, 'n' || i FROM range(5000) r(i);
             CREATE INDEX by_customer ON orders (customer);
             CREATE SCHEMA crm;
             CREATE TABLE crm.\"Big Customers\" AS SELECT i::INT AS id FROM range(100) r(i);
             CREATE SEQUENCE numbers;
             CREATE MACRO next_number() AS nextval('numbers');
             CREATE VIEW recent AS SELECT * FROM orders WHERE id > 4000;
             CREATE VIEW stamped AS SELECT id, now() AS seen FROM recent;
             COPY orders TO './orders.parquet';
             COPY orders TO './orders.csv'",
        );
        shop.open(Permission::Own).script(&script).unwrap();
        Some(shop)
    }

    fn fill(&self, sql: &str) -> String {
        sql.replace("'./", &format!("'{}/", self.folder.path().display()))
    }

    fn open_with(&self, options: Options) -> Result<Box<dyn Session>, Error> {
        Target::file(Platform::named("duckdb").unwrap(), &self.folder.path().join("shop.duckdb")).open(&options)
    }

    fn open(&self, permission: Permission) -> Box<dyn Session> {
        self.open_with(Options { permission, ..self.options.clone() }).unwrap()
    }

    fn files(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let paths = fs::read_dir(self.folder.path()).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
    }
}

fn rows(session: &mut dyn Session, sql: &str, params: &[&str]) -> u64 {
    let read = read(session, sql, params);
    session.fetch(&read).unwrap().result.rows
}

fn digest(session: &mut dyn Session, sql: &str) -> Option<String> {
    let read = read(session, sql, &[]);
    session.fetch(&read).unwrap().result.digest
}

#[test]
fn nothing_that_acts_is_a_read_and_no_file_changes() {
    let Some(shop) = Shop::new() else { return };
    let before = shop.files();
    for permission in [Permission::ReadOnly, Permission::Write] {
        let mut session = shop.open(permission);
        for sql in [
            "DELETE FROM orders",
            "TRUNCATE orders",
            "WITH old AS (SELECT 1) UPDATE orders SET note = 'x'",
            "WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone",
            "COPY orders TO './first.csv'; SELECT 1",
            "SELECT 1; COPY orders TO './second.csv'; SELECT 2",
            "SELECT 1) ; COPY orders TO './third.csv'; (SELECT 2",
            "/* a /* b */ c */ COPY (SELECT 1) TO './out.csv'",
            "COPY orders TO './parts' (FORMAT parquet, PARTITION_BY customer)",
            "COPY orders FROM './orders.csv'",
            "EXPORT DATABASE './export'",
            "ATTACH './other.duckdb'",
            "INSTALL './none.duckdb_extension'",
            "SET threads = 1",
            "CREATE TEMP TABLE copied AS FROM orders",
            "EXPLAIN ANALYZE COPY orders TO './explained.csv'",
            "SELECT nextval('numbers')",
            "SELECT next_number() AS id",
            "SELECT * FROM range(nextval('numbers'))",
            "SELECT * FROM query('SELECT next' || 'val(''numbers'') AS id')",
            "SELECT setseed(0.5) AS seeded",
            "FROM force_checkpoint()",
            "FROM enable_logging(storage = 'file', storage_path = './logs')",
            "FROM query('FROM enable_logging(storage = ''file'', storage_path = ''./logs'')')",
            "PIVOT (FROM enable_logging(storage = 'file', storage_path = './logs')) ON 1 + Success::INT",
            "CALL enable_profiling(save_location = './profile.json')",
        ] {
            let statement = Statement::new(shop.fill(sql));
            let effect = session.inspect(&statement).map(|inspection| inspection.effect);
            assert!(!matches!(effect, Ok(Effect::Read(_))), "{sql}");
            _ = session.plan(&statement);
        }
        assert_eq!(rows(&mut *session, "FROM orders", &[]), 5000);
        drop(session);
        assert!(shop.files() == before, "{permission:?}: {:?}", shop.files().keys());
    }
}

#[test]
fn a_write_is_planned_unrun_and_runs_once_when_allowed() {
    let Some(shop) = Shop::new() else { return };
    let delete = statement("DELETE FROM orders WHERE customer = ?", &["7"]);
    let mut reader = shop.open(Permission::ReadOnly);
    let inspection = reader.inspect(&delete).unwrap();
    assert_matches!(inspection.effect, Effect::Write { .. });
    assert_eq!(inspection.relations, ["orders"]);
    let plan = reader.plan(&delete).unwrap();
    assert_eq!(plan.root.op, Op::Modify);
    assert!(plan.nodes().any(|node| node.op == Op::Scan && node.table.as_deref() == Some("orders")));
    assert_matches!(reader.write(&delete), Err(Error::Refused(_)));
    drop(reader);

    let mut writer = shop.open(Permission::Write);
    assert_matches!(writer.script("DROP TABLE orders"), Err(Error::Refused(_)));
    assert!(writer.write(&Statement::new("DELETE FROM orders; SELECT 1")).is_err());
    assert_eq!(writer.write(&delete).unwrap().result.rows, 50);
    assert_eq!(rows(&mut *writer, "FROM orders", &[]), 4950);
}

#[test]
fn every_kind_of_query_is_fetched_and_measured() {
    let Some(shop) = Shop::new() else { return };
    let mut session = shop.open(Permission::ReadOnly);
    for (sql, expected) in [
        ("SELECT count(*) FROM orders", 1),
        ("FROM './orders.parquet' WHERE id < 10", 10),
        ("FROM read_csv('./orders.csv') WHERE note <> ';' AND id < 3 -- the end;", 3),
        ("PIVOT orders ON customer IN (1, 2) USING count(*) GROUP BY placed", 300),
        ("DESCRIBE orders", 4),
        ("SELECT [id], {'a': note}, MAP {id: 1.5}, uuid(), NULL, id::HUGEINT, 'a'::ENUM('a') FROM recent", 999),
    ] {
        let read = read(&mut *session, &shop.fill(sql), &[]);
        assert_eq!(session.fetch(&read).unwrap().result.rows, expected, "{sql}");
        let plan = session.measure(&read).unwrap_or_else(|error| panic!("{sql}: {error}"));
        assert!(plan.root.actual.is_some(), "{sql}");
    }
    match session.plan(&Statement::new("PIVOT orders ON customer % 2 USING count(*)")) {
        Ok(plan) => assert!(plan.nodes().any(|node| node.op == Op::Aggregate)),
        Err(error) => assert!(session.engine_version().starts_with("1.") && error.to_string().contains("IN (…)")),
    }
}

#[test]
fn no_extension_is_installed_or_loaded_unasked() {
    let Some(shop) = Shop::new() else { return };
    let sql = "FROM duckdb_settings() WHERE name LIKE 'auto%known_extensions' AND value = 'false'";
    assert_eq!(rows(&mut *shop.open(Permission::ReadOnly), sql, &[]), 2);
}

#[test]
fn a_query_on_a_url_contacts_nothing() {
    let Some(shop) = Shop::new() else { return };
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let address = listener.local_addr().unwrap();
    // Were an extension fetched, it would be from here too.
    let settings = vec![("autoinstall_extension_repository".into(), format!("http://{address}"))];
    let mut session = shop.open_with(Options { settings, ..shop.options.clone() }).unwrap();
    for sql in ["FROM 'http://HOST/a.parquet'", "FROM read_text('http://HOST/a')", "SELECT '::1'::INET"] {
        assert!(session.inspect(&Statement::new(sql.replace("HOST", &address.to_string()))).is_err(), "{sql}");
    }
    assert!(listener.accept().is_err());
}

#[test]
fn placeholders_are_filled_or_planned_generically() {
    let Some(shop) = Shop::new() else { return };
    let session = &mut *shop.open(Permission::ReadOnly);
    assert_eq!(rows(session, "FROM orders WHERE customer = ? LIMIT ?", &["3", "7"]), 7);
    assert_eq!(rows(session, "FROM orders WHERE id < $2 AND id >-$1", &["-4", "10"]), 5);
    assert_eq!(rows(session, "FROM orders WHERE placed = :day AND id < :id", &["id=301", "day=2024-01-01"]), 2);
    assert_eq!(rows(session, "FROM orders WHERE note = ?", &["x'); DROP TABLE orders; --"]), 0);
    assert_eq!(rows(session, "SELECT 1 WHERE octet_length(?) = 2 AND ? IS NULL", &["x'00ff'", "null"]), 1);

    let unbound = Statement::new("FROM orders WHERE customer = :customer");
    assert_matches!(session.inspect(&unbound).unwrap().effect, Effect::Unbound);
    let plan = session.plan(&unbound).unwrap();
    assert!(plan.generic && plan.nodes().any(|node| node.table.as_deref() == Some("orders")));
}

#[test]
fn a_digest_follows_the_rows_and_is_absent_when_they_cannot_repeat() {
    let Some(shop) = Shop::new() else { return };
    let session = &mut *shop.open(Permission::ReadOnly);
    let ascending = digest(session, "SELECT *, [note] FROM orders ORDER BY id").unwrap();
    assert_eq!(digest(session, "SELECT *, [note] FROM orders ORDER BY id DESC").unwrap(), ascending);
    assert_ne!(digest(session, "SELECT *, [upper(note)] FROM orders").unwrap(), ascending);
    for sql in ["SELECT random()", "SELECT current_date", "FROM stamped", "FROM orders USING SAMPLE 5"] {
        assert_eq!(digest(session, sql), None, "{sql}");
    }
}

#[test]
fn errors_timeouts_and_interrupts_stop_one_statement() {
    let Some(shop) = Shop::new() else { return };
    let timeout = Some(Duration::from_secs(1));
    let mut session = shop.open_with(Options { timeout, ..shop.options.clone() }).unwrap();
    for (sql, cause) in [("SELEC 1", "syntax error"), ("FROM nowhere", "nowhere does not exist")] {
        let message = session.inspect(&Statement::new(sql)).unwrap_err().to_string();
        assert!(message.contains(cause) && !message.contains("EXPLAIN"), "{message}");
    }
    let late = read(&mut *session, "SELECT if(i < 3000000, i, error('too far')) FROM range(4000000) r(i)", &[]);
    let mut patient = shop.open(Permission::ReadOnly);
    let message = patient.fetch(&late).unwrap_err().to_string();
    assert!(message.contains("too far"), "{message}");

    let endless = read(&mut *session, ENDLESS, &[]);
    assert_matches!(session.fetch(&endless), Err(Error::Timeout(_)));
    assert_eq!(rows(&mut *session, "FROM recent", &[]), 999);

    thread::scope(|scope| {
        scope.spawn(|| {
            thread::sleep(Duration::from_millis(100));
            shop.options.interrupt.trigger();
        });
        assert_matches!(patient.measure(&endless), Err(Error::Interrupted));
    });
}

#[test]
fn relations_are_found_through_views_and_described() {
    let Some(shop) = Shop::new() else { return };
    let mut session = shop.open(Permission::ReadOnly);
    let sql = "SELECT count(*) FROM stamped JOIN crm.\"big customers\" USING (id)";
    let keys = session.inspect(&Statement::new(sql)).unwrap().relations;
    assert_eq!(keys, ["crm.Big Customers", "orders", "recent", "stamped"]);
    let described = session.describe(&keys).unwrap();
    assert_eq!(described.iter().map(|relation| relation.key()).collect::<Vec<_>>(), keys);
    let orders = &described[1];
    assert_eq!((orders.rows, orders.indexes[0].definition.as_str()), (Some(5000), "(customer)"));
    assert!(orders.definition.contains("PRIMARY KEY"));
    assert_eq!(described[2].kind, RelationKind::View);
}

#[test]
fn sessions_on_one_file_run_at_once_and_keep_their_own_settings() {
    let Some(shop) = Shop::new() else { return };
    let set = |value: &str| {
        shop.open_with(Options { settings: vec![("threads".into(), value.into())], ..shop.options.clone() })
    };
    assert!(set("many").is_err_and(|error| error.to_string().contains("--set threads")));
    let mut sessions = ["2", "3", "3"].map(|threads| (threads, set(threads).unwrap()));
    thread::scope(|scope| {
        for (_, session) in &mut sessions {
            scope.spawn(|| assert_eq!(rows(&mut **session, "FROM orders", &[]), 5000));
        }
    });
    for (threads, session) in &mut sessions {
        let read = read(&mut **session, "FROM recent", &[]);
        session.measure(&read).unwrap();
        assert_eq!(session.settings().unwrap()["threads"], *threads);
    }
    assert!(shop.open_with(Options { permission: Permission::Write, ..shop.options.clone() }).is_err());
}

#[test]
fn changes_still_in_the_log_are_read_and_left_there() {
    let Some(shop) = Shop::new() else { return };
    let script = "PRAGMA disable_checkpoint_on_shutdown; DELETE FROM orders WHERE id >= 10";
    shop.open(Permission::Own).script(script).unwrap();
    let before = shop.files();
    assert!(before.keys().any(|file| file.ends_with("shop.duckdb.wal")));
    assert_eq!(rows(&mut *shop.open(Permission::ReadOnly), "FROM orders", &[]), 10);
    assert!(shop.files() == before);
}

#[test]
fn a_query_that_spills_does_so_away_from_the_file() {
    let Some(shop) = Shop::new() else { return };
    let sql = shop.fill("FROM duckdb_settings() WHERE name = 'temp_directory' AND NOT starts_with(value, './')");
    assert_eq!(rows(&mut *shop.open(Permission::ReadOnly), &sql, &[]), 1);
}

#[test]
fn a_missing_file_is_not_created() {
    let Some(shop) = Shop::new() else { return };
    fs::remove_file(shop.folder.path().join("shop.duckdb")).unwrap();
    let before = shop.files();
    assert!(shop.open_with(Options { permission: Permission::Write, ..shop.options.clone() }).is_err());
    assert!(shop.files() == before);
}

#[test]
fn readiness_names_the_library_or_the_step() {
    let readiness = |driver| Platform::named("duckdb").unwrap().readiness(&Options { driver, ..Options::default() });
    assert_matches!(readiness(Some("absent.so".into())), Readiness::Needs(step) if step.contains("--driver"));
    let Some(library) = planscope_testkit::duckdb() else { return };
    assert_matches!(readiness(Some(library)), Readiness::Ready(with) if with.starts_with("DuckDB "));
}
