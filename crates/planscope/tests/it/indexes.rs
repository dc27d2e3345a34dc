//! `whatif` and `advise`.

use planscope_testkit::Postgres;
use serde_json::Value;

use crate::support::{Project, by_id};

const SHOP: &str = "
    CREATE TABLE customers (id INTEGER PRIMARY KEY, email TEXT, region_id INT);
    CREATE TABLE regions (id INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INT, created_at INT, status TEXT, note TEXT);
    INSERT INTO orders WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
    SELECT i, 1 + i * 7919 % 4000, i * 7717 % 100003, 'done', 'a note that makes the row as wide as a real one' FROM n;
    INSERT INTO customers SELECT id, 'user' || id, 1 + id % 400 FROM orders WHERE id <= 4000;
    INSERT INTO regions SELECT id, 'region' || id FROM orders WHERE id <= 400;";

const LATEST: &str = "--query 'select * from orders where customer_id = 42 order by created_at desc'";
const BY_CUSTOMER: &str = "--index 'create index by_customer on orders (customer_id, created_at desc)'";

const WORKLOAD: &str = "
-- name: latest
SELECT * FROM orders WHERE customer_id = 42 ORDER BY created_at DESC;
-- name: login
SELECT * FROM customers WHERE lower(email) = 'user7';
-- name: in_region
SELECT o.* FROM orders o JOIN customers c ON c.id = o.customer_id JOIN regions r ON r.id = c.region_id
WHERE r.name = 'region7';
-- name: all_notes
SELECT max(length(note)) FROM orders;";

/// A project with the shop in `db/app.db`, changed by `more`.
fn shop(more: &str) -> Project {
    let project = Project::new();
    project.write("workload.sql", WORKLOAD);
    project.write("db/app.db", "");
    execute(&project, &format!("{SHOP} {more}"));
    project
}

fn execute(project: &Project, script: &str) {
    rusqlite::Connection::open(project.path("db/app.db")).unwrap().execute_batch(script).unwrap();
}

fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}

#[test]
fn an_index_s_effect_is_told_with_and_without_measuring() {
    let project = shop("ANALYZE; PRAGMA journal_mode = wal");
    let before = project.snapshot("db");
    for (analyze, basis) in [("", "structure"), ("--analyze", "measured")] {
        let told = project.run(0, &format!("whatif db/app.db {LATEST} {BY_CUSTOMER} {analyze} --json")).json();
        assert_eq!([&told["verdict"], &told["basis"]], ["improved", basis]);
        let mut kinds = each(&told["changes"], "kind");
        kinds.sort_unstable();
        assert_eq!(kinds, ["index_added", "scan_to_search", "temp_btree_removed"]);
        assert_eq!(told["after"]["root"]["index"], "by_customer");
        assert!((200_000..320_000).contains(&told["indexes"][0]["bytes"].as_u64().unwrap()));
        assert_eq!(told["time"].is_object(), basis == "measured");
    }
    project.run(0, &format!("whatif db/app.db {LATEST} {BY_CUSTOMER} --format markdown")).says("```diff");
    assert!(project.snapshot("db") == before);
}

#[test]
fn a_useless_or_existing_index_is_called_so() {
    let project = shop("CREATE INDEX old ON orders (Customer_ID ASC, created_at DESC)");
    let whatif = |status, rest: &str| project.run(status, &format!("whatif db/app.db {LATEST} {rest}"));
    whatif(0, "--index 'create index on orders (note)'").says("would not be used");
    whatif(0, BY_CUSTOMER).says("old on orders · already exists");
    whatif(0, "--index 'create index i on orders (customer_id)'").says("old already begins with these keys");
    whatif(2, "--index 'create index old on orders (note)'").says("--drop-index");
    whatif(2, "--index 'create index i on orders (nothing_here)'").says("no such column");
    whatif(2, "--drop-index olt").says("Did you mean `old`?");
    whatif(0, "--drop-index old").says("regressed");
    whatif(1, "--drop-index old --index 'create index old on orders (note)' --fail-on-regression");
}

#[test]
fn nothing_but_one_create_index_is_taken() {
    let project = shop("");
    let before = project.snapshot("");
    for ddl in ["delete from orders", "attach \"x.db\" as x", "create index i on orders (note); drop table orders"] {
        project.run(2, &format!("whatif db/app.db {LATEST} --analyze --index '{ddl}'")).says("not one CREATE INDEX");
    }
    project.run(
        0,
        &format!("whatif db/app.db --query 'delete from orders where customer_id = ?' -p 1 {BY_CUSTOMER} --analyze"),
    );
    assert!(project.snapshot("") == before);
}

#[test]
fn a_workload_shows_who_gains_and_who_loses() {
    let project = shop("CREATE INDEX by_email ON customers (lower(email))");
    let line = format!("whatif db/app.db --workload workload.sql {BY_CUSTOMER} --drop-index by_email --analyze --json");
    let told = project.run(0, &line).json();
    let verdicts = ["latest", "login", "all_notes"].map(|id| &by_id(&told["queries"], id)["verdict"]);
    assert_eq!(verdicts, ["improved", "regressed", "unchanged"]);
    assert_eq!(told["indexes"][0]["used_by"], serde_json::json!(["login"]));
}

#[cfg(target_os = "linux")]
#[test]
fn a_killed_process_leaves_no_clone() {
    // Too large for SQLite's cache, so that the clone reaches the disk.
    let project = shop("CREATE TABLE ballast AS SELECT zeroblob(8000000)");
    project.write("tmp/kept", "");
    let endless = "with recursive n(i) as (select 1 union all select i + 1 from n) select count(*) from n";
    let mut command =
        project.command(&format!("whatif db/app.db --query '{endless}' {BY_CUSTOMER} --analyze --timeout 60"));
    let mut child = command.env("SQLITE_TMPDIR", project.path("tmp")).spawn().unwrap();
    let open_files = format!("/proc/{}/fd", child.id());
    let is_clone = |file: std::fs::DirEntry| {
        let path = std::fs::read_link(file.path()).unwrap_or_default();
        path.starts_with(project.path("tmp")) && path.to_string_lossy().ends_with("(deleted)")
    };
    while !std::fs::read_dir(&open_files).unwrap().flatten().any(is_clone) {
        assert!(child.try_wait().unwrap().is_none(), "it made no clone");
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    child.kill().and(child.wait()).unwrap();
    assert_eq!(project.snapshot("tmp").len(), 1);
}

#[test]
fn duckdb_tries_an_index_on_a_clone() {
    let project = Project::new();
    let Some(database) = project.databases().into_iter().find(|database| database.platform == "duckdb") else { return };
    database.execute(&format!("{SHOP} CREATE INDEX by_email ON customers (email)"));
    let before = project.snapshot("");
    let query = "--query 'select * from orders where customer_id = 42'";
    let told = project
        .run(0, &format!("whatif app.duckdb {query} --index 'create index i on orders (customer_id)' --json"))
        .json();
    assert_eq!([&told["verdict"], &told["method"], &told["indexes"][0]["used_by"][0]], ["improved", "clone", "query"]);
    assert!(told["indexes"][0]["bytes"].as_u64().unwrap() > 0);
    let login = "--query \"select * from customers where email = 'user7'\"";
    project.run(1, &format!("whatif app.duckdb {login} --drop-index by_email --fail-on-regression"));
    assert!(project.snapshot("") == before);
}

#[test]
fn advice_holds_when_it_is_really_applied() {
    for statistics in ["", "ANALYZE"] {
        let project = shop(&format!(
            "CREATE INDEX by_status ON orders (status, note); CREATE INDEX status_only ON orders (status);
             CREATE UNIQUE INDEX one_email ON customers (email); {statistics}"
        ));
        let before = project.snapshot("db");
        let advice = project.run(0, "advise db/app.db --workload workload.sql --json").json();
        assert!(project.snapshot("db") == before);
        let mut tables = each(&advice["indexes"], "table");
        tables.sort_unstable();
        assert_eq!(tables[..3], ["customers", "customers", "orders"], "{advice:#}");
        assert_eq!(["redundant", "unused"].map(|list| each(&advice[list], "name")), [["status_only"], ["by_status"]]);

        let indexes = advice["indexes"].as_array().unwrap().iter();
        let statements = indexes.flat_map(|index| [&index["sql"], &index["analyze"]]).filter_map(Value::as_str);
        execute(&project, &statements.collect::<Vec<_>>().join(";"));
        project.run(0, "run --db db/app.db --workload workload.sql --output after.json");
        let run = project.json("after.json");
        let work = |id| by_id(&run["queries"], id)["plan"]["work"]["total"].as_f64().unwrap();
        assert_eq!(
            ["latest", "login", "in_region", "all_notes"].map(work).iter().sum::<f64>(),
            advice["total"]["after"]
        );
        assert!(work("in_region") < 5_000.0, "{advice:#}");
        project.run(0, "advise db/app.db --workload workload.sql").says("No new index");
    }
}

#[test]
fn no_index_is_advised_that_harms_another_query() {
    // Without statistics, SQLite takes an index on `status` for a good way to find the rows that are done: all of them.
    let project = shop("UPDATE orders SET status = 'open' WHERE id = 7; CREATE INDEX by_time ON orders (created_at)");
    let open = "-- name: open\n-- calls: 1000\nSELECT * FROM orders WHERE status = 'open';";
    let done = "-- name: done\nSELECT * FROM orders WHERE status = 'done' AND created_at < 100;";
    project.write("open.sql", open);
    project.write("both.sql", format!("{open}\n{done}"));
    let advised = |workload: &str| project.run(0, &format!("advise db/app.db --workload {workload} --json")).json();
    assert_eq!(each(&advised("open.sql")["indexes"], "name"), ["orders_status_idx"]);
    assert_eq!(each(&advised("both.sql")["indexes"], "name"), ["orders_status_created_at_idx"]);
}

#[test]
fn what_cannot_run_is_advised_by_its_plan() {
    let project = shop("");
    let workload = "DELETE FROM orders WHERE customer_id = 1; SELECT * FROM customers WHERE email = ?;
                    SELECT * FROM regions WHERE name = ?; SELECT * FROM missing; VACUUM";
    project.write("other.sql", workload);
    let advice = project.run(0, "advise db/app.db --workload other.sql --json").json();
    assert_eq!(each(&advice["indexes"], "name"), ["orders_customer_id_idx", "customers_email_idx"]);
    let one = project.run(0, "advise db/app.db --workload other.sql --max-indexes 1");
    one.says("1 index advised").says("no such table: missing").says("judged by plan alone");
}

#[test]
fn postgresql_is_advised_through_hypopg() {
    let Some(mut server) = Postgres::on("PLANSCOPE_TEST_POSTGRES_HYPOPG") else { return };
    server.execute(&format!("{SHOP} CREATE INDEX by_status ON orders (status); CREATE EXTENSION hypopg; ANALYZE"));
    let project = Project::new();
    project.write("workload.sql", WORKLOAD);
    let told = project.run(0, &format!("whatif {} {LATEST} {BY_CUSTOMER} --json", server.url)).json();
    assert_eq!([&told["verdict"], &told["method"], &told["indexes"][0]["used_by"][0]], ["improved", "hypopg", "query"]);
    let advice = project.run(0, &format!("advise {} --workload workload.sql --json", server.url)).json();
    let statements = each(&advice["indexes"], "sql").join("\n");
    assert!(statements.contains("orders (customer_id") && statements.contains("(lower(email))"), "{statements}");
    assert_eq!(each(&advice["unused"], "name"), ["by_status"]);
    let indexes = server.client.query("SELECT FROM pg_indexes WHERE schemaname = 'public'", &[]).unwrap();
    assert_eq!(indexes.len(), 4);
}

#[test]
fn an_index_is_dropped_by_its_schema_and_name() {
    let Some(mut server) = Postgres::new() else { return };
    server.execute(&format!(
        "CREATE SCHEMA shop; SET search_path = shop; {SHOP} CREATE INDEX by_customer ON orders (customer_id); ANALYZE"
    ));
    let query = "--query 'select * from shop.orders where customer_id = 42'";
    let line = format!("whatif {} {query} --drop-index shop.by_customer --build --json", server.url);
    let told = Project::new().run(0, &line).json();
    let index = &told["indexes"][0];
    assert_eq!(
        [&told["verdict"], &index["table"], &index["used_by"][0], &index["sql"]],
        ["regressed", "orders", "query", "DROP INDEX shop.by_customer"]
    );
}

#[test]
fn postgresql_is_advised_by_real_indexes_that_are_rolled_back() {
    let Some(mut server) = Postgres::new() else { return };
    server.execute(&format!("{SHOP} ANALYZE"));
    let project = Project::new();
    project.write("workload.sql", WORKLOAD);
    let url = server.url.clone();
    let advise = |status, how: &str| project.run(status, &format!("advise {url} --workload workload.sql {how}"));
    advise(2, "").says("HypoPG").says("--build");
    advise(2, "--analyze").says("--build");

    let mut catalog = || -> String {
        let sql = "SELECT string_agg(concat_ws(' ', relname, relpages, reltuples), ', ' ORDER BY relname)
                   FROM pg_class WHERE relnamespace = 'public'::regnamespace";
        server.client.query_one(sql, &[]).unwrap().get(0)
    };
    let before = catalog();
    let [_, measured] = [("", "estimated"), ("--analyze", "measured")].map(|(analyze, basis)| {
        let advice = advise(0, &format!("--build {analyze} --json")).json();
        assert_eq!([&advice["method"], &advice["basis"]], ["rolled_back", basis]);
        let statements = each(&advice["indexes"], "sql").join("\n");
        assert!(statements.contains("orders (customer_id") && statements.contains("(lower(email))"), "{statements}");
        assert_eq!(catalog(), before);
        advice
    });

    server.execute(&each(&measured["indexes"], "sql").join(";"));
    let run = project.run(0, &format!("run --db {} --workload workload.sql --json", server.url)).json();
    let work = |query: &Value| query["plan"]["work"]["total"].as_f64().unwrap();
    let real: f64 = run["queries"].as_array().unwrap().iter().map(work).sum();
    assert!((0.95..1.05).contains(&(real / measured["total"]["after"].as_f64().unwrap())), "{real}: {measured:#}");
}
