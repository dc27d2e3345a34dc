//! Platforms whose connections are tried on another engine that speaks the same protocol.

use std::assert_matches;
use std::time::Duration;

use planscope::engines::{Effect, Error, Options, Permission};
use planscope::{Statement, Target};
use planscope_testkit::Postgres;

use super::{Shop, held_back, open, read, rows};

#[test]
fn redshift_reaches_postgresql() {
    let Some(mut server) = Postgres::new() else { return };
    server.execute(
        "CREATE TABLE t AS SELECT generate_series(1, 10) AS n;
         CREATE FUNCTION wipe() RETURNS void LANGUAGE sql AS 'DELETE FROM t'",
    );
    let url = server.url.replacen("postgresql", "redshift", 1);
    let mut session = open(&url, &Options { timeout: Some(Duration::from_secs(2)), ..Options::default() });
    let query = read(&mut *session, &Statement::new("SELECT * FROM t WHERE n > 3"));
    assert_eq!(session.fetch(&query).unwrap().result.rows, 7);
    let plan = session.measure(&query).unwrap();
    assert_eq!((plan.platform.as_str(), plan.work()), ("redshift", None));

    held_back(&mut *session, &Statement::new("DELETE FROM t"));
    held_back(&mut *session, &Statement::new("SELECT * INTO u FROM t"));
    let wipe = read(&mut *session, &Statement::new("SELECT wipe()"));
    assert!(session.fetch(&wipe).unwrap_err().to_string().contains("read-only"));
    let sleep = read(&mut *session, &Statement::new("SELECT pg_sleep(600)"));
    assert_matches!(session.fetch(&sleep), Err(Error::Timeout(_)));
    assert_eq!(rows(&mut *session, &Statement::new("SELECT * FROM t")), 10);
}

#[test]
fn motherduck_reaches_a_local_duckdb() {
    let Some(library) = planscope_testkit::duckdb() else { return };
    let options = Options { driver: Some(library), permission: Permission::Own, ..Options::default() };
    let mut session = Target::parse(":memory:", Some("motherduck")).unwrap().open(&options).unwrap();
    session.script("CREATE TABLE t AS FROM range(10) r(n); CREATE SEQUENCE s").unwrap();
    session
        .script("CREATE MACRO seeded() AS setseed(0.5); CREATE MACRO logged() AS TABLE FROM enable_logging()")
        .unwrap();
    for write in ["DELETE FROM t", "SELECT nextval('s')", "FROM checkpoint()", "SELECT seeded()", "FROM logged()"] {
        held_back(&mut *session, &Statement::new(write));
    }
    let query = read(&mut *session, &Statement::new("SELECT * FROM t WHERE n % 2 = 0"));
    assert_eq!(session.fetch(&query).unwrap().result.rows, 5);
    assert!(session.measure(&query).unwrap().work().is_some());

    let named = Target::parse("md:shop?motherduck_token=hunter2", None).unwrap();
    assert_eq!((named.platform.name, &*named.to_string()), ("motherduck", "md:shop?motherduck_token=***"));
}

#[test]
fn doris_reaches_mariadb() {
    let Some(shop) = Shop::on("mariadb") else { return };
    let options = Options { permission: Permission::Write, ..Options::default() };
    let mut session = open(&shop.url.replacen("mariadb", "doris", 1), &options);
    assert_eq!(session.write(&Statement::new("DELETE FROM orders WHERE id < 10")).unwrap().result.rows, 10);
}

#[test]
fn doris_is_sent_no_statement_that_hides_in_a_quote_or_a_comment() {
    let Some(mut shop) = Shop::on("mariadb") else { return };
    let settings = vec![("sql_mode".into(), "NO_BACKSLASH_ESCAPES".into())];
    let mut session = open(&shop.url.replacen("mariadb", "doris", 1), &Options { settings, ..Options::default() });
    for sql in [r"SELECT 'a\'; DELETE FROM orders; -- '", "SELECT 1 /*! + 1 */"] {
        let effect = session.inspect(&Statement::new(sql)).unwrap().effect;
        assert_matches!(effect, Effect::Utility { .. }, "{sql}");
    }
    assert_eq!(shop.rows("SELECT * FROM orders"), 1000);
}
