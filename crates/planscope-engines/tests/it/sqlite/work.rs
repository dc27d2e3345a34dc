//! What is counted, and what is recorded about tables.

use planscope_core::run::RelationKind;

use super::*;

#[test]
fn work_repeats_at_any_cache_size_and_in_a_clone() {
    let app = App::new(SHOP);
    let sql = "SELECT * FROM customers c JOIN orders o ON o.customer_id = c.id ORDER BY note";
    let session = &mut *app.open();
    let first = work(session, sql);
    let small = Options { settings: vec![("cache_size".into(), "2".into())], ..Options::default() };
    assert_eq!([work(session, sql), work(&mut *app.open_with(&small).unwrap(), sql)], [first; 2]);
    assert_eq!(work(app.sandbox(true).session(), sql), first);
}

#[test]
fn a_sort_shows_in_steps_and_a_count_in_pages() {
    let session = &mut *App::new(SHOP).open();
    let (plain, sorted) = (work(session, "SELECT * FROM orders"), work(session, "SELECT * FROM orders ORDER BY note"));
    assert!(sorted.0 == plain.0 && sorted.1 > plain.1 * 3 / 2);
    let count = work(session, "SELECT count(*) FROM orders");
    assert!(count.0 > 10 && count.1 < 20);
}

#[test]
fn overflow_pages_are_counted() {
    let app =
        App::new(&format!("{SHOP} CREATE TABLE manuals AS SELECT id, zeroblob(41000) AS body FROM orders LIMIT 100"));
    let stored: i64 =
        app.connect().query_row("SELECT count(*) FROM dbstat WHERE name = 'manuals'", [], |row| row.get(0)).unwrap();
    let (mut original, mut clone) = (app.open(), app.sandbox(true));
    for session in [&mut *original as &mut dyn Session, clone.session()] {
        // The one more is the page with the file's header.
        assert_eq!(work(session, "SELECT * FROM manuals").0, stored.unsigned_abs() + 1);
        assert!(work(session, "SELECT id FROM manuals").0 < 30);
    }
}

#[test]
fn a_result_that_depends_on_chance_or_the_clock_has_no_digest() {
    let session = &mut *App::new(&format!("{SHOP} CREATE VIEW today AS SELECT date() AS day")).open();
    for (sql, repeats) in [
        ("SELECT id FROM orders ORDER BY random() LIMIT 1", false),
        ("SELECT * FROM today", false),
        ("SELECT current_timestamp", false),
        ("SELECT julianday('N' || 'ow')", false),
        ("SELECT date('2020-01-01', '+1 day'), 'now', 'random()'", true),
    ] {
        let read = read(session, sql);
        assert_eq!(session.fetch(&read).unwrap().result.digest.is_some(), repeats, "{sql}");
    }
}

#[test]
fn tables_are_described_without_their_names() {
    let app = App::new(&format!(
        "{SHOP} CREATE UNIQUE INDEX \"by (email)\" ON customers(email /* why */ DESC,tier) WHERE tier > 0;
         CREATE TABLE pairs (a, b, PRIMARY KEY (a, b)) WITHOUT ROWID; CREATE TABLE codes (code TEXT UNIQUE);
         CREATE VIEW recent (n) AS\n  SELECT id FROM orders"
    ));
    let keys = ["customers", "gone", "recent", "codes", "pairs"].map(String::from);
    let [customers, recent, codes, pairs] = app.open().describe(&keys).unwrap().try_into().unwrap();
    assert_eq!(customers.definition, "(id INTEGER PRIMARY KEY, email TEXT, tier INT)");
    assert_eq!(
        (&*customers.indexes[0].definition, customers.indexes[0].unique),
        ("(email DESC, tier) WHERE tier > 0", true)
    );
    assert_eq!((customers.rows, codes.rows, pairs.rows), (Some(500), Some(0), Some(0)));
    assert_eq!((recent.kind, &*recent.definition), (RelationKind::View, "SELECT id FROM orders"));
    assert_eq!(codes.indexes[0].definition, "(code)");
}

#[test]
fn only_a_half_analysed_database_is_said_to_lack_statistics() {
    let app = App::new(SHOP);
    let orders = || app.open().describe(&["orders".into()]).unwrap().remove(0);
    assert!(!orders().never_analyzed);
    app.connect().execute_batch("ANALYZE customers").unwrap();
    assert!(orders().never_analyzed);
    app.connect().execute_batch("ANALYZE").unwrap();
    assert!(!orders().never_analyzed);
    assert_eq!(Vec::from_iter(orders().statistics), [("customer_id.distinct".into(), 500.0), ("rows".into(), 5000.0)]);
}

#[test]
fn a_large_table_is_estimated_whatever_its_rowids() {
    // Small pages make a table large enough to be estimated.
    let app = App::new(
        "PRAGMA page_size = 512; CREATE TABLE dense (id INTEGER PRIMARY KEY, body);
         WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 60000)
         INSERT INTO dense SELECT i, zeroblob(200) FROM n;
         CREATE TABLE gaps (id INTEGER PRIMARY KEY, body); INSERT INTO gaps SELECT id * id, body FROM dense;
         CREATE TABLE outlier (id INTEGER PRIMARY KEY, body); INSERT INTO outlier SELECT * FROM dense;
         INSERT INTO outlier VALUES (1e18, 0)",
    );
    for (table, tolerance) in [("dense", 1.001), ("gaps", 1.2), ("outlier", 2.0)] {
        let rows = app.open().describe(&[table.into()]).unwrap()[0].rows.unwrap() as f64;
        assert!((60_000.0 / tolerance..60_000.0 * tolerance).contains(&rows), "{table}: {rows}");
    }
}
