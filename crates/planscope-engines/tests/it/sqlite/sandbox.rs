//! Indexes of every kind, on both kinds of copy.

use std::assert_matches;

use planscope_engines::Error;

use super::*;

const KINDS: &str = "
    CREATE TABLE events (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT, at INT, doc TEXT, day AS (at / 100));
    CREATE TABLE links (a INT, b TEXT, weight INT, PRIMARY KEY (a, b)) WITHOUT ROWID;
    CREATE TABLE sparse (id INTEGER PRIMARY KEY, n INT);
    CREATE VIRTUAL TABLE docs USING fts5(note, content = orders);
    CREATE VIRTUAL TABLE boxes USING rtree(id, low, high);
    CREATE TRIGGER logged AFTER INSERT ON orders BEGIN INSERT INTO docs (rowid, note) VALUES (new.id, new.note); END;
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 40000)
    INSERT INTO events SELECT i, 'Kind' || (i % 97), i * 7 % 9973, json_object('n', i % 1000) FROM n;
    INSERT INTO links SELECT id / 4, 'to ' || id, at FROM events;
    INSERT INTO sparse SELECT id, at FROM events UNION ALL SELECT 1e15, 0;
    VACUUM;";

#[test]
fn every_kind_of_index_is_planned_and_sized_as_a_built_one() {
    for statistics in ["", "ANALYZE", "ANALYZE; DROP TABLE sqlite_stat4"] {
        let app = App::new(&format!("PRAGMA encoding = 'UTF-16le'; {SHOP} {KINDS} {statistics}"));
        let before = app.files();
        let (mut hollow, mut clone) = (app.sandbox(false), app.sandbox(true));
        for (definition, sql) in [
            ("events (kind, at DESC)", "SELECT * FROM events WHERE kind = 'Kind1' ORDER BY at DESC"),
            ("events (at) WHERE id % 2 = 0 -- even", "SELECT * FROM events WHERE at = 5 AND id % 2 = 0"),
            ("main.events (doc ->> 'n' DESC)", "SELECT * FROM events WHERE doc ->> 'n' = 5"),
            ("EVENTS (kind COLLATE NOCASE)", "SELECT * FROM events WHERE kind LIKE 'kind11%'"),
            ("events (day)", "SELECT * FROM events WHERE day = 5"),
            ("links (weight)", "SELECT * FROM links WHERE weight = 5"),
            ("sparse (n)", "SELECT * FROM sparse WHERE n = 5"),
            ("orders (note)", "SELECT * FROM docs('a') CROSS JOIN orders USING (note) CROSS JOIN boxes ON low > day"),
        ] {
            let index = index(&format!("CREATE INDEX new ON {definition}"));
            assert_eq!(plan(hollow.session(), sql), plan(&mut *app.open(), sql), "{sql}");
            let (estimated, built) = (hollow.create_index(&index).unwrap(), clone.create_index(&index).unwrap());
            let planned = plan(hollow.session(), sql);
            assert!(
                planned.raw.contains("INDEX new") && planned == plan(clone.session(), sql),
                "{sql}\n{}",
                planned.raw
            );
            let ratio = estimated.bytes.unwrap() as f64 / built.bytes.unwrap() as f64;
            assert!((0.8..1.35).contains(&ratio), "{definition}: {ratio}");
            assert_eq!(built.analyze.is_some(), !statistics.is_empty());
            hollow.drop_index("new").and(clone.drop_index("new")).unwrap();
        }
        assert!(app.files() == before);
    }
}

#[test]
fn the_application_s_own_code_does_not_stop_a_plan() {
    let app = guard::with_extensions();
    app.connect().execute_batch("ANALYZE orders").unwrap();
    let (mut hollow, mut clone) = (app.sandbox(false), app.sandbox(true));
    for (definition, sql) in [
        ("orders (slug(note))", "SELECT * FROM orders WHERE slug(note) = 'A'"),
        ("orders (note COLLATE backwards)", "SELECT * FROM orders WHERE note = 'a' COLLATE backwards"),
        ("tags (n, name)", "SELECT * FROM tags WHERE n = 1 AND name = 'a'"),
    ] {
        let index = index(&format!("CREATE INDEX new ON {definition}"));
        hollow.create_index(&index).unwrap();
        assert_eq!(plan(hollow.session(), sql).root.index.as_deref(), Some("new"), "{sql}");
        hollow.drop_index("new").unwrap();
        assert_matches!(clone.create_index(&index), Err(Error::Refused(_)), "{definition}");
    }
}

#[test]
fn a_copy_without_rows_measures_nothing_and_a_clone_stops_at_its_limit() {
    let app = App::new(SHOP);
    let query = read(&mut *app.open(), "SELECT * FROM orders");
    assert_matches!(app.sandbox(false).session().measure(&query), Err(Error::Refused(_)));
    let mut clone = app.sandbox(true);
    clone.limit_work(Some(100));
    assert!(clone.session().measure(&query).is_err());
    clone.limit_work(None);
    assert!(clone.create_index(&index("CREATE UNIQUE INDEX new ON orders (day)")).is_err());
    assert_eq!(clone.session().fetch(&query).unwrap().result.rows, 5000);
}
