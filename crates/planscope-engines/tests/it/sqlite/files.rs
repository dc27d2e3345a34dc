//! The file and its neighbours, while others use them.

use super::*;

fn in_wal_mode() -> App {
    App::new(&format!("PRAGMA journal_mode = wal; {SHOP}"))
}

#[test]
fn an_idle_wal_database_gets_no_files_beside_it() {
    let app = in_wal_mode();
    let before = app.files();
    let session = &mut *app.open();
    assert_eq!(rows(session, "SELECT * FROM orders ORDER BY note"), 5000);
    assert!(app.files() == before && before.len() == 1);
}

#[test]
fn an_application_that_wakes_up_is_noticed() {
    let app = in_wal_mode();
    let session = &mut *app.open();
    let idle = work(session, "SELECT * FROM orders");
    app.connect().execute_batch("DELETE FROM customers WHERE id > 20").unwrap();
    assert_eq!((rows(session, "SELECT * FROM customers"), app.files().len()), (20, 1));
    let running = app.connect();
    running.execute_batch("DELETE FROM customers WHERE id > 10; BEGIN; DELETE FROM customers").unwrap();
    assert_eq!(rows(session, "SELECT * FROM customers"), 10);
    assert_eq!(work(session, "SELECT * FROM orders"), idle);
}

#[test]
fn what_is_only_in_the_log_is_seen_live_and_in_a_copied_folder() {
    let app = in_wal_mode();
    let running = app.connect();
    running.execute_batch("CREATE TABLE fresh AS SELECT * FROM customers").unwrap();
    let copy = App(tempfile::tempdir().unwrap());
    for (path, bytes) in app.files().iter().filter(|(path, _)| !path.to_string_lossy().ends_with("-shm")) {
        fs::write(copy.0.path().join(path.file_name().unwrap()), bytes).unwrap();
    }
    let before = copy.files();
    for app in [&app, &copy] {
        assert_eq!(rows(&mut *app.open(), "SELECT * FROM fresh"), 500);
        assert_eq!(rows(app.sandbox(true).session(), "SELECT * FROM fresh"), 500);
        app.sandbox(false).create_index(&index("CREATE INDEX i ON fresh (email)")).unwrap();
    }
    assert!(copy.files() == before && before.len() == 2);
}

#[test]
fn a_plan_follows_another_connection_s_migration() {
    let app = App::new(SHOP);
    let (session, sql) = (&mut *app.open(), "SELECT * FROM orders o WHERE day = 1");
    assert_eq!(plan(session, sql).root.index, None);
    app.connect().execute_batch("CREATE INDEX by_day ON orders (day)").unwrap();
    assert_eq!(plan(session, sql).root.index.as_deref(), Some("by_day"));
}

#[test]
fn a_lock_is_waited_for_and_then_reported() {
    let app = App::new(SHOP);
    let writer = app.connect();
    writer.execute_batch("BEGIN EXCLUSIVE").unwrap();
    let impatient = Options { settings: vec![("busy_timeout".into(), "1".into())], ..Options::default() };
    assert!(app.open_with(&impatient).err().unwrap().to_string().contains("locked"));
    std::thread::spawn(move || {
        std::thread::sleep(std::time::Duration::from_millis(30));
        drop(writer);
    });
    assert_eq!(rows(&mut *app.open(), "SELECT * FROM customers"), 500);
}

#[test]
fn a_missing_file_is_not_created() {
    let app = App(tempfile::tempdir().unwrap());
    let opened = Target::parse(app.path().to_str().unwrap(), Some("sqlite")).unwrap().open(&Options::default());
    assert!(opened.is_err() && app.files().is_empty());
}
