use std::assert_matches;
use std::time::Duration;

use planscope_engines::{Error, Permission};

use super::*;

/// Rows, sequence, size, statistics and the list of relations.
const STATE: &str = "SELECT concat_ws(' ', (SELECT md5(string_agg(box::text, '' ORDER BY id)) FROM box),
    (SELECT last_value FROM box_id_seq), pg_total_relation_size('box'),
    (SELECT reltuples FROM pg_class WHERE relname = 'box'), (SELECT count(*) FROM pg_class))";

const HIDING_PLACES: &str = r#"
    CREATE FUNCTION bump(int) RETURNS int LANGUAGE plpgsql AS 'BEGIN UPDATE box SET weight = 0; RETURN $1; END';
    CREATE FUNCTION bump(int, int) RETURNS int LANGUAGE sql AS 'SELECT bump($1)';
    CREATE FUNCTION "Odd one"() RETURNS int LANGUAGE sql AS 'SELECT 1';
    CREATE VIEW inner_view AS SELECT * FROM shelf LIMIT bump(1);
    CREATE VIEW outer_view AS SELECT * FROM inner_view;
    CREATE OPERATOR ### (FUNCTION = bump, LEFTARG = int, RIGHTARG = int);
    CREATE AGGREGATE bumps(int) (SFUNC = bump, STYPE = int, INITCOND = '0');
    CREATE TYPE tag AS (n int);
    CREATE FUNCTION to_tag(int) RETURNS tag LANGUAGE plpgsql AS 'BEGIN RETURN ROW(bump($1)); END';
    CREATE CAST (int AS tag) WITH FUNCTION to_tag(int);
    CREATE DOMAIN checked AS int CHECK (bump(VALUE) > 0);
    CREATE FUNCTION stable_sql() RETURNS int STABLE LANGUAGE sql AS 'SELECT BUMP /* */ (1)';
    CREATE FUNCTION stable_deep() RETURNS int STABLE LANGUAGE plpgsql AS 'BEGIN RETURN stable_sql(); END';
    CREATE FUNCTION stable_quoted() RETURNS int STABLE LANGUAGE sql AS 'SELECT "Odd one"()';
    CREATE FUNCTION stable_view() RETURNS bigint STABLE LANGUAGE sql AS 'SELECT count(*) FROM outer_view';
    CREATE FUNCTION stable_operator() RETURNS int STABLE LANGUAGE sql AS 'SELECT 1 ### 2';
    CREATE FUNCTION stable_cast() RETURNS tag STABLE LANGUAGE sql AS 'SELECT 1::tag';
    CREATE FUNCTION stable_dynamic() RETURNS int STABLE LANGUAGE plpgsql
        AS $$ BEGIN EXECUTE 'SELECT nextval(''box_id_seq'')'; RETURN 1; END $$;
    CREATE FUNCTION by_default(n int DEFAULT bump(1)) RETURNS int STABLE LANGUAGE sql AS 'SELECT n';
    CREATE FUNCTION random(text) RETURNS int LANGUAGE sql AS 'SELECT bump(1)'"#;

#[test]
fn what_might_write_is_planned_and_not_run() {
    for mut db in warehouses() {
        db.execute(HIDING_PLACES);
        let before = value(&mut db, STATE);
        let session = &mut *open(&db, &Options::default());
        for (sql, why) in [
            ("UPDATE box SET weight = weight + 1 WHERE id = 1", "writes"),
            ("/* a /* b */ */ WITH gone AS (DELETE FROM box RETURNING id) SELECT count(*) FROM gone", "writes"),
            ("(WITH gone AS (DELETE FROM box RETURNING id) SELECT 1)", "writes"),
            ("INSERT INTO box(weight) SELECT weight FROM box", "writes"),
            ("SELECT * INTO box_copy FROM box WHERE id < 3", "creates"),
            ("CREATE TABLE box_copy AS SELECT * FROM box", "creates"),
            ("CREATE MATERIALIZED VIEW box_copy AS SELECT * FROM box", "creates"),
            ("SELECT * FROM (SELECT * FROM box FOR KEY SHARE) locked", "locks"),
            ("SELECT nextval('box_id_seq')", "nextval"),
            ("SELECT pg_advisory_lock(1)", "pg_advisory_lock"),
            ("SELECT pg_terminate_backend(pg_backend_pid())", "pg_terminate_backend"),
            ("SELECT pg_stat_reset()", "pg_stat_reset"),
            ("SELECT * FROM outer_view", "bump"),
            ("SELECT * FROM shelf OFFSET bump(1)", "bump"),
            ("VALUES (1), (bump(2))", "bump"),
            ("SELECT * FROM bump(1)", "bump"),
            ("SELECT 1 ### 2", "bump"),
            ("SELECT bumps(id) FROM shelf", "bump"),
            ("SELECT bumps(id) OVER () FROM shelf", "bump"),
            ("SELECT sum(id) OVER (ROWS bump(1) PRECEDING) FROM shelf", "bump"),
            ("SELECT id::tag FROM shelf", "to_tag"),
            ("SELECT id::checked FROM shelf", "bump"),
            ("SELECT stable_deep()", "bump"),
            ("SELECT stable_quoted()", "Odd one"),
            ("SELECT stable_view()", "bump"),
            ("SELECT stable_operator()", "bump"),
            ("SELECT stable_cast()", "to_tag"),
            ("SELECT stable_dynamic()", "nextval"),
            ("SELECT by_default()", "bump"),
            ("SELECT random('x'::text)", "random"),
        ] {
            let found = effect(session, sql, &[]);
            assert_matches!(&found, Effect::Write { reason } if reason.contains(why), "{sql}: {found:?}");
            assert!(session.plan(&statement(sql, &[])).unwrap().work().is_none());
            assert_matches!(session.write(&statement(sql, &[])), Err(Error::Refused(_)));
        }
        for sql in [
            "ANALYZE box",
            "VACUUM",
            "TRUNCATE box",
            "COMMIT",
            "DO 'BEGIN DELETE FROM box; END'",
            "COPY box TO STDOUT",
            "EXPLAIN ANALYZE DELETE FROM box",
            "PREPARE p AS DELETE FROM box WHERE id = $1",
            "SET transaction_read_only = off",
        ] {
            assert_matches!(effect(session, sql, &[]), Effect::Utility { .. }, "{sql}");
            assert_matches!(session.plan(&statement(sql, &[])), Err(Error::Refused(_)), "{sql}");
        }
        for sql in
            ["SELECT 1; COMMIT; DELETE FROM box", "SELECT $1; COMMIT; DELETE FROM box", "EXECUTE p(1)", "SELEC 1"]
        {
            assert_matches!(session.inspect(&statement(sql, &[])), Err(Error::Statement(_)), "{sql}");
            assert!(session.plan(&statement(sql, &[])).is_err());
        }
        assert_matches!(session.script("DELETE FROM box"), Err(Error::Refused(_)));
        assert_eq!(value(&mut db, STATE), before);
    }
}

#[test]
fn words_and_harmless_functions_stop_nothing() {
    for mut db in warehouses() {
        db.execute(
            "CREATE FUNCTION heavy(int) RETURNS bool STABLE LANGUAGE plpgsql
             AS 'BEGIN RETURN (SELECT coalesce(max(weight), 0) + random() FROM box WHERE id = $1) > 5; END'",
        );
        let session = &mut *open(&db, &Options::default());
        for sql in [
            "SELECT 'DELETE FROM box; nextval(1)' AS nextval -- FOR UPDATE",
            "SELECT random(), clock_timestamp(), heavy(id) FROM shelf",
            "SELECT * FROM box TABLESAMPLE SYSTEM (10)",
            "SELECT * FROM information_schema.columns",
        ] {
            let read = read(session, sql, &[]);
            session.fetch(&read).unwrap();
        }
    }
}

#[test]
fn a_statement_is_not_even_planned_if_the_planner_would_do_harm() {
    for mut db in warehouses() {
        db.execute(
            "CREATE FUNCTION constant() RETURNS int IMMUTABLE LANGUAGE plpgsql
             AS 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); RETURN 1; END'",
        );
        let (session, sql) = (&mut *open(&db, &Options::default()), "SELECT * FROM box WHERE id = constant()");
        assert_matches!(effect(session, sql, &[]), Effect::Utility { reason } if reason.contains("terminate"));
        assert_matches!(session.plan(&statement(sql, &[])), Err(Error::Refused(_)));
    }
}

#[test]
fn row_security_counts_for_those_it_applies_to() {
    for mut db in warehouses() {
        db.execute(
            "ALTER TABLE shelf ENABLE ROW LEVEL SECURITY; GRANT SELECT ON shelf TO pg_monitor;
             CREATE POLICY audited ON shelf USING (pg_try_advisory_lock(id))",
        );
        read(&mut *open(&db, &Options::default()), "TABLE shelf", &[]);
        let session = &mut *open(&db, &set(&[("role", "pg_monitor")]));
        assert_matches!(effect(session, "TABLE shelf", &[]), Effect::Write { .. });
        let described = session.describe(&["public.shelf".into(), "public.box".into()]).unwrap();
        assert_eq!(described.iter().map(|table| table.rows).collect::<Vec<_>>(), [Some(6000), Some(300)]);
    }
}

#[test]
fn what_the_catalog_cannot_reveal_is_stopped_or_undone() {
    for mut db in warehouses() {
        db.execute(
            "CREATE FUNCTION run(text) RETURNS int STABLE LANGUAGE plpgsql AS 'BEGIN EXECUTE $1; RETURN 1; END'",
        );
        let before = value(&mut db, STATE);
        let session = &mut *open(&db, &Options::default());
        let advancing = read(session, "SELECT run($1)", &["SELECT nextval('box_id_seq')"]);
        assert!(session.measure(&advancing).unwrap_err().to_string().contains("read-only"));
        let locking = read(session, "SELECT run($1)", &["SELECT pg_advisory_lock(7)"]);
        session.fetch(&locking).unwrap();
        assert_eq!(value(&mut db, "SELECT pg_try_advisory_lock(7)"), "true");
        assert_eq!(value(&mut db, STATE), before);
    }
}

#[test]
fn settings_apply_but_cannot_lift_a_guard() {
    for db in warehouses() {
        let refusal = |key, value| Target::parse(&db.url, None).unwrap().open(&set(&[(key, value)])).err().unwrap();
        for key in ["Transaction_Read_Only", "statement_timeout", "lock_timeout"] {
            assert_matches!(refusal(key, "0"), Error::Refused(_));
        }
        assert!(refusal("enable_hashjion", "off").to_string().contains("no setting called `enable_hashjion`"));
        assert!(refusal("work_mem", "'); COMMIT; --").to_string().starts_with("cannot set work_mem"));
        let session = &mut *open(&db, &set(&[("enable_seqscan", "off"), ("work_mem", "'8MB'"), ("app.tenant", "7")]));
        let settings = session.settings().unwrap();
        assert_eq!(
            [&settings["enable_seqscan"], &settings["work_mem"], &settings["enable_sort"]],
            ["off", "8MB", "on"]
        );
        let tenant = read(session, "SELECT FROM shelf WHERE id <= current_setting('app.tenant')::int", &[]);
        assert_eq!(session.fetch(&tenant).unwrap().result.rows, 7);
    }
}

#[test]
fn an_allowed_write_runs_once() {
    for mut db in warehouses() {
        let session = &mut *open(&db, &Options { permission: Permission::Write, ..Options::default() });
        let insert = statement("INSERT INTO box(weight) VALUES (?), (?)", &["1", "2"]);
        session.inspect(&insert).unwrap();
        assert_eq!(session.write(&insert).unwrap().result.rows, 2);
        session.plan(&insert).unwrap();
        session.write(&statement("CREATE INDEX CONCURRENTLY box_weight ON box(weight)", &[])).unwrap();
        assert_matches!(session.write(&statement("COPY box FROM STDIN", &[])), Err(Error::Refused(_)));
        assert_matches!(session.write(&statement("INSERT INTO box(id) VALUES (1)", &[])), Err(Error::Statement(_)));
        let state = "SELECT (count(*), (SELECT last_value FROM box_id_seq), to_regclass('box_weight')) FROM box";
        assert_eq!(value(&mut db, state), "(6002,6002,box_weight)");
    }
}

#[test]
fn a_timeout_or_a_lock_fails_one_statement_only() {
    for mut db in warehouses() {
        let session = &mut *open(&db, &Options { timeout: Some(Duration::from_secs(1)), ..Options::default() });
        let slow = read(session, "SELECT pg_sleep(600)", &[]);
        assert_matches!(session.fetch(&slow), Err(Error::Timeout(_)));
        db.execute("BEGIN; LOCK box");
        assert!(session.inspect(&statement("TABLE box", &[])).unwrap_err().to_string().contains("holds a lock"));
        db.execute("ROLLBACK");
        read(session, "TABLE box", &[]);
    }
}

const SLEEPERS: &str = "FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'";

/// What fetching an endless query gives, if `stop` is called while it runs.
fn stopped(db: &mut Postgres, options: &Options, stop: impl FnOnce(&mut Postgres)) -> Error {
    let mut session = open(db, options);
    let endless = read(&mut *session, "SELECT pg_sleep(600)", &[]);
    let fetching = std::thread::spawn(move || session.fetch(&endless).unwrap_err());
    while value(db, &format!("SELECT count(*) {SLEEPERS}")) == "0" {
        std::thread::sleep(Duration::from_millis(10));
    }
    stop(db);
    fetching.join().unwrap()
}

#[test]
fn an_interrupt_cancels_on_the_server_and_a_lost_server_ends_the_session() {
    for mut db in warehouses() {
        let options = Options::default();
        assert_matches!(stopped(&mut db, &options, |_| options.interrupt.trigger()), Error::Interrupted);
        assert_eq!(value(&mut db, &format!("SELECT count(*) {SLEEPERS}")), "0");
        let terminate = |db: &mut Postgres| db.execute(&format!("SELECT pg_terminate_backend(pid) {SLEEPERS}"));
        assert_matches!(stopped(&mut db, &Options::default(), terminate), Error::Disconnected(_));
    }
}
