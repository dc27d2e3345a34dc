//! Runs a query in the transaction that is open, to fetch its rows or to count its work.

use planscope_core::Plan;
use postgres::types::Type;

use super::Postgres;
use super::explain::ESTIMATE;
use super::inspect::Screened;
use super::wire::Parsed;
use crate::{Fetched, Result};

/// The first version whose EXPLAIN can fetch long values, which are stored out of line.
const SERIALIZES_FROM: u32 = 17;

/// How many pages of the catalog this connection has touched lately, or NULL if the server does not count.
/// The catalog's tables have fixed OIDs; these are the ones that parsing, planning and executing look things up in.
const CATALOG_PAGES: &str = "
    SELECT sum(pg_stat_get_xact_blocks_fetched(catalog)) FROM unnest(
        '{pg_aggregate,pg_am,pg_amop,pg_amproc,pg_attribute,pg_authid,pg_cast,pg_class,pg_collation,pg_constraint,
          pg_enum,pg_index,pg_language,pg_namespace,pg_opclass,pg_operator,pg_proc,pg_range,pg_statistic,
          pg_ts_config_map,pg_ts_dict,pg_type}'::regclass[]) catalog
    HAVING current_setting('track_counts')::bool";

/// The tables of long values, and their indexes, behind the relations in $1 and their partitions, unless empty.
const TOAST: &str = "
    WITH RECURSIVE tree(oid) AS (SELECT unnest($1) UNION SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = oid)
    SELECT unnest(ARRAY[indrelid, indexrelid]) FROM tree JOIN pg_class c USING (oid) JOIN pg_index ON indrelid = reltoastrelid
    WHERE pg_relation_size(c.reltoastrelid) > 0";

const PAGES_OF: &str = "SELECT sum(pg_stat_get_xact_blocks_fetched(oid))::int8 FROM unnest($1) oid";

/// EXPLAIN's options for counting work, on a server of this major version.
pub fn measuring(version: u32) -> String {
    format!("ANALYZE, BUFFERS{}, {ESTIMATE}", if version >= SERIALIZES_FROM { ", SERIALIZE" } else { "" })
}

impl Postgres {
    pub(super) fn fetch_here(&mut self, screened: &Screened) -> Result<Fetched> {
        let parsed = screened.parsed();
        let as_text =
            screened.needs_text.then(|| format!("SELECT planscope_rows::text FROM ({}\n) planscope_rows", parsed.sql));
        let mut fetched = self.connection.fetch(&Parsed { sql: as_text.as_deref().unwrap_or(parsed.sql), ..parsed })?;
        fetched.result.digest.take_if(|_| screened.calls.varies);
        Ok(fetched)
    }

    /// A connection fills its caches of the catalog as it goes, and those pages are charged to the query. So if any
    /// were read, it is measured again.
    pub(super) fn measure_here(&mut self, screened: &Screened) -> Result<Plan> {
        if self.version < SERIALIZES_FROM {
            let toast = self.connection.query(TOAST, &[(&screened.relations, Type::OID_ARRAY)])?;
            if !toast.is_empty() {
                return self.measure_with_long_values(screened, toast.iter().map(|row| row.get(0)).collect());
            }
        }
        if !screened.warm {
            let before = self.connection.text(CATALOG_PAGES)?;
            let plan = self.analyze(screened)?;
            if before.is_some() && before == self.connection.text(CATALOG_PAGES)? {
                return Ok(plan);
            }
        }
        self.analyze(screened)
    }

    /// Adds the pages of `toast` that really fetching the rows touches and that EXPLAIN does not.
    fn measure_with_long_values(&mut self, screened: &Screened, toast: Vec<u32>) -> Result<Plan> {
        let touched = |session: &mut Self| -> Result<i64> {
            Ok(session.connection.query(PAGES_OF, &[(&toast, Type::OID_ARRAY)])?[0].get(0))
        };
        if !screened.warm {
            self.fetch_here(screened)?;
        }
        let (start, mut plan, explained) = (touched(self)?, self.analyze(screened)?, touched(self)?);
        // Only the leader's share of a parallel plan is counted here, and that varies.
        if plan.nodes().any(|node| node.workers.is_some()) && explained > start {
            return Ok(plan);
        }
        self.fetch_here(screened)?;
        let missed = u64::try_from((touched(self)? - explained) - (explained - start)).unwrap_or(0);
        plan.counters.pages = plan.counters.pages.map(|pages| pages + missed);
        Ok(plan)
    }

    fn analyze(&mut self, screened: &Screened) -> Result<Plan> {
        let json = self.explain(&measuring(self.version), &screened.parsed())?;
        self.read_plan(json)
    }
}
