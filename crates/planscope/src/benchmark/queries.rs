//! A benchmark's queries, phase by phase.

use planscope_core::run::Phase;
use planscope_engines as engines;
use planscope_tpc::tpch;

use super::{Benchmark, Name};
use crate::run::Schedule;
use crate::workload::Entry;
use crate::{Error, Result, Statement, Workload};

impl Benchmark {
    /// All that `schedule` runs: the benchmark's queries or the user's `own`, and of those `only` some, if any is named.
    pub fn workload(
        self,
        platform: &str,
        own: Option<Workload>,
        only: &[String],
        schedule: &Schedule,
        connection: &engines::Options,
    ) -> Result<Workload> {
        let maintains = schedule.has(Phase::Maintenance);
        if maintains && self.name == Name::Tpcds {
            return Err(Error::usage("planscope has no TPC-DS data maintenance. Ask for --phases power,throughput"));
        }
        if maintains && !["sqlite", "duckdb", "postgresql"].contains(&platform) {
            return Err(Error::usage(format!(
                "planscope maintains no data on {platform}. Ask for --phases power,throughput"
            )));
        }
        let mut reads = schedule.clone();
        reads.phases.retain(|phase| *phase != Phase::Maintenance);
        let mut workload = match (own, self.name) {
            (Some(own), _) => reads.spread(&own.select(only)?)?,
            (None, Name::Tpcds) => reads.spread(&tpcds_queries(connection)?.select(only)?)?,
            (None, Name::Tpch) => {
                let wanted = Workload { entries: self.tpch_stream(platform, 0, None) }.select(only)?.entries;
                reads.spread_with(|stream, seed| {
                    let mut entries = self.tpch_stream(platform, stream, seed);
                    entries.retain(|entry| wanted.iter().any(|wanted| wanted.id == entry.id));
                    entries
                })
            }
        };
        if maintains {
            let refresh = |(id, sql): (&str, &str)| Entry { phase: Phase::Maintenance, ..entry(id.into(), sql.into()) };
            workload.entries.extend(tpch::REFRESH_STATEMENTS.map(refresh));
        }
        if platform == "sail" {
            super::remote::name_tables(self, &mut workload);
        }
        Ok(workload)
    }

    fn tpch_stream(self, platform: &str, stream: u32, seed: Option<u64>) -> Vec<Entry> {
        let query = |number| Some(entry(numbered(number), tpch::query(number, platform, self.scale, seed)?));
        tpch::stream_order(stream).into_iter().filter_map(query).collect()
    }
}

fn tpcds_queries(connection: &engines::Options) -> Result<Workload> {
    // The settings are meant for the engine under test, which need not be DuckDB.
    let queries = engines::tpcds_queries(&engines::Options { settings: Vec::new(), ..connection.clone() });
    let queries = queries.map_err(|_| {
        Error::usage(
            "planscope may not ship the TPC-DS queries. Give them with --workload, or run `INSTALL tpcds` in DuckDB, \
             whose extension has them",
        )
    })?;
    Ok(Workload { entries: (1..).zip(queries).map(|(number, sql)| entry(numbered(number), sql)).collect() })
}

fn numbered(number: u8) -> String {
    format!("q{number:02}")
}

fn entry(id: String, sql: String) -> Entry {
    Entry { id, statement: Statement::new(sql), ..Entry::default() }
}
