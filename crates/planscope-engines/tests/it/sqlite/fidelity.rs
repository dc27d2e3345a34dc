//! A plan from sampled statistics against the plan after really creating and analysing the index.
//!
//! `PLANSCOPE_TEST_SEEDS=100 cargo test -p planscope-engines --test it fidelity -- --nocapture` tries more databases.

use fastrand::Rng;

use super::*;

const TABLES: usize = 3;
const COLUMNS: usize = 5;
const INDEXES_PER_DATABASE: usize = 8;
const QUERIES_PER_INDEX: usize = 12;

struct Generator {
    random: Rng,
    connection: Connection,
    rows: [u32; TABLES],
}

impl Generator {
    /// Most tables are too large to be read whole, and have indexes that compete with a new one.
    fn fill(&mut self) {
        for (table, rows) in self.rows.into_iter().enumerate() {
            let storage = if self.random.u8(..5) == 0 { "WITHOUT ROWID" } else { "" };
            let values: Vec<_> = (0..COLUMNS).map(|_| self.distribution(rows)).collect();
            let (values, first, second) = (values.join(", "), self.column(), self.keys().join(", "));
            let script = format!(
                "CREATE TABLE t{table} (id INTEGER PRIMARY KEY, c0, c1, c2, c3, c4, filler) {storage};
                 WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows})
                 INSERT INTO t{table} SELECT i, {values}, 'some text to widen the row' FROM n;
                 CREATE INDEX first{table} ON t{table} ({first}); CREATE INDEX second{table} ON t{table} ({second})"
            );
            self.connection.execute_batch(&script).unwrap();
        }
        // Most builds of SQLite keep no samples.
        let samples = if self.random.u8(..3) == 0 { "DROP TABLE sqlite_stat4" } else { "" };
        self.connection.execute_batch(&format!("ANALYZE; {samples}")).unwrap();
    }

    fn distribution(&mut self, rows: u32) -> String {
        let values = f64::from(rows).powf(self.random.f64()).ceil() + 1.0;
        let uniform = format!("CAST(chance() * {values} AS INT)");
        let rare = self.random.f64() * 0.3;
        match self.random.u8(..7) {
            0 => uniform,
            1 => format!("'text ' || {uniform}"),
            2 => format!("CAST(chance() * chance() * chance() * chance() * {values} AS INT)"),
            3 => format!("CAST(1 / (chance() + 1.0 / {values}) AS INT)"),
            4 => format!("iif(chance() < {rare}, {uniform}, 0)"),
            5 => format!("iif(chance() < {rare}, {uniform}, NULL)"),
            _ => format!("i * {values} / {rows}"),
        }
    }

    fn column(&mut self) -> String {
        format!("c{}", self.random.usize(..COLUMNS))
    }

    fn keys(&mut self) -> Vec<String> {
        let mut keys: Vec<_> = (0..COLUMNS).map(|column| format!("c{column}")).collect();
        self.random.shuffle(&mut keys);
        keys.truncate(self.random.usize(1..=3));
        keys
    }

    /// A condition on a value that some row has.
    fn condition(&mut self, alias: &str, table: usize, column: &str) -> String {
        let mut value = || -> String {
            let sql = format!("SELECT quote({column}) FROM t{table} WHERE id = ?");
            self.connection.query_row(&sql, [self.random.u32(1..=self.rows[table])], |row| row.get(0)).unwrap()
        };
        let (one, other) = (value(), value());
        match self.random.u8(..6) {
            0 => format!("{alias}.{column} > {one}"),
            1 => format!("{alias}.{column} BETWEEN {one} AND {other}"),
            2 => format!("{alias}.{column} IN ({one}, {other})"),
            _ => format!("{alias}.{column} IS {one}"),
        }
    }

    /// A query that could use an index on `keys`.
    fn query(&mut self, table: usize, keys: &[String]) -> String {
        let (key, column, other_column) = (&keys[0], self.column(), self.column());
        let other = self.random.usize(..TABLES);
        let on_key = self.condition("a", table, key);
        let on_last = self.condition("a", table, &keys[keys.len() - 1]);
        let (on_column, on_other) = (self.condition("a", table, &column), self.condition("b", other, &other_column));
        match self.random.u8(..8) {
            0 => format!("SELECT * FROM t{table} a WHERE {on_key}"),
            1 => format!("SELECT * FROM t{table} a WHERE {on_key} AND {on_column}"),
            2 => format!("SELECT * FROM t{table} a WHERE {on_key} OR {on_column}"),
            3 => format!("SELECT * FROM t{table} a WHERE {on_last} ORDER BY {column} LIMIT 10"),
            4 => format!("SELECT * FROM t{table} a WHERE {on_column} ORDER BY {key}"),
            5 => format!("SELECT {key}, count(*) FROM t{table} a WHERE {on_column} GROUP BY 1"),
            6 => format!("SELECT * FROM t{table} a JOIN t{other} b ON a.{key} = b.{column} WHERE {on_other}"),
            _ => format!("SELECT * FROM t{table} a JOIN t{other} b ON a.{column} = b.id WHERE {on_key} AND {on_other}"),
        }
    }
}

#[test]
fn sampled_statistics_give_a_real_index_s_plan_98_times_in_100() {
    let seeds = std::env::var("PLANSCOPE_TEST_SEEDS").map_or(5, |seeds| seeds.parse().unwrap());
    let (mut cases, mut changed, mut disagreements) = (0, 0, Vec::new());
    for seed in 0..seeds {
        let (app, mut random) = (App::new(""), Rng::with_seed(seed));
        let rows = [random.u32(40_000..120_000), random.u32(31_000..60_000), random.u32(20..5_000)];
        let (connection, chance) = (app.connect(), std::sync::Mutex::new(random.fork()));
        let flags = rusqlite::functions::FunctionFlags::SQLITE_UTF8;
        connection.create_scalar_function("chance", 0, flags, move |_| Ok(chance.lock().unwrap().f64())).unwrap();
        connection.execute_batch("PRAGMA synchronous = off").unwrap();
        let mut generator = Generator { random, connection, rows };
        generator.fill();
        let keeps_samples = generator.connection.table_exists(None::<&str>, "sqlite_stat4").unwrap();
        for _ in 0..INDEXES_PER_DATABASE {
            let (table, keys) = ([0, 0, 0, 1, 1, 2][generator.random.usize(..6)], generator.keys());
            let ddl = format!("CREATE INDEX new ON t{table} ({})", keys.join(", "));
            let queries: Vec<_> = (0..QUERIES_PER_INDEX).map(|_| generator.query(table, &keys)).collect();
            let plans =
                |session: &mut dyn Session| queries.iter().map(|sql| plan(session, sql).raw).collect::<Vec<_>>();
            let (mut sandbox, before) = (app.sandbox(false), plans(&mut *app.open()));
            assert_eq!(plans(sandbox.session()), before);
            sandbox.create_index(&index(&ddl)).unwrap();
            let samples = if keeps_samples { "" } else { "DROP TABLE sqlite_stat4" };
            generator.connection.execute_batch(&format!("{ddl}; ANALYZE new; {samples}")).unwrap();
            for (at, (sampled, real)) in plans(sandbox.session()).into_iter().zip(plans(&mut *app.open())).enumerate() {
                (cases, changed) = (cases + 1, changed + usize::from(real != before[at]));
                if sampled != real {
                    disagreements.push(format!("seed {seed}, {ddl}: {}\n{sampled}\n{real}", queries[at]));
                }
            }
            generator.connection.execute_batch("DROP INDEX new").unwrap();
        }
    }
    println!("{} of {cases} plans agree; the index changed {changed}", cases - disagreements.len());
    assert!(changed > cases / 3, "too few cases put the index to the test");
    assert!(disagreements.len() * 50 <= cases, "{}", disagreements.join("\n\n"));
}
