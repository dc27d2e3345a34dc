//! The tables behind the names that plans print.

use planscope_core::Op;

use super::*;

const MORE: &str = "
    CREATE VIEW big AS SELECT t.* FROM orders t WHERE t.day > 300;
    CREATE VIEW tiers AS SELECT tier, count(*) AS n FROM customers t GROUP BY tier;
    CREATE TABLE \"order lines\" (a, b, PRIMARY KEY (a, b)) WITHOUT ROWID;
    CREATE VIRTUAL TABLE docs USING fts5(body);";

#[test]
fn aliases_resolve_in_every_scope() {
    let session = &mut *App::new(&format!("{SHOP} {MORE}")).open();
    for (sql, expected) in [
        ("SELECT * FROM orders b CROSS JOIN main.customers AS s ON s.id = b.customer_id", "orders customers"),
        ("SELECT * FROM ORDERS, main.customers", "orders customers"),
        ("SELECT * FROM orders customers CROSS JOIN customers orders", "orders customers"),
        ("SELECT * FROM big CROSS JOIN customers t ON t.id = big.customer_id", "orders customers"),
        ("SELECT * FROM tiers x CROSS JOIN big", "(tiers) customers orders"),
        ("SELECT id FROM orders t UNION ALL SELECT id FROM customers t", "orders customers"),
        ("SELECT * FROM orders t WHERE id = (SELECT max(tier) FROM customers t)", "orders customers"),
        ("SELECT * FROM orders t WHERE id IN (SELECT tier FROM customers t WHERE id > 5)", "orders customers"),
        ("SELECT * FROM orders t WHERE id < (SELECT tier FROM customers t WHERE id = 5)", "orders customers"),
        ("SELECT * FROM orders t WHERE id = 1 OR customer_id = (SELECT tier FROM customers t)", "orders customers"),
        ("SELECT * FROM big LEFT JOIN customers t ON t.email = big.note", "orders customers"),
        ("SELECT * FROM big RIGHT JOIN customers t ON t.id = big.day", "orders customers customers"),
        ("SELECT (SELECT count(*) FROM customers) FROM orders customers", "orders customers"),
        ("WITH orders AS MATERIALIZED (SELECT * FROM customers o) SELECT * FROM orders o", "(orders) customers"),
        ("WITH orders AS MATERIALIZED (SELECT * FROM main.orders) SELECT * FROM orders", "(orders) orders"),
        (
            "WITH RECURSIVE up(id) AS (VALUES (1) UNION SELECT t.day FROM up u JOIN orders t USING (id))
             SELECT * FROM up t CROSS JOIN customers u",
            "(up) (up) orders customers",
        ),
        ("SELECT * FROM (SELECT DISTINCT day FROM orders) customers", "(customers) orders"),
        ("SELECT * FROM [order lines] \"a USING b\" WHERE a = 1", "order lines"),
        ("SELECT * FROM docs('word') d CROSS JOIN json_each(d.body) j", "docs (json_each)"),
        ("SELECT * FROM sqlite_master m", "sqlite_master"),
        ("SELECT * FROM orders o WHERE day IN (SELECT id FROM customers c) OR note = ''", "orders customers"),
        ("UPDATE OR IGNORE orders AS t SET day = (SELECT tier FROM customers t WHERE t.id = day)", "orders customers"),
    ] {
        let plan = plan(session, sql);
        let names = plan.nodes().filter_map(|node| match node.op {
            Op::Scan => node.table.clone(),
            Op::CteScan | Op::Function => node.label.as_ref().map(|label| format!("({label})")),
            _ => None,
        });
        assert_eq!(names.collect::<Vec<_>>().join(" "), expected, "{sql}\n{}", plan.raw);
    }
}

#[test]
fn renaming_aliases_keeps_the_fingerprints() {
    let session = &mut *App::new(SHOP).open();
    let [short, long] = [("b", "s"), ("sale", "buyer")].map(|(order, customer)| {
        let from = format!("(SELECT * FROM orders LIMIT 9) {order} JOIN customers {customer}");
        plan(session, &format!("SELECT * FROM {from} ON {customer}.id = customer_id ORDER BY day"))
    });
    assert!(long.nodes().any(|node| node.alias.as_deref() == Some("buyer")));
    assert_eq!(short.fingerprints(), long.fingerprints());
}

#[test]
fn relations_are_found_through_views() {
    let session = &mut *App::new(&format!("{SHOP} {MORE}")).open();
    for (sql, expected) in [
        ("SELECT count(*) FROM BIG JOIN customers USING (id)", "big customers orders"),
        ("SELECT body IS DISTINCT FROM customers, 1 AS orders FROM (SELECT *, 1 AS customers FROM docs)", "docs"),
        ("INSERT INTO docs (body) SELECT n FROM tiers", "customers docs tiers"),
    ] {
        assert_eq!(session.inspect(&Statement::new(sql)).unwrap().relations.join(" "), expected, "{sql}");
    }
}

#[test]
fn an_extreme_is_searched_for_only_where_an_order_finds_it() {
    use planscope_core::plan::Access::{Scan, Search};
    let session = &mut *App::new(&format!("{SHOP} CREATE INDEX by_tier ON customers (tier, email)")).open();
    for (sql, access) in [
        ("SELECT max(id) FROM orders", Search),
        ("SELECT min(customer_id), note FROM orders", Search),
        ("SELECT max(day), note FROM orders", Scan),
        ("SELECT min(day) FROM orders WHERE day > (SELECT max(id) FROM customers)", Scan),
        ("SELECT max(email) FROM customers", Scan),
    ] {
        assert_eq!(plan(session, sql).root.access, Some(access), "{sql}");
        assert_eq!(work(session, sql).1 < 100, access == Search, "{sql}");
    }
}
