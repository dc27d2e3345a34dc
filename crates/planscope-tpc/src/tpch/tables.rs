//! The tables, with the rows that dbgen gives them.

use std::sync::LazyLock;

use tpchgen::distribution::Distributions;
use tpchgen::generators::{
    CustomerGenerator, LineItemGenerator, NationGenerator, OrderGenerator, PartGenerator, PartSuppGenerator,
    RegionGenerator, SupplierGenerator,
};
use tpchgen::text::TextPool;

use crate::table::lines;
use crate::{Data, Definition, Table};

/// About a megabyte of text: enough to hide the cost of starting a generator, and little to hold.
const CHUNK_ROWS: f64 = 8_000.0;

const REGION: Definition =
    Definition::new("region", "r_regionkey INTEGER, r_name VARCHAR(25), r_comment VARCHAR(152)", "r_regionkey", &[]);

const NATION: Definition = Definition::new(
    "nation",
    "n_nationkey INTEGER, n_name VARCHAR(25), n_regionkey INTEGER, n_comment VARCHAR(152)",
    "n_nationkey",
    &[],
);

const SUPPLIER: Definition = Definition::new(
    "supplier",
    "s_suppkey INTEGER, s_name VARCHAR(25), s_address VARCHAR(40), s_nationkey INTEGER, s_phone VARCHAR(15), \
     s_acctbal DECIMAL(15,2), s_comment VARCHAR(101)",
    "s_suppkey",
    &["s_nationkey"],
);

const CUSTOMER: Definition = Definition::new(
    "customer",
    "c_custkey INTEGER, c_name VARCHAR(25), c_address VARCHAR(40), c_nationkey INTEGER, c_phone VARCHAR(15), \
     c_acctbal DECIMAL(15,2), c_mktsegment VARCHAR(10), c_comment VARCHAR(117)",
    "c_custkey",
    &["c_nationkey"],
);

const PART: Definition = Definition::new(
    "part",
    "p_partkey INTEGER, p_name VARCHAR(55), p_mfgr VARCHAR(25), p_brand VARCHAR(10), p_type VARCHAR(25), \
     p_size INTEGER, p_container VARCHAR(10), p_retailprice DECIMAL(15,2), p_comment VARCHAR(23)",
    "p_partkey",
    &[],
);

const PARTSUPP: Definition = Definition::new(
    "partsupp",
    "ps_partkey INTEGER, ps_suppkey INTEGER, ps_availqty INTEGER, ps_supplycost DECIMAL(15,2), ps_comment VARCHAR(199)",
    "ps_partkey, ps_suppkey",
    &["ps_suppkey"],
);

pub const ORDERS: Definition = Definition::new(
    "orders",
    "o_orderkey BIGINT, o_custkey INTEGER, o_orderstatus VARCHAR(1), o_totalprice DECIMAL(15,2), o_orderdate DATE, \
     o_orderpriority VARCHAR(15), o_clerk VARCHAR(15), o_shippriority INTEGER, o_comment VARCHAR(79)",
    "o_orderkey",
    &["o_custkey", "o_orderdate"],
);

pub const LINEITEM: Definition = Definition::new(
    "lineitem",
    "l_orderkey BIGINT, l_partkey INTEGER, l_suppkey INTEGER, l_linenumber INTEGER, l_quantity DECIMAL(15,2), \
     l_extendedprice DECIMAL(15,2), l_discount DECIMAL(15,2), l_tax DECIMAL(15,2), l_returnflag VARCHAR(1), \
     l_linestatus VARCHAR(1), l_shipdate DATE, l_commitdate DATE, l_receiptdate DATE, l_shipinstruct VARCHAR(25), \
     l_shipmode VARCHAR(10), l_comment VARCHAR(44)",
    "l_orderkey, l_linenumber",
    &["l_partkey, l_suppkey", "l_suppkey", "l_shipdate"],
);

pub fn tables(scale: f64) -> Vec<Table> {
    let lists = Distributions::static_default();
    let whole = |definition, rows: fn(&'static Distributions, &'static TextPool) -> String| Table {
        definition,
        data: Data::new(1, move |_| rows(lists, text_pool(scale))),
    };
    let in_parts = |definition, rows_at_scale_1: f64, rows: fn(f64, i32, i32) -> String| {
        let parts = (rows_at_scale_1 * scale / CHUNK_ROWS).ceil() as i32;
        Table { definition, data: Data::new(parts as usize, move |at| rows(scale, at as i32 + 1, parts)) }
    };
    let unkeyed = Definition { key: "", indexes: &["ps_partkey, ps_suppkey", "ps_suppkey"], ..PARTSUPP };
    vec![
        whole(REGION, |lists, pool| lines(RegionGenerator::new_with_distributions_and_text_pool(lists, pool))),
        whole(NATION, |lists, pool| lines(NationGenerator::new_with_distributions_and_text_pool(lists, pool))),
        in_parts(SUPPLIER, 1e4, |scale, part, parts| lines(generator!(SupplierGenerator, scale, part, parts))),
        in_parts(CUSTOMER, 1.5e5, |scale, part, parts| lines(generator!(CustomerGenerator, scale, part, parts))),
        in_parts(PART, 2e5, |scale, part, parts| lines(generator!(PartGenerator, scale, part, parts))),
        in_parts(if repeats_a_supplier(scale) { unkeyed } else { PARTSUPP }, 8e5, |scale, part, parts| {
            lines(PartSuppGenerator::new_with_text_pool(scale, part, parts, text_pool(scale)))
        }),
        in_parts(ORDERS, 1.5e6, |scale, part, parts| lines(generator!(OrderGenerator, scale, part, parts))),
        in_parts(LINEITEM, 6e6, |scale, part, parts| lines(generator!(LineItemGenerator, scale, part, parts))),
    ]
}

/// The text that comments are cut from. The specification's is 300 MB, and takes longer to make than a small scale takes
/// to load and run. It defines no scale below 1, so those get a shorter text of the same grammar.
pub fn text_pool(scale: f64) -> &'static TextPool {
    // Thousands of times the longest comment, and made in a few milliseconds.
    const SHORT_BYTES: i32 = 2 << 20;
    static SHORT: LazyLock<TextPool> = LazyLock::new(|| TextPool::new(SHORT_BYTES, Distributions::static_default()));
    if scale < 1.0 { &SHORT } else { TextPool::get_or_init_default() }
}

/// At some small scales the specification's formula gives a part the same supplier twice.
fn repeats_a_supplier(scale: f64) -> bool {
    // A part's suppliers lie a quarter of all suppliers plus at most 20 apart, which from 250 on cannot come full circle.
    const SAFE_SCALE: f64 = 0.025;
    let supplier =
        |part, number| tpchgen::generators::PartSuppGeneratorIterator::select_part_supplier(part, number, scale);
    let repeats = |part| (1..4).any(|number| supplier(part, number) == supplier(part, 0));
    scale < SAFE_SCALE && (1..=PartGenerator::calculate_row_count(scale, 1, 1)).any(repeats)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn chunks_add_up_to_whole_tables_with_true_keys() {
        for (scale, lineitems) in [(0.001, 6_005), (0.01, 60_175)] {
            for Table { definition, data } in tables(scale) {
                let text: String = (0..data.chunks).map(&*data.chunk).collect();
                let columns: Vec<_> = definition.columns.split(", ").map(|c| c.split(' ').next().unwrap()).collect();
                let mut keys = HashSet::new();
                for row in text.lines() {
                    assert_eq!(row.split('|').count(), columns.len(), "{row}");
                    let key = row.split('|').zip(&columns).filter(|(_, column)| definition.key.contains(**column));
                    assert!(keys.insert(key.collect::<Vec<_>>()) || definition.key.is_empty(), "{row}");
                }
                assert!(definition.name != "lineitem" || keys.len() == lineitems);
                assert_eq!(definition.key.is_empty(), definition.name == "partsupp" && scale == 0.001);
            }
        }
    }
}
