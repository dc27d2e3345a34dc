//! The refresh functions: RF1 adds a thousandth more orders, and RF2 removes the oldest thousandth.

use tpchgen::generators::{LineItem, LineItemGenerator, Order, OrderGenerator};

use super::tables::{LINEITEM, ORDERS};
use crate::table::lines;
use crate::{Data, Definition, Table};

/// Each statement's id and SQL, in the order in which they run. They read the tables of [`refresh_sets`].
pub const REFRESH_STATEMENTS: [(&str, &str); 4] = [
    ("rf1_orders", "insert into orders select * from new_orders"),
    ("rf1_lineitem", "insert into lineitem select * from new_lineitem"),
    ("rf2_lineitem", "delete from lineitem where l_orderkey in (select orderkey from old_orders)"),
    ("rf2_orders", "delete from orders where o_orderkey in (select orderkey from old_orders)"),
];

/// The tables that the refresh functions change.
pub const REFRESHED_TABLES: [&str; 2] = [ORDERS.name, LINEITEM.name];

/// A refresh set is one part in this many of the orders.
const PARTS: i32 = 1000;

/// Orders take the first 8 of every 32 keys, and leave the next 8 to the first refresh set.
const KEY_GAP: i64 = 8;

/// The rows to insert and the keys to delete, as tables to load before the refresh functions run.
pub fn refresh_sets(scale: f64) -> Vec<Table> {
    let count = OrderGenerator::calculate_row_count(scale, 1, PARTS);
    // The generators go on past the table's last part, and those orders move into the gaps at its start.
    let moved = move |key: i64| {
        let position = key / 32 * 8 + key % 8 - count * i64::from(PARTS);
        OrderGenerator::make_order_key(position) + KEY_GAP
    };
    let orders = move |_| {
        let orders = generator!(OrderGenerator, scale, PARTS + 1, PARTS).into_iter();
        lines(orders.map(|order| Order { o_orderkey: moved(order.o_orderkey), ..order }))
    };
    let items = move |_| {
        let items = generator!(LineItemGenerator, scale, PARTS + 1, PARTS).into_iter();
        lines(items.map(|item| LineItem { l_orderkey: moved(item.l_orderkey), ..item }))
    };
    let keys = move |_| (1..=count).map(|position| format!("{}\n", OrderGenerator::make_order_key(position))).collect();
    let staged = |name, columns, data| Table { definition: Definition::new(name, columns, "", &[]), data };
    vec![
        staged("new_orders", ORDERS.columns, Data::new(1, orders)),
        staged("new_lineitem", LINEITEM.columns, Data::new(1, items)),
        staged("old_orders", "orderkey BIGINT", Data::new(1, keys)),
    ]
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn keys(table: &Table) -> BTreeSet<i64> {
        let text: String = (0..table.data.chunks).map(&*table.data.chunk).collect();
        text.lines().map(|row| row.split('|').next().unwrap().parse().unwrap()).collect()
    }

    #[test]
    fn new_orders_fill_gaps_and_old_ones_exist() {
        let existing = keys(&crate::tpch::tables(0.01)[6]);
        let [orders, items, old] = refresh_sets(0.01).iter().map(keys).collect::<Vec<_>>().try_into().unwrap();
        assert_eq!((orders.len(), old.len(), orders.first()), (15, 15, Some(&9)));
        assert_eq!(orders, items);
        assert!(orders.is_disjoint(&existing) && old.is_subset(&existing));
    }
}
