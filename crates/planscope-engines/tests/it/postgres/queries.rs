use std::assert_matches;

use planscope_core::run::RelationKind;

use super::*;

#[test]
fn the_server_types_each_parameter() {
    for db in warehouses() {
        let session = &mut *open(&db, &Options::default());
        for (sql, params, rows) in [
            ("SELECT * FROM box WHERE id = ? OR label = ?", &["1", "42"][..], 1),
            ("SELECT * FROM box WHERE id <= $2 LIMIT $1", &["3", "'10'"], 3),
            (
                "SELECT * FROM shelf WHERE id IN (:a, :a + 1) AND :day::date > '2020-01-01'",
                &["day=2024-01-31", "a=5"],
                2,
            ),
            (r#"SELECT FROM shelf WHERE '{"k": 1}'::jsonb ? 'k' AND id = ANY (?)"#, &["{1,2,3}"], 3),
            ("SELECT FROM shelf WHERE $1 IS NULL OR id = $1", &["4"], 1),
            ("SELECT FROM shelf WHERE id = ? + ?", &["1", "2"], 1),
            (r"SELECT WHERE ? = '\x00ff'::bytea AND ? AND ?::int IS NULL", &["x'00ff'", "true", "null"], 1),
        ] {
            let read = read(session, sql, params);
            assert_eq!(session.fetch(&read).unwrap().result.rows, rows, "{sql}");
            assert_eq!(session.measure(&read).unwrap().root.actual.unwrap().rows, rows as f64, "{sql}");
        }
    }
}

#[test]
fn placeholders_without_values_get_a_generic_plan() {
    for db in warehouses() {
        let session = &mut *open(&db, &Options::default());
        for (sql, tables) in [
            ("SELECT $3 AS flag FROM box WHERE label = $1 LIMIT $2", &["box"][..]),
            ("SELECT * FROM tick WHERE day = :day", &["tick_a", "tick_b"]),
            ("SELECT * FROM shelf WHERE ? IS NULL", &["shelf"]),
        ] {
            assert_matches!(effect(session, sql, &[]), Effect::Unbound);
            let plan = session.plan(&statement(sql, &[])).unwrap();
            assert!(plan.generic && plan.work().is_none() && plan.raw.contains("$1"));
            assert_eq!(plan.nodes().filter_map(|node| node.table.as_deref()).collect::<Vec<_>>(), tables);
        }
    }
}

#[test]
fn the_digest_follows_the_rows_unless_they_cannot_repeat() {
    for mut db in warehouses() {
        db.execute(
            "CREATE TYPE a AS ENUM ('x', 'y'); CREATE TYPE b AS ENUM ('x', 'y');
             CREATE VIEW recent AS SELECT id FROM box WHERE current_date > '2020-01-01'",
        );
        let session = &mut *open(&db, &Options::default());
        let mut digest = |sql| {
            let read = read(session, sql, &[]);
            session.fetch(&read).unwrap().result.digest
        };
        assert_eq!(digest("SELECT id FROM box ORDER BY label").unwrap(), digest("SELECT id::int8 FROM box").unwrap());
        assert_eq!(
            digest("SELECT '{x}'::a[], ROW('y'::a) FROM box"),
            digest("SELECT '{x}'::b[], ROW('y'::b) FROM box")
        );
        assert_ne!(digest("SELECT '{x}'::a[]"), digest("SELECT '{y}'::a[]"));
        assert_eq!(digest("SELECT 0.1::float8 + 0.2"), digest("SELECT 0.3::float8"));
        assert!(digest("SELECT relacl, current_user FROM pg_class").is_some());
        for sql in ["SELECT random()", "SELECT now()", "TABLE recent", "SELECT 'now'::timestamp"] {
            assert_eq!(digest(sql), None, "{sql}");
        }
    }
}

#[test]
fn a_cold_connection_counts_the_same_work_as_a_warm_one() {
    for db in warehouses() {
        for sql in [
            "SELECT * FROM box WHERE id = 7",
            "SELECT aisle, string_agg(label, ',' ORDER BY label) FROM box JOIN shelf s ON s.id = shelf_id GROUP BY 1",
            "SELECT to_jsonb(t), to_tsvector('english', v::text) FROM tick t WHERE v < 9 ORDER BY v",
        ] {
            let session = &mut *open(&db, &Options::default());
            let read = read(session, sql, &[]);
            let [cold, warm] = [(); 2].map(|()| session.measure(&read).unwrap().work().unwrap());
            assert!(cold == warm && cold.pages > Some(0), "{sql}: {cold:?} {warm:?}");
        }
    }
}

#[test]
fn long_values_are_counted_once() {
    for mut db in warehouses() {
        db.execute(
            "CREATE TABLE manual AS SELECT 1 id, string_agg(md5(i::text), '') body FROM generate_series(1, 9999) i",
        );
        let session = &mut *open(&db, &Options::default());
        let queries = ["TABLE manual", "TABLE manual", "SELECT md5(body) FROM manual", "SELECT id FROM manual"];
        let [cold, warm, hashed, narrow] = queries.map(|sql| {
            let read = read(session, sql, &[]);
            session.measure(&read).unwrap().work().unwrap().pages.unwrap()
        });
        assert!(narrow == 1 && cold > 20 && cold == warm && cold == hashed, "{cold} {warm} {hashed} {narrow}");
    }
}

#[test]
fn relations_are_found_through_views_and_described() {
    for mut db in warehouses() {
        db.execute(
            r#"CREATE VIEW early AS SELECT * FROM tick WHERE day < 50;
               CREATE TABLE "New one"(id int) WITH (autovacuum_enabled = off); INSERT INTO "New one" VALUES (1);
               CREATE UNIQUE INDEX heavy ON box(label DESC) WHERE weight > 9; INSERT INTO box(weight) VALUES (1)"#,
        );
        let session = &mut *open(&db, &Options::default());
        let mut keys = session.inspect(&statement(r#"SELECT FROM early, box, "New one""#, &[])).unwrap().relations;
        assert_eq!(keys, ["public.New one", "public.box", "public.early", "public.tick", "public.tick_a"]);
        keys.push("public.gone".into());
        let [new, boxes, early, tick, tick_a] = &session.describe(&keys).unwrap()[..] else { panic!("five") };
        assert_eq!(
            [new, boxes, early, tick, tick_a].map(|r| r.rows),
            [Some(1), Some(6001), None, Some(20000), Some(10000)]
        );
        assert_eq!([new, boxes, early, tick].map(|relation| relation.never_analyzed), [true, false, false, false]);
        assert_eq!(
            boxes.definition,
            "id integer NOT NULL, shelf_id integer, weight integer, label text, PRIMARY KEY (id)"
        );
        assert_eq!(
            (&*boxes.indexes[2].definition, boxes.indexes[2].unique),
            ("btree (label DESC) WHERE (weight > 9)", true)
        );
        assert_eq!([boxes.statistics["shelf_id.distinct"], boxes.statistics["id.distinct"]], [299.0, 6000.0]);
        assert!(early.kind == RelationKind::View && early.definition.contains("day < 50"));
        assert_eq!((tick.partition_of.as_deref(), tick_a.partition_of.as_deref()), (None, Some("tick")));
    }
}

#[test]
fn a_large_table_is_sampled() {
    let Some(mut db) = Postgres::new() else { return };
    db.execute(
        "CREATE UNLOGGED TABLE wide WITH (fillfactor = 10, autovacuum_enabled = off)
         AS SELECT repeat('x', 300) FROM generate_series(1, 10000)",
    );
    let wide = open(&db, &Options::default()).describe(&["public.wide".into()]).unwrap().remove(0);
    assert!(wide.pages >= Some(5000) && wide.rows.unwrap().abs_diff(10000) < 1000, "{wide:?}");
}
