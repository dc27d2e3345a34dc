//! Timed executions: one after another on one session, or in several streams at once.

use std::collections::BTreeMap;
use std::sync::{Barrier, mpsc};
use std::{panic, thread};

use planscope_core::Query;
use planscope_core::run::Execution;
use planscope_engines::{Effect, Fetched, Result, Session};

use super::pass::{Job, milliseconds, recorded};
use super::{Options, Progress};

pub type Connect<'a> = &'a dyn Fn() -> Result<Box<dyn Session>>;
/// Each stream's session, by its number.
pub type Sessions = BTreeMap<u32, Box<dyn Session>>;

/// How often this many queries are executed, at most.
pub fn executions(options: &Options, queries: usize) -> u64 {
    (u64::from(options.warmup) + u64::from(options.iterations)).saturating_mul(queries as u64)
}

/// Goes through all the queries in each round, so that a slow moment does not hit every execution of one.
pub fn in_rounds(
    session: &mut dyn Session,
    options: &Options,
    mut jobs: Vec<&mut Job>,
    mut starting: impl FnMut(&str),
) -> Result<()> {
    let warmups = (1..=options.warmup).map(|round| (true, round));
    for (warmup, iteration) in warmups.chain((1..=options.iterations).map(|round| (false, round))) {
        for Job { query, effect } in jobs.iter_mut().map(|job| &mut **job) {
            if let (Effect::Read(read), None) = (&effect, &query.error) {
                starting(&query.id);
                if let Some(fetched) = recorded(session.fetch(read), &mut query.error)? {
                    add_execution(query, fetched, iteration, warmup);
                }
            }
        }
    }
    Ok(())
}

/// Gives each stream a session and a thread, and starts them together.
pub fn in_streams(
    connect: Connect,
    options: &Options,
    jobs: Vec<&mut Job>,
    progress: &mut dyn FnMut(Progress),
) -> Result<Sessions> {
    let total = executions(options, jobs.len());
    if total == 0 {
        return Ok(Sessions::new());
    }
    let mut by_stream = BTreeMap::<_, Vec<_>>::new();
    jobs.into_iter().for_each(|job| by_stream.entry(job.query.stream).or_default().push(job));
    let mut sessions = Sessions::new();
    for (stream, jobs) in &mut by_stream {
        let mut session = connect()?;
        // A session checks a statement that is new to it, which it must not do while the others are being timed.
        for job in jobs {
            recorded(session.inspect(&job.query.statement), &mut job.query.error)?;
        }
        sessions.insert(*stream, session);
    }

    let (start, (report, reports)) = (Barrier::new(sessions.len()), mpsc::channel());
    thread::scope(|scope| {
        let mut running = Vec::new();
        for (session, jobs) in sessions.values_mut().zip(by_stream.into_values()) {
            let (start, report) = (&start, report.clone());
            running.push(scope.spawn(move || {
                start.wait();
                in_rounds(&mut **session, options, jobs, |id| _ = report.send(id.to_owned()))
            }));
        }
        drop(report);
        for (done, subject) in (0..).zip(reports) {
            progress(Progress { activity: "streams", subject: &subject, done, total });
        }
        running.into_iter().try_for_each(|stream| stream.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    })?;
    Ok(sessions)
}

pub fn add_execution(query: &mut Query, Fetched { elapsed, mut result }: Fetched, iteration: u32, warmup: bool) {
    let (phase, stream, time_ms) = (query.phase, query.stream, milliseconds(elapsed));
    query.executions.push(Execution { phase, stream, iteration, warmup, time_ms, rows: result.rows });
    // Rows that differ within one run cannot tell anything about another run.
    if query.result.as_ref().is_some_and(|earlier| *earlier != result) {
        result.digest = None;
    }
    query.result = Some(result);
}
