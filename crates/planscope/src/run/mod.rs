//! Runs a workload: time it first, then capture its plans in a pass of their own.

mod options;
mod pass;
mod replay;
mod request;
mod save;
mod schedule;
mod timing;

use std::collections::BTreeSet;

use planscope_core::run::Procedure;
use planscope_core::{Query, Run};
use planscope_engines::{self as engines, Permission, Platform, Session, Target};

pub use options::{Capture, Options};
pub(crate) use pass::UNBOUND;
pub(crate) use request::db_from_environment;
pub use request::{Prepared, Request};
pub(crate) use save::LATEST;
pub use save::{RESULTS_FILE, save, save_in};
pub use schedule::Schedule;

pub use crate::Progress;
use crate::workload::Entry;
use crate::{Error, Result, Workload};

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
    let is_undone = |entry: &&Entry| options.allow_writes && rolls_back(session.platform(), &entry.statement.sql);
    if let Some(Entry { id, .. }) = workload.entries.iter().find(is_undone) {
        return Err(Error::usage(format!("{id}: {NO_ROLLBACK}. Leave out --allow-writes, or the transaction")));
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

pub(crate) const NO_ROLLBACK: &str = "each write is committed on its own, so nothing would be rolled back";

pub(crate) fn rolls_back(platform: &str, sql: &str) -> bool {
    engines::sql::code(platform, sql).first().is_some_and(|first| first.is_any("ROLLBACK ABORT"))
}

/// Whether executions cost money, so that none is repeated to confirm it.
pub(crate) fn is_billed(session: &dyn Session) -> bool {
    Platform::named(session.platform()).is_ok_and(|platform| platform.billed)
}

/// For a job to which part of a run is no use.
pub(crate) fn whole(run: Run) -> Result<Run> {
    run.stopped.clone().map_or(Ok(run), |reason| Err(Error::usage(reason)))
}

/// For a job that also needs at least one plan. `name` says how the error speaks of a query.
pub(crate) fn planned(run: Run, name: impl Fn(&Query) -> String) -> Result<Run> {
    let run = whole(run)?;
    match run.queries.first().filter(|_| run.queries.iter().all(|query| query.plan.is_none())) {
        Some(first) => {
            let reason = first.failure().or(first.not_executed.as_deref()).unwrap_or_default();
            Err(Error::usage(format!("{} has no plan: {reason}", name(first))))
        }
        None => Ok(run),
    }
}
