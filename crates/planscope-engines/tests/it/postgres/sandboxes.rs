use std::assert_matches;

use planscope_engines::sandbox::{CreateIndex, Needs, NewIndex, Sandbox};
use planscope_engines::{Error, Result};

use super::*;

const BUILD: Needs = Needs { measure: true, build: true };

/// Everything that building an index might leave behind.
const CATALOG: &str =
    "SELECT string_agg((relname, reltuples, relpages, relallvisible, relhasindex, reloptions)::text, ' '
    ORDER BY relname) FROM pg_class WHERE relnamespace = 'public'::regnamespace";

fn create(sandbox: &mut dyn Sandbox, sql: &str) -> Result<NewIndex> {
    sandbox.create_index(&CreateIndex::parse("postgresql", sql).unwrap())
}

fn indexes_used(sandbox: &mut dyn Sandbox, sql: &str) -> Vec<String> {
    let plan = sandbox.session().plan(&statement(sql, &[])).unwrap();
    let mut used: Vec<_> = plan.nodes().filter_map(|node| node.index.clone()).collect();
    used.dedup();
    used
}

/// What both kinds of sandbox must do.
fn try_indexes_out(sandbox: &mut dyn Sandbox) {
    let (by_label, by_value) = ("SELECT * FROM box WHERE label = $1", "SELECT * FROM tick WHERE v = 42");
    let table = sandbox.table("public.\"tick\"").unwrap();
    assert_eq!((&*table.key, table.columns), ("public.tick", vec!["day".into(), "v".into()]));

    let new = create(sandbox, r#"CREATE INDEX "By label" ON box (label)"#).unwrap();
    assert!(new.parts.is_empty() && (200_000..600_000).contains(&new.bytes.unwrap()), "{new:?}");
    let partitioned = create(sandbox, "CREATE INDEX ON tick(v)").unwrap();
    assert_eq!(partitioned.parts, ["tick_a_v_idx", "tick_b_v_idx"]);
    for wrong in ["CREATE INDEX ON box (missing)", "CREATE INDEX ON missing (id)"] {
        assert!(create(sandbox, wrong).unwrap_err().to_string().contains("missing"));
    }
    assert!(sandbox.drop_index("missing").unwrap_err().to_string().contains("no index `missing`"));
    assert_eq!(indexes_used(sandbox, by_label), ["By label"]);

    sandbox.drop_index("By label").unwrap();
    assert!(indexes_used(sandbox, by_label).is_empty());
    assert_eq!(indexes_used(sandbox, by_value), partitioned.parts);
}

#[test]
fn hypopg_imagines_indexes_and_says_what_it_cannot() {
    let Some(mut db) = Postgres::on("PLANSCOPE_TEST_POSTGRES_HYPOPG") else { return };
    db.execute(WAREHOUSE);
    let sandbox = |db: &Postgres, needs| open(db, &Options::default()).sandbox(needs);
    for needs in [Needs::default(), Needs { measure: true, build: false }] {
        let refusal = sandbox(&db, needs).err().unwrap().to_string();
        assert!(refusal.contains("HypoPG") && refusal.contains("--build"), "{refusal}");
    }
    db.execute(r#"CREATE SCHEMA "My tools"; CREATE EXTENSION hypopg SCHEMA "My tools""#);
    let can_hide = value(&mut db, "SELECT count(*) FROM pg_proc WHERE proname = 'hypopg_hide_index'") == "1";
    let sandbox = &mut *sandbox(&db, Needs::default()).unwrap();
    try_indexes_out(sandbox);
    assert!(create(sandbox, "CREATE INDEX ON box USING gin (label)").unwrap_err().to_string().contains("--build"));
    assert_eq!(sandbox.drop_index("box_shelf").is_ok(), can_hide);
    assert_eq!(indexes_used(sandbox, "SELECT * FROM box WHERE shelf_id = 7").is_empty(), can_hide);
}

#[test]
fn a_real_build_is_measured_and_leaves_no_trace() {
    for mut db in warehouses() {
        db.execute("INSERT INTO box(weight) SELECT generate_series(1, 40)");
        db.execute("INSERT INTO tick VALUES (1, 1)");
        let before = value(&mut db, CATALOG);
        let mut sandbox = open(&db, &Options::default()).sandbox(BUILD).unwrap();
        try_indexes_out(&mut *sandbox);
        db.execute("SET lock_timeout = '5s'; UPDATE box SET weight = weight WHERE false");

        let pages = |sandbox: &mut dyn Sandbox| {
            let read = read(sandbox.session(), "SELECT * FROM box WHERE id = 7", &[]);
            sandbox.session().measure(&read).unwrap().work().unwrap().pages.unwrap()
        };
        assert!(pages(&mut *sandbox) < 5);
        create(&mut *sandbox, "CREATE INDEX ON box USING gin (to_tsvector('simple', label))").unwrap();
        sandbox.drop_index("box_shelf").unwrap();
        assert!(indexes_used(&mut *sandbox, "SELECT * FROM box WHERE shelf_id = 7").is_empty());
        assert_matches!(sandbox.session().write(&statement("COMMIT", &[])), Err(Error::Refused(_)));
        let only_reads = read(sandbox.session(), "SELECT WHERE current_setting('transaction_read_only')::bool", &[]);
        assert_eq!(sandbox.session().fetch(&only_reads).unwrap().result.rows, 1);
        drop(sandbox);
        assert_eq!(value(&mut db, CATALOG), before);
    }
}

#[test]
fn a_build_gives_way_to_writers_and_never_reports_an_index_that_is_ignored() {
    for mut db in warehouses() {
        let sandbox = &mut *open(&db, &Options::default()).sandbox(BUILD).unwrap();
        db.execute("BEGIN; UPDATE shelf SET aisle = 9 WHERE id = 300");
        assert!(create(sandbox, "CREATE INDEX ON shelf (aisle)").unwrap_err().to_string().contains("holds a lock"));
        let mut older = postgres::Client::connect(&db.url, postgres::NoTls).unwrap();
        older.batch_execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1").unwrap();
        db.execute("COMMIT");
        assert!(create(sandbox, "CREATE INDEX ON shelf (aisle)").unwrap_err().to_string().contains("ignore the index"));
    }
}
