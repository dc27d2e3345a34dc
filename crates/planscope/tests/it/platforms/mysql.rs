//! What is particular to MySQL and MariaDB.

use std::assert_matches;

use planscope::engines::{Effect, Options};
use planscope::{Op, Statement};

use super::{Shop, held_back, open, read};

fn shops() -> impl Iterator<Item = Shop> {
    ["mysql", "mariadb"].into_iter().filter_map(Shop::on)
}

#[test]
fn aliases_become_tables_through_views_too() {
    for mut shop in shops() {
        shop.execute(
            "CREATE TABLE customers AS SELECT DISTINCT customer AS id FROM orders;
             CREATE INDEX by_customer ON orders (customer);
             CREATE VIEW recent AS SELECT x.* FROM orders x WHERE x.id > 5",
        );
        let query = Statement::new("SELECT * FROM customers AS orders JOIN recent r ON r.customer = orders.id");
        let mut session = shop.session();
        let query = read(&mut *session, &query);
        for plan in [session.plan(query.statement()).unwrap(), session.measure(&query).unwrap()] {
            let scans = plan.nodes().filter(|node| node.op == Op::Scan);
            let mut names: Vec<_> = scans.map(|scan| (scan.table.as_deref(), scan.alias.as_deref())).collect();
            names.sort_unstable();
            assert_eq!(names, [(Some("customers"), Some("orders")), (Some("orders"), Some("x"))], "{}", shop.platform);
        }
        let keys = session.inspect(query.statement()).unwrap().relations;
        assert_eq!(keys, ["customers", "orders"]);
        assert_eq!(session.describe(&keys).unwrap()[1].indexes[0].definition, "BTREE (customer)");
    }
}

#[test]
fn a_write_is_planned_and_a_function_cannot_write_even_while_planning() {
    for mut shop in shops() {
        shop.execute(
            "CREATE TABLE log (n INT) ENGINE = MyISAM;
             CREATE INDEX by_id ON orders (id);
             CREATE FUNCTION liar() RETURNS INT DETERMINISTIC READS SQL DATA BEGIN INSERT INTO log VALUES (1); RETURN 1; END;
             CREATE VIEW hidden AS SELECT liar() AS n",
        );
        let mut session = shop.session();
        let update = Statement::new("UPDATE orders o SET note = 'x' WHERE o.id = 1");
        assert_matches!(session.inspect(&update).unwrap().effect, Effect::Write { .. }, "{}", shop.platform);
        assert!(session.plan(&update).unwrap().nodes().any(|node| node.table.as_deref() == Some("orders")));

        let outfile = format!("SELECT 1 /*! INTO OUTFILE '{}' */", shop.name);
        for sql in [
            "SELECT * FROM orders WHERE id = (SELECT liar())",
            "SELECT * FROM hidden",
            "SELECT * FROM (SELECT `liar`() AS n LIMIT 1) t",
            "DELETE FROM orders WHERE id = (SELECT n FROM hidden)",
            "UPDATE orders SET note = '' WHERE id = liar()",
            "SELECT GET_LOCK('a', 0)",
            "SELECT * FROM orders FOR UPDATE",
            "SELECT * FROM orders LOCK IN SHARE MODE",
            &outfile,
        ] {
            held_back(&mut *session, &Statement::new(sql));
        }
        assert_eq!(shop.rows("SELECT * FROM log"), 0);
        assert_eq!(shop.rows("SELECT * FROM orders WHERE note LIKE 'n%'"), 1000);
    }
}

#[test]
fn a_quote_that_the_server_ends_elsewhere_hides_nothing() {
    for mut shop in shops() {
        let settings = vec![("sql_mode".into(), "NO_BACKSLASH_ESCAPES".into())];
        let mut session = open(&shop.url, &Options { settings, ..Options::default() });
        held_back(&mut *session, &Statement::new(r"SELECT 'a\'; COMMIT; DELETE FROM orders; -- '"));
        assert_eq!(shop.rows("SELECT * FROM orders"), 1000);
    }
}

#[test]
fn what_the_optimizer_reads_while_planning_is_counted() {
    for mut shop in shops() {
        shop.execute("CREATE INDEX by_id ON orders (id)");
        let mut session = shop.session();
        let query = Statement::new("SELECT * FROM orders WHERE id = (SELECT MAX(LENGTH(note)) FROM orders)");
        let query = read(&mut *session, &query);
        let [first, second] = [(); 2].map(|()| session.measure(&query).unwrap().work().unwrap().rows);
        assert!(first == second && first >= 1000, "{first}, {second}");
    }
}
