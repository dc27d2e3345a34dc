//! Runs a workload: time it first, then capture its plans in a pass of their own.

mod pass;
mod replay;
mod request;
mod save;
mod schedule;
mod timing;

use std::collections::BTreeSet;

use planscope_core::Run;
use planscope_core::run::Procedure;
use planscope_engines::{self as engines, Permission, Platform, Session, Target};

pub(crate) use pass::UNBOUND;
pub use request::{Prepared, Request};
pub use save::{RESULTS_FILE, save, save_in};
pub use schedule::Schedule;

use crate::{Error, Result, Workload};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// Executions of each query before those that count.
    pub warmup: u32,
    pub iterations: u32,
    pub capture: Capture,
    /// The ids of the queries whose plans are captured; all if empty.
    pub capture_only: Vec<String>,
    /// Runs each write, exactly once, instead of only planning it.
    pub allow_writes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capture {
    Off,
    /// Plans only: capture executes nothing.
    Estimated,
    /// Executes each read once more, counting its work.
    Measured,
}

impl Capture {
    pub fn new(capture_plans: bool, analyze_plans: bool) -> Self {
        match (capture_plans, analyze_plans) {
            (false, _) => Self::Off,
            (true, false) => Self::Estimated,
            (true, true) => Self::Measured,
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self { warmup: 1, iterations: 3, capture: Capture::Measured, capture_only: Vec::new(), allow_writes: false }
    }
}

impl Options {
    /// The defaults on `platform`. Where executions are billed, each query runs once and its plan is estimated.
    pub fn usual_on(platform: &Platform) -> Self {
        let frugal = Self { warmup: 0, iterations: 1, capture: Capture::Estimated, ..Self::default() };
        if platform.billed { frugal } else { Self::default() }
    }

    /// Plans and work, with no timed execution.
    pub fn untimed(capture: Capture) -> Self {
        Self { warmup: 0, iterations: 0, capture, ..Self::default() }
    }
}

/// Where a long job has got to.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// What is being done, such as `timing`.
    pub activity: &'a str,
    /// What it is being done to, such as a query's id.
    pub subject: &'a str,
    pub done: u64,
    pub total: u64,
}

/// Connects to `target` and runs `workload` there.
pub fn run(
    target: &Target,
    connection: &engines::Options,
    workload: &Workload,
    options: &Options,
    progress: &mut dyn FnMut(Progress),
) -> Result<Run> {
    if options.allow_writes && workload.entries.iter().any(|entry| entry.stream > 0) {
        return Err(Error::usage("every stream would repeat the writes. Leave out --allow-writes, or the streams"));
    }
    let permission = if options.allow_writes { Permission::Write } else { Permission::ReadOnly };
    let connect = || target.open(&engines::Options { permission, ..connection.clone() });
    let mut run = on_sessions(&mut *connect()?, &connect, workload, options, progress)?;
    run.target = Some(target.to_string());
    let plain = connection.settings.iter().filter(|(key, value)| !engines::is_secret_setting(key, value));
    run.procedure.get_or_insert_default().set.extend(plain.cloned());
    Ok(run)
}

/// Runs `workload` on an open session. A query that fails is recorded as failed, and an interrupt keeps what was measured.
pub fn on(
    session: &mut dyn Session,
    workload: &Workload,
    options: &Options,
    progress: &mut dyn FnMut(Progress),
) -> Result<Run> {
    let connect = || Err(engines::Error::Refused("streams need connections of their own. Give a target".into()));
    on_sessions(session, &connect, workload, options, progress)
}

fn on_sessions(
    session: &mut dyn Session,
    connect: timing::Connect,
    workload: &Workload,
    options: &Options,
    progress: &mut dyn FnMut(Progress),
) -> Result<Run> {
    if options.capture == Capture::Off && options.iterations == 0 {
        return Err(Error::usage("with no iterations and no plans there is nothing to do. Ask for one of them"));
    }
    if let Some(entry) = workload.entries.iter().find(|entry| options.allow_writes && rolls_back(session, entry)) {
        let problem = "each write is committed on its own, so nothing would be rolled back";
        return Err(Error::usage(format!("{}: {problem}. Leave out --allow-writes, or the transaction", entry.id)));
    }
    let captured = workload.select(&options.capture_only)?.entries.into_iter().map(|entry| entry.id).collect();
    let mut run = Run {
        platform: session.platform().to_owned(),
        engine_version: Some(session.engine_version().to_owned()),
        started_at: Some(format!("{:.3}", jiff::Timestamp::now())),
        planscope_version: Some(env!("CARGO_PKG_VERSION").to_owned()),
        procedure: Some(Procedure {
            warmup: options.warmup,
            iterations: options.iterations,
            analyze_plans: options.capture == Capture::Measured,
            ..Procedure::default()
        }),
        settings: session.settings()?,
        queries: workload.entries.iter().map(Into::into).collect(),
        ..Run::default()
    };
    run.settings.retain(|name, value| !engines::is_secret_setting(name, value));
    let finished =
        pass::Passes { session, connect, options, captured, progress }.run(&mut run.queries).and_then(|()| {
            let used: BTreeSet<_> = run.queries.iter().flat_map(|query| query.relations.clone()).collect();
            run.set_relations(session.describe(&Vec::from_iter(used))?);
            Ok(())
        });
    if let Err(error) = finished {
        run.stopped = Some(error.to_string());
    }
    Ok(run)
}

fn rolls_back(session: &dyn Session, entry: &crate::workload::Entry) -> bool {
    let words = engines::sql::code(session.platform(), &entry.statement.sql);
    words.first().is_some_and(|first| first.is_any("ROLLBACK ABORT"))
}

/// Whether executions cost money, so that none is repeated to confirm it.
pub(crate) fn is_billed(session: &dyn Session) -> bool {
    Platform::named(session.platform()).is_ok_and(|platform| platform.billed)
}

/// For a job to which part of a run is no use.
pub(crate) fn whole(run: Run) -> Result<Run> {
    run.stopped.clone().map_or(Ok(run), |reason| Err(Error::usage(reason)))
}
