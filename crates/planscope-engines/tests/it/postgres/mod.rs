//! PostgreSQL sessions, on the newest server and on the oldest.

#[cfg(unix)]
mod connecting;
mod guards;
mod queries;
mod sandboxes;

use planscope_engines::{Effect, Options, Session, Target};
use planscope_testkit::Postgres;

use crate::{effect, read, statement};

const WAREHOUSE: &str = "
    CREATE TABLE shelf(id int PRIMARY KEY, aisle int);
    INSERT INTO shelf SELECT i, i % 7 FROM generate_series(1, 300) i;
    CREATE TABLE box(id serial PRIMARY KEY, shelf_id int, weight int, label text) WITH (autovacuum_enabled = off);
    INSERT INTO box(shelf_id, weight, label) SELECT 1 + i % 299, i % 1000, md5(i::text) FROM generate_series(1, 6000) i;
    CREATE INDEX box_shelf ON box(shelf_id);
    CREATE TABLE tick(day int, v int) PARTITION BY RANGE(day);
    CREATE TABLE tick_a PARTITION OF tick FOR VALUES FROM (0) TO (100);
    CREATE TABLE tick_b PARTITION OF tick FOR VALUES FROM (100) TO (200);
    INSERT INTO tick SELECT i % 200, i FROM generate_series(1, 20000) i;
    ANALYZE shelf, box, tick";

/// The warehouse on each server that there is.
fn warehouses() -> impl Iterator<Item = Postgres> {
    ["PLANSCOPE_TEST_POSTGRES", "PLANSCOPE_TEST_POSTGRES_OLDEST"].into_iter().filter_map(Postgres::on).map(|mut db| {
        db.execute(WAREHOUSE);
        db
    })
}

fn open(db: &Postgres, options: &Options) -> Box<dyn Session> {
    Target::parse(&db.url, None).unwrap().open(options).unwrap()
}

fn set(settings: &[(&str, &str)]) -> Options {
    Options {
        settings: settings.iter().map(|&(key, value)| (key.into(), value.into())).collect(),
        ..Options::default()
    }
}

fn value(db: &mut Postgres, sql: &str) -> String {
    db.client.query_one(&format!("SELECT ({sql})::text"), &[]).unwrap().get(0)
}
