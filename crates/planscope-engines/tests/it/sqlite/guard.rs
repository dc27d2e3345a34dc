//! What may run, and what stops it.

use std::assert_matches;
use std::time::Duration;

use planscope_engines::{Error, Permission};
use rusqlite::functions::FunctionFlags;

use super::*;

const ENDLESS: &str = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n";

fn writable() -> Options {
    Options { permission: Permission::Write, ..Options::default() }
}

#[test]
fn only_reads_are_reads_and_looking_changes_nothing() {
    let app = App::new(SHOP);
    let (before, beside) = (app.files(), app.0.path().join("other.db"));
    for options in [Options::default(), writable()] {
        let session = &mut *app.open_with(&options).unwrap();
        for sql in [
            "DELETE FROM orders",
            "/* select */ WITH old AS (SELECT 1) UPDATE orders SET day = 0 RETURNING id",
            "REPLACE INTO customers SELECT * FROM customers",
            "INSERT INTO customers VALUES (9999, 'a', 1)",
        ] {
            assert_matches!(effect(session, sql), Effect::Write { .. }, "{sql}");
            plan(session, sql);
        }
        for sql in [
            &format!("ATTACH '{}' AS other", beside.display()),
            &format!("VACUUM INTO '{}'", beside.display()),
            &format!("VACUUM INTO (SELECT '{}')", beside.display()),
            "VACUUM",
            "ANALYZE",
            "REINDEX",
            "BEGIN EXCLUSIVE",
            "PRAGMA journal_mode = wal",
            "PRAGMA case_sensitive_like = on",
            "EXPLAIN PRAGMA automatic_index = off",
            "CREATE TABLE copy AS SELECT * FROM orders",
            "CREATE TEMP VIEW orders AS SELECT 1",
            "DROP TABLE IF EXISTS missing",
            "DROP INDEX orders_customer",
        ] {
            assert!(
                !matches!(
                    session.inspect(&Statement::new(sql)).map(|it| it.effect),
                    Ok(Effect::Read(_) | Effect::Write { .. })
                ),
                "{sql}"
            );
            assert!(session.plan(&Statement::new(sql)).is_err(), "{sql}");
        }
        assert_eq!(session.settings().unwrap(), app.open().settings().unwrap());
        assert_eq!(rows(session, "SELECT * FROM pragma_table_info('orders')"), 4);
        let optimize = read(session, "SELECT * FROM pragma_optimize(0x10002)");
        assert_matches!(session.fetch(&optimize), Err(Error::Refused(_)));
        let second = session.inspect(&Statement::new("SELECT 1; DELETE FROM orders"));
        assert_matches!(second, Err(Error::Refused(_)));
        assert!(session.script("DELETE FROM orders").is_err());
    }
    assert_matches!(app.open().write(&Statement::new("DELETE FROM orders")), Err(Error::Refused(_)));
    assert!(app.files() == before);
}

#[test]
fn a_select_cannot_write_through_a_function() {
    let app = App::new(
        "CREATE VIRTUAL TABLE docs USING fts4(body); INSERT INTO docs VALUES ('a'); INSERT INTO docs VALUES ('b')",
    );
    let before = app.files();
    let session = &mut *app.open_with(&writable()).unwrap();
    let optimize = read(session, "SELECT optimize(docs) FROM docs LIMIT 1");
    assert!(session.fetch(&optimize).is_err());
    assert!(app.files() == before);
}

#[test]
fn an_allowed_write_runs_once_and_stays_in_its_file() {
    let app = App::new(SHOP);
    let session = &mut *app.open_with(&writable()).unwrap();
    let mut write = |sql: &str| session.write(&Statement::new(sql)).map(|fetched| fetched.result.rows);
    assert_eq!(write("INSERT INTO customers (email) VALUES ('a'), ('b')").unwrap(), 2);
    assert_eq!(write("CREATE INDEX by_day ON orders (day)").unwrap(), 0);
    assert_eq!(write("VACUUM").unwrap(), 0);
    let beside = app.0.path().join("other.db");
    for sql in [&format!("ATTACH '{}' AS o", beside.display()), &format!("VACUUM INTO '{}'", beside.display()), "BEGIN"]
    {
        assert_matches!(write(sql), Err(Error::Refused(_)), "{sql}");
    }
    assert_eq!((rows(&mut *app.open(), "SELECT * FROM customers"), app.files().len()), (502, 1));
}

#[test]
fn placeholders_take_values_or_make_the_plan_generic() {
    let session = &mut *App::new(SHOP).open();
    for (condition, params) in [
        ("customer_id = ? AND day < ?", ["7", "100"]),
        ("day < ?2 AND customer_id = ?1", ["7", "100"]),
        ("day < $2 AND customer_id = $1", ["7", "100"]),
        ("day < :day AND customer_id = @who", ["who=7", "day=99.5"]),
    ] {
        let sql = format!("SELECT * FROM orders WHERE {condition}");
        assert!(matches!(effect(session, &sql), Effect::Unbound) && plan(session, &sql).generic);
        let statement = Statement { sql, params: params.iter().map(|param| param.parse().unwrap()).collect() };
        let Effect::Read(read) = session.inspect(&statement).unwrap().effect else { panic!("{condition}") };
        let expected = rows(session, "SELECT * FROM orders WHERE customer_id = 7 AND day < 100");
        assert_eq!(session.fetch(&read).unwrap().result.rows, expected, "{condition}");
        assert!(expected > 0 && !session.measure(&read).unwrap().generic);
    }
}

#[test]
fn a_bound_value_steers_the_plan_where_there_are_samples() {
    let app = App::new(&format!("{SHOP} UPDATE orders SET customer_id = 0 WHERE id > 50; ANALYZE"));
    let uses_index = |value: &str| {
        let sql = "SELECT * FROM orders o WHERE customer_id = ? AND id > 100".into();
        let plan = app.open().plan(&Statement { sql, params: vec![value.parse().unwrap()] }).unwrap();
        assert_eq!(plan.root.table.as_deref(), Some("orders"));
        plan.raw.contains("orders_customer")
    };
    assert!(uses_index("7") && !uses_index("0"));
}

#[test]
fn settings_are_checked_and_take_effect() {
    let app = App::new(SHOP);
    let set = |key: &str, value: &str| {
        app.open_with(&Options { settings: vec![(key.into(), value.into())], ..Options::default() })
    };
    let join = "SELECT * FROM customers a, customers b WHERE a.email = b.email";
    let session = &mut *set("AUTOMATIC_INDEX", "Off").unwrap();
    assert!(plan(&mut *app.open(), join).raw.contains("AUTOMATIC") && !plan(session, join).raw.contains("AUTOMATIC"));
    assert_eq!(session.settings().unwrap()["automatic_index"], "off");
    assert_eq!(set("case_sensitive_like", "1").unwrap().settings().unwrap()["case_sensitive_like"], "on");
    for (key, value) in
        [("journal_mode", "wal"), ("mmap_size", "1"), ("automatic_index", "of"), ("threads", "1; VACUUM")]
    {
        assert_matches!(set(key, value).map(drop), Err(Error::Refused(_)), "{key}");
    }
}

#[test]
fn a_timeout_ends_the_statement_and_an_interrupt_the_session() {
    let app = App::new(SHOP);
    let session =
        &mut *app.open_with(&Options { timeout: Some(Duration::from_millis(20)), ..Options::default() }).unwrap();
    let endless = read(session, ENDLESS);
    assert_matches!(session.measure(&endless), Err(Error::Timeout(_)));
    assert_eq!(rows(session, "SELECT 1"), 1);

    let options = Options { timeout: None, ..Options::default() };
    let session = &mut *app.open_with(&options).unwrap();
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(20));
        options.interrupt.trigger();
    });
    assert_matches!(session.fetch(&endless), Err(Error::Interrupted));
}

/// A database whose application has a function `slug` and a collation `backwards`.
pub fn with_extensions() -> App {
    let app = App::new(SHOP);
    let connection = app.connect();
    let flags = FunctionFlags::SQLITE_DETERMINISTIC;
    connection.create_scalar_function("slug", 1, flags, |call| Ok(call.get::<String>(0)?.to_uppercase())).unwrap();
    connection.create_collation("backwards", |a, b| b.cmp(a)).unwrap();
    let schema = "CREATE TABLE tags (id INTEGER PRIMARY KEY, name TEXT COLLATE backwards, n INT,
                                     short AS (slug(name)), CHECK (slug(name) <> ''));
                  CREATE INDEX tags_name ON tags (name);
                  CREATE INDEX customers_slug ON customers (slug(email));
                  INSERT INTO tags (name, n) SELECT note, day FROM orders;
                  PRAGMA writable_schema = on;
                  INSERT INTO sqlite_schema VALUES ('table', 'vectors', 'vectors', 0,
                                                    'CREATE VIRTUAL TABLE vectors USING vec0(v float[4])')";
    connection.execute_batch(schema).unwrap();
    app
}

#[test]
fn what_needs_the_application_s_code_is_planned_and_never_run() {
    let app = with_extensions();
    let before = app.files();
    let session = &mut *app.open_with(&writable()).unwrap();
    for (sql, planned) in [
        ("SELECT id FROM tags WHERE name = 'a'", "tags_name"),
        ("SELECT id FROM customers WHERE slug(email) = slug('a')", "customers_slug"),
        ("SELECT id FROM tags WHERE +name > 'a'", "SCAN"),
        ("SELECT note FROM orders ORDER BY note COLLATE backwards DESC", "B-TREE"),
        ("SELECT short FROM tags", "SCAN"),
        ("SELECT id FROM orders WHERE note REGEXP 'a'", "SCAN"),
        ("INSERT INTO tags (name) VALUES ('a')", "QUERY PLAN"),
    ] {
        assert_matches!(effect(session, sql), Effect::PlanOnly { .. }, "{sql}");
        assert!(plan(session, sql).raw.contains(planned), "{sql}");
        assert_matches!(session.write(&Statement::new(sql)), Err(Error::Refused(_)), "{sql}");
    }
    let unbound = effect(session, "SELECT lowr(email) FROM customers WHERE slug(email) = slug(?)");
    assert_matches!(&unbound, Effect::PlanOnly { reason } if reason.contains("lowr() and the function slug()"));
    assert!(session.write(&Statement::new("REINDEX tags_name")).is_err());
    assert_eq!(rows(session, "SELECT name FROM tags ORDER BY name"), 5000);
    // The application computed these keys, so they are real.
    assert_eq!(rows(session, "SELECT id FROM customers WHERE slug(email) = 'USER7'"), 1);
    let missing = session.inspect(&Statement::new("SELECT * FROM vectors")).unwrap_err();
    assert!(missing.to_string().contains("no such module: vec0"));
    assert_eq!(session.describe(&["tags".into(), "customers".into(), "vectors".into()]).unwrap().len(), 3);
    assert!(app.files() == before);
}
