//! TPC-DS: its 24 tables, with the rows that dsdgen gives them. Its queries are not ours to ship.

mod schema;

use tpcdsgen::config::{self, SessionBuilder};
use tpcdsgen::row;

use crate::table::lines;
use crate::{Data, Definition, Table};

/// Below this, there are too few items for an order's to differ, and keys repeat.
pub const MIN_SCALE: f64 = 0.01;
/// The largest that the specification defines.
pub const MAX_SCALE: f64 = 100_000.0;

/// Rows, or orders of about ten rows: a few megabytes of text at most.
const CHUNK_SIZE: u64 = 2_000;

/// `None` if the scale is not a positive number.
pub fn tables(scale: f64) -> Option<Vec<Table>> {
    let session = SessionBuilder::new().with_scale_factor(scale).build().ok()?;
    // Returns are drawn from sales, so their generators count sales.
    macro_rules! generated {
        ($definition:ident, $generator:ident, $counted:ident) => {{
            let (session, count) = (session.clone(), session.get_scaling().get_row_count(config::Table::$counted));
            let chunk = move |at: usize| {
                let mut rows = row::$generator::new(session.clone(), count);
                rows.set_source_row_range(at as u64 * CHUNK_SIZE + 1, (at as u64 + 1) * CHUNK_SIZE);
                lines(rows)
            };
            let definition = Definition { nullable: true, ..schema::$definition };
            Table { definition, data: Data::new(count.div_ceil(CHUNK_SIZE) as usize, chunk) }
        }};
    }
    Some(vec![
        generated!(CALL_CENTER, CallCenterRowGenerator, CallCenter),
        generated!(CATALOG_PAGE, CatalogPageRowGenerator, CatalogPage),
        generated!(CATALOG_RETURNS, CatalogReturnsRowGenerator, CatalogSales),
        generated!(CATALOG_SALES, CatalogSalesRowGenerator, CatalogSales),
        generated!(CUSTOMER, CustomerRowGenerator, Customer),
        generated!(CUSTOMER_ADDRESS, CustomerAddressRowGenerator, CustomerAddress),
        generated!(CUSTOMER_DEMOGRAPHICS, CustomerDemographicsRowGenerator, CustomerDemographics),
        generated!(DATE_DIM, DateDimRowGenerator, DateDim),
        generated!(HOUSEHOLD_DEMOGRAPHICS, HouseholdDemographicsRowGenerator, HouseholdDemographics),
        generated!(INCOME_BAND, IncomeBandRowGenerator, IncomeBand),
        generated!(INVENTORY, InventoryRowGenerator, Inventory),
        generated!(ITEM, ItemRowGenerator, Item),
        generated!(PROMOTION, PromotionRowGenerator, Promotion),
        generated!(REASON, ReasonRowGenerator, Reason),
        generated!(SHIP_MODE, ShipModeRowGenerator, ShipMode),
        generated!(STORE, StoreRowGenerator, Store),
        generated!(STORE_RETURNS, StoreReturnsRowGenerator, StoreSales),
        generated!(STORE_SALES, StoreSalesRowGenerator, StoreSales),
        generated!(TIME_DIM, TimeDimRowGenerator, TimeDim),
        generated!(WAREHOUSE, WarehouseRowGenerator, Warehouse),
        generated!(WEB_PAGE, WebPageRowGenerator, WebPage),
        generated!(WEB_RETURNS, WebReturnsRowGenerator, WebSales),
        generated!(WEB_SALES, WebSalesRowGenerator, WebSales),
        generated!(WEB_SITE, WebSiteRowGenerator, WebSite),
    ])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_field_fits_its_column() {
        let tables = tables(MIN_SCALE).unwrap();
        assert_eq!(tables.len(), 24);
        for Table { definition, data } in tables {
            let text = (data.chunk)(data.chunks - 1);
            assert!(!text.is_empty() && !text.contains('\\'), "{}", definition.name);
            for row in text.lines() {
                assert_eq!(row.split('|').count(), definition.columns.split(", ").count(), "{row}");
                for (field, column) in row.split('|').zip(definition.columns.split(", ")) {
                    let fits = match column.split([' ', '(']).nth(1).unwrap() {
                        "INTEGER" | "BIGINT" => field.parse::<i32>().is_ok(),
                        "DECIMAL" => field.parse::<f64>().is_ok(),
                        "DATE" => field.len() == "2000-01-01".len(),
                        _ => field != "NULL",
                    };
                    assert!(fits || field.is_empty(), "{column}: {field}");
                }
            }
        }
    }
}
