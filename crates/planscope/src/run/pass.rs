//! The three passes over a workload's queries: inspect, time, capture.

use std::collections::{HashMap, HashSet};
use std::time::Instant;

use planscope_core::{Query, Statement};
use planscope_engines::{Effect, Result, Session};

use super::{Capture, Options, Progress, timing};
use crate::error::survivable;

pub const UNBOUND: &str = "its placeholders have no values";

/// Every method's error is one that ends the session. A query's own is recorded in the query.
pub struct Passes<'a> {
    pub session: &'a mut dyn Session,
    /// Opens a session for a throughput stream.
    pub connect: timing::Connect<'a>,
    pub options: &'a Options,
    /// The ids of the queries whose plans are wanted.
    pub captured: HashSet<String>,
    pub progress: &'a mut dyn FnMut(Progress),
}

pub struct Job<'q> {
    pub query: &'q mut Query,
    pub effect: Effect,
}

impl Passes<'_> {
    /// A write that may run divides the workload: the reads before it are timed and captured first, so that each
    /// read's time and plan come from the same data, and a statement can use what an earlier one created.
    pub fn run(mut self, queries: &mut [Query]) -> Result<()> {
        let (mut jobs, total) = (Vec::new(), queries.len());
        for (done, query) in queries.iter_mut().enumerate() {
            (self.progress)(Progress::new("checking", &query.id, done, total));
            let Some(inspection) = recorded(self.session.inspect(&query.statement), &mut query.error)? else {
                continue;
            };
            query.relations = inspection.relations;
            let runs_as_write = match &inspection.effect {
                Effect::Read(_) => false,
                Effect::Write { .. } | Effect::Utility { .. } if self.options.allow_writes => true,
                Effect::Write { reason } | Effect::PlanOnly { reason } | Effect::Utility { reason } => {
                    query.not_executed = Some(reason.clone());
                    false
                }
                Effect::Unbound => {
                    query.not_executed = Some(UNBOUND.to_owned());
                    false
                }
            };
            jobs.push(Job { query, effect: inspection.effect });
            if runs_as_write {
                self.time_and_capture(&mut jobs)?;
                jobs.pop().map_or(Ok(()), |write| self.write(write.query))?;
                jobs.clear();
            }
        }
        self.time_and_capture(&mut jobs)
    }

    /// The power phase, then the streams, and only then any capture.
    fn time_and_capture(&mut self, jobs: &mut [Job]) -> Result<()> {
        let (power, streamed): (Vec<_>, _) = jobs.iter_mut().partition(|job| job.query.stream == 0);
        let (mut done, total) = (0, timing::executions(self.options, power.len()));
        timing::in_rounds(self.session, self.options, power, |subject| {
            (self.progress)(Progress { activity: "timing", subject, done, total });
            done += 1;
        })?;
        let streams = timing::in_streams(self.connect, self.options, streamed, self.progress)?;
        self.capture(jobs, streams)
    }

    /// Each query is captured on the session that ran it, which is warm.
    fn capture(&mut self, jobs: &mut [Job], mut streams: timing::Sessions) -> Result<()> {
        let total = jobs.len();
        let mut first_with: HashMap<Statement, &Query> = HashMap::new();
        for (done, Job { query, effect }) in jobs.iter_mut().enumerate() {
            let wanted = self.options.capture != Capture::Off && self.captured.contains(&query.id);
            if !wanted || query.error.is_some() || matches!(effect, Effect::Utility { .. }) {
                continue;
            }
            if let Some(twin) = first_with.get(&query.statement) {
                (query.plan, query.capture_error) = (twin.plan.clone(), twin.failure().map(String::from));
                query.plan_capture_time_ms = twin.plan_capture_time_ms;
                continue;
            }
            (self.progress)(Progress::new("capturing", &query.id, done, total));
            let session = streams.get_mut(&query.stream).map_or(&mut *self.session, |session| &mut **session);
            let start = Instant::now();
            let plan = match effect {
                Effect::Read(read) if self.options.capture == Capture::Measured => session.measure(read),
                _ => session.plan(&query.statement),
            };
            query.plan_capture_time_ms = Some(milliseconds(start.elapsed()));
            // A read that was never timed has not been shown to work, so the failure is its own.
            let untried = matches!(effect, Effect::Read(_)) && query.executions.is_empty();
            query.plan =
                recorded(plan, if untried { &mut query.error } else { &mut query.capture_error })?.map(Into::into);
            first_with.insert(query.statement.clone(), query);
        }
        Ok(())
    }

    fn write(&mut self, query: &mut Query) -> Result<()> {
        if let Some(fetched) = recorded(self.session.write(&query.statement), &mut query.error)? {
            timing::add_execution(query, fetched, 1, false);
        }
        Ok(())
    }
}

/// Keeps a statement's failure in `slot`, and passes on one that ends the session.
pub fn recorded<T>(result: Result<T>, slot: &mut Option<String>) -> Result<Option<T>> {
    Ok(survivable(result)?.inspect_err(|error| *slot = Some(error.to_string())).ok())
}

pub fn milliseconds(elapsed: std::time::Duration) -> f64 {
    elapsed.as_nanos() as f64 / 1e6
}
