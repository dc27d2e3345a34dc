//! What holds on every real engine.

use std::assert_matches;
use std::thread;
use std::time::Duration;

use planscope::Statement;
use planscope::engines::{Error, Options, Permission};
use planscope_core::run::{Param, Value};

use super::{Shop, held_back, open, read, rows, server};
use crate::support::{Project, by_id};

macro_rules! on_each_engine {
    ($($test:ident),*) => {$(
        mod $test {
            on_each_engine!(@ $test: mysql, mariadb, clickhouse, sail, #[ignore = "heavy"] trino);
        }
    )*};
    (@ $test:ident: $($(#[$mark:meta])? $platform:ident),*) => {$(
        #[test]
        $(#[$mark])?
        fn $platform() {
            super::Shop::on(stringify!($platform)).map(super::$test);
        }
    )*};
}

on_each_engine!(
    writes_run_only_with_leave,
    values_stay_values,
    a_long_query_is_stopped,
    the_gate_passes_twice_and_catches_a_regression,
    tpch_is_captured_and_repeats
);

fn writes_run_only_with_leave(mut shop: Shop) {
    let insert = shop.statement("INSERT INTO @.orders VALUES (-1, 0, 'new')");
    let mut session = shop.session();
    for write in [
        "INSERT INTO @.orders VALUES (-1, 0, 'new')",
        "/* a query */ delete FROM @.orders WHERE id >= 0",
        "WITH o AS (SELECT * FROM @.orders) INSERT INTO @.orders SELECT * FROM o",
        "SELECT 1; DROP TABLE @.orders",
        "ANALYZE DELETE FROM @.orders",
        "TRUNCATE TABLE @.orders",
    ] {
        held_back(&mut *session, &shop.statement(write));
    }
    assert_matches!(session.write(&insert), Err(Error::Refused(_)));
    assert_eq!(shop.rows("SELECT * FROM @.orders"), 1000);

    let mut writer = open(&shop.url, &Options { permission: Permission::Write, ..Options::default() });
    assert_eq!(rows(&mut *writer, &shop.statement("SELECT * FROM @.orders")), 1000);
    assert_eq!(writer.write(&insert).unwrap().result.rows, 1);
    assert_eq!(shop.rows("SELECT * FROM @.orders"), 1001);
}

fn values_stay_values(shop: Shop) {
    let mut session = shop.session();
    let mut count = |sql: &str, values: Vec<Value>| {
        let params = values.into_iter().map(|value| Param { name: None, value }).collect();
        rows(&mut *session, &Statement { params, ..shop.statement(sql) })
    };
    for text in ["x' OR 'a' = 'a", r"\' OR 1 = 1 -- ", "\\", "a\n?;b"] {
        let query = "SELECT id FROM @.orders WHERE note = ? OR id = 0 AND length(?) = ?";
        let (value, length) = (Value::Text(text.into()), Value::Integer(text.len() as i64));
        assert_eq!(count(query, vec![value.clone(), value, length]), 1, "{text}");
    }
    assert_eq!(count("SELECT id FROM @.orders WHERE id < 1-?", vec![Value::Integer(-2)]), 3);
}

fn a_long_query_is_stopped(shop: Shop) {
    let endless = shop.statement(match shop.platform {
        // It would gather one side of a cross join in memory.
        "sail" => "SELECT max(id * 3) FROM range(1000000000000)",
        "clickhouse" => "SELECT max(number * 3) FROM numbers(1000000000000)",
        _ => "SELECT max(a.id + b.id + c.id + d.id) FROM @.orders a, @.orders b, @.orders c, @.orders d",
    });
    let endless = read(&mut *shop.session(), &endless);
    let mut session = open(&shop.url, &Options { timeout: Some(Duration::from_secs(4)), ..Options::default() });
    let stopped = session.fetch(&endless);
    assert_matches!(stopped, Err(Error::Timeout(_)), "{stopped:?}");
    assert_eq!(rows(&mut *session, &Statement::new("SELECT 1")), 1);

    let options = Options::default();
    let mut session = open(&shop.url, &options);
    thread::spawn(move || {
        thread::sleep(Duration::from_millis(500));
        options.interrupt.trigger();
    });
    let stopped = session.measure(&endless);
    assert_matches!(stopped, Err(Error::Interrupted), "{stopped:?}");
}

fn the_gate_passes_twice_and_catches_a_regression(mut shop: Shop) {
    if matches!(shop.platform, "mysql" | "mariadb") {
        shop.execute("CREATE INDEX by_id ON @.orders (id)");
    }
    let (project, url) = (Project::new(), &shop.url);
    let quick = shop.sql("SELECT o.note FROM @.orders o WHERE o.id = 7");
    let slow = shop.sql("SELECT o.note FROM @.orders o JOIN @.orders p ON p.customer = o.customer WHERE o.id + 0 > 7");
    project.write("queries/one.sql", &quick);
    project.run(0, &format!("accept --db {url} --workload queries"));
    let checked = project.run(0, &format!("check --db {url} --workload queries --json")).json();
    assert_eq!(by_id(&checked["queries"], "one")["verdict"], "unchanged");
    project.write("queries/one.sql", &slow);
    project.run(1, &format!("check --db {url} --workload queries")).says("regressed");

    // Trino's memory connector prints a number for a table.
    project.run(0, &format!("explain {url} '{quick}'")).says(if shop.platform == "trino" {
        "Scan"
    } else {
        "on orders"
    });
    let diff = project.run(0, &format!("diff {url} --before '{slow}' --after '{quick}' --analyze --json")).json();
    assert_eq!((&diff["verdict"], &diff["basis"]), (&"improved".into(), &"measured".into()));
    project.run(2, &format!("explain {url} 'SELECT * FROM missing_table'")).says("missing_table");
}

fn tpch_is_captured_and_repeats(mut shop: Shop) {
    let (project, server) = (Project::new(), server(shop.platform).unwrap());
    let run = format!("run --benchmark tpch --scale 0.001 --db {server} --warmup 0 --iterations 0");
    project.run(0, &format!("{run} -o first.json"));
    project.run(0, &format!("{run} -o second.json")).says("Using");
    let comparison = project.run(0, "compare first.json second.json --json").json();
    let queries = comparison["queries"].as_array().unwrap();
    assert_eq!(queries.len(), 22);
    for query in queries {
        assert_eq!((&query["verdict"], &query["basis"]), (&"unchanged".into(), &"measured".into()), "{query}");
    }
    assert_eq!(shop.rows("SELECT * FROM @.orders"), 1000);
    if shop.platform != "trino" {
        shop.execute(&format!(
            "DROP DATABASE planscope_tpch_0_001 {}",
            if shop.platform == "sail" { "CASCADE" } else { "" }
        ));
    }
}

#[test]
fn a_wrong_password_is_named_and_never_shown() {
    for platform in ["mysql", "mariadb", "clickhouse"] {
        let Some(server) = server(platform) else { continue };
        let host = server.rsplit(['@', '/']).next().unwrap();
        for password in ["hunter2", "hun%2Fter2", "55149/hunter2"] {
            let failed = Project::new().run(2, &format!("explain {platform}://127.0.0.1:{password}@{host} 'SELECT 1'"));
            assert!(failed.stderr.contains("cannot open") && !failed.stderr.contains("ter2"), "{}", failed.stderr);
        }
    }
}

#[test]
fn clickhouse_reports_an_error_that_follows_its_rows_and_drops_a_format() {
    let Some(shop) = Shop::on("clickhouse") else { return };
    let mut session = shop.session();
    let late =
        read(&mut *session, &Statement::new("SELECT number, throwIf(number = 500000, 'late') FROM numbers(600000)"));
    assert!(session.fetch(&late).unwrap_err().to_string().starts_with("late"));
    let own = Statement::new("SELECT id > 1 ? 1 : 0 FROM orders SETTINGS max_threads = 1 FORMAT Pretty");
    assert_eq!(rows(&mut *session, &own), 1000);
}

#[test]
fn clickhouse_is_asked_to_refuse_writes() {
    let Some(shop) = Shop::on("clickhouse") else { return };
    assert_eq!(rows(&mut *shop.session(), &Statement::new("SELECT 1 WHERE getSetting('readonly') = 2")), 1);
}
