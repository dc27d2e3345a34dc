//! Repeats a run from its own record.

use planscope_core::run::Phase;
use planscope_engines::Platform;

use super::{Prepared, Progress, Request, Schedule};
use crate::benchmark::{Benchmark, Place};
use crate::workload::Entry;
use crate::{Error, Result, Run, Workload};

impl Request {
    /// Prepares to repeat `recorded` on this request's database. The request's settings follow the recorded ones.
    ///
    /// A run file may be a stranger's, so it never chooses the database and never brings a write that is executed.
    pub fn replay(&self, recorded: &Run, progress: &mut dyn FnMut(Progress)) -> Result<Prepared> {
        if recorded.queries.is_empty() || recorded.queries.iter().any(|query| query.statement.sql.is_empty()) {
            return Err(Error::usage("the file does not hold its queries' SQL. Replay one that `planscope run` wrote"));
        }
        let benchmark = recorded.benchmark.as_ref().map(|it| Benchmark::named(&it.name, it.scale)).transpose()?;
        let mut request = Self { benchmark, schedule: schedule(recorded), ..self.clone() };
        if request.db.is_none() && request.benchmark.is_some() {
            request.platform.get_or_insert_with(|| recorded.platform.clone());
        }
        let here = Place::named(request.db.as_deref(), request.platform.as_deref())?.platform().name;
        let is_same_platform = Platform::named(&recorded.platform).is_ok_and(|platform| platform.name == here);
        if let Some(procedure) = recorded.procedure.as_ref().filter(|_| is_same_platform) {
            request.connection.settings.splice(..0, procedure.set.clone());
        }
        request.prepare_with(progress, |platform| {
            let reads = recorded.queries.iter().filter(|query| query.phase != Phase::Maintenance);
            let reads = Workload { entries: reads.map(Entry::from).collect() }.select(&self.queries)?;
            let Some(benchmark) = request.benchmark else { return Ok(reads) };
            let generate =
                |own, only: &[String], schedule| benchmark.workload(platform, own, only, schedule, &self.connection);
            if !is_same_platform && reads.entries.iter().all(|entry| entry.source.is_none()) {
                // The same seed gives the same queries in this platform's own dialect.
                let ids: Vec<_> = reads.entries.into_iter().map(|entry| entry.id).collect();
                return generate(None, &ids, &request.schedule);
            }
            let refresh = generate(Some(Workload::default()), &[], &request.schedule)?;
            Ok(Workload { entries: [reads.entries, refresh.entries].concat() })
        })
    }
}

fn schedule(recorded: &Run) -> Schedule {
    let mut phases: Vec<_> = recorded.queries.iter().map(|query| query.phase).collect();
    phases.sort();
    phases.dedup();
    let streams = recorded.queries.iter().map(|query| query.stream).max().unwrap_or_default();
    Schedule { phases, streams, seed: recorded.benchmark.as_ref().and_then(|benchmark| benchmark.seed) }
}
