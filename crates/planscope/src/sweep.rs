//! Measures a workload's time, work and plans in every one of many iterations.

use planscope_core::compare;
pub use planscope_core::series::Sweep;
use planscope_core::{Run, Statement};
use planscope_engines::{self as engines, Permission, Session, Target, sql};

use crate::run::{self, Progress};
use crate::{Error, Result, Workload};

/// By default, ten iterations on one warm connection.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    pub iterations: u32,
    /// Untimed executions of each query on each new connection.
    pub warmup: u32,
    /// A setting, and the values to repeat the iterations at.
    pub vary: Option<(String, Vec<String>)>,
    /// SQL to execute and commit between iterations.
    pub between: Option<String>,
    pub compare: compare::Options,
}

impl Default for Options {
    fn default() -> Self {
        Self { iterations: 10, warmup: 1, vary: None, between: None, compare: compare::Options::default() }
    }
}

/// Runs the experiment. If it is interrupted, it keeps the iterations that were finished.
pub fn sweep(
    target: &Target,
    connection: &engines::Options,
    workload: &Workload,
    options: &Options,
    progress: &mut dyn FnMut(Progress),
) -> Result<Sweep> {
    let (setting, values) = options.vary.clone().unzip();
    let values = values.map_or(vec![None], |values| values.into_iter().map(Some).collect());
    let between = statements(target.platform.name, options.between.as_deref().unwrap_or_default())?;
    let mut sweeper = Sweeper { target, connection, workload, options, between, session: None };
    let mut runs: Vec<_> = values.into_iter().map(|value| (value, Vec::new())).collect();
    let mut stopped = None;
    for iteration in 0..options.iterations {
        let (done, total) = (iteration.into(), options.iterations.into());
        let mut tell = |subject: &str| progress(Progress { activity: "sweeping", subject, done, total });
        // Every value in each iteration, so that a machine that slows down slows them all alike.
        let round = sweeper.between(iteration).and_then(|()| {
            runs.iter().map(|(value, _)| sweeper.iterate(setting.clone().zip(value.clone()), &mut tell)).collect()
        });
        match round {
            Ok::<Vec<Run>, _>(round) => runs.iter_mut().zip(round).for_each(|((_, runs), run)| runs.push(run)),
            Err(error) if iteration == 0 => return Err(error),
            Err(error) => {
                stopped = Some(error.to_string());
                break;
            }
        }
    }
    Ok(Sweep { stopped, ..Sweep::new(setting, &runs, &options.compare)? })
}

/// Those of `--between`, read before anything runs.
fn statements(platform: &str, script: &str) -> Result<Vec<Statement>> {
    let pieces = sql::split(platform, script).map_err(|error| Error::usage(format!("--between: {error}")))?;
    if pieces.iter().any(|piece| run::rolls_back(platform, piece.sql)) {
        return Err(Error::usage(format!("--between: {}. Leave out the transaction", run::NO_ROLLBACK)));
    }
    Ok(pieces.iter().filter(|piece| !piece.sql.is_empty()).map(|piece| Statement::new(piece.sql)).collect())
}

struct Sweeper<'a> {
    target: &'a Target,
    connection: &'a engines::Options,
    workload: &'a Workload,
    options: &'a Options,
    between: Vec<Statement>,
    session: Option<Box<dyn Session>>,
}

impl Sweeper<'_> {
    /// Keeps one connection for the whole sweep, as a learning optimizer needs, unless a setting asks for a new one.
    fn iterate(&mut self, setting: Option<(String, String)>, tell: &mut dyn FnMut(&str)) -> Result<Run> {
        let (mut session, warmup) = match self.session.take().filter(|_| setting.is_none()) {
            Some(session) => (session, 0),
            None => {
                let mut connection = self.connection.clone();
                connection.settings.extend(setting);
                connection.permission = if self.between.is_empty() { Permission::ReadOnly } else { Permission::Write };
                (self.target.open(&connection)?, self.options.warmup)
            }
        };
        let usual = run::Options::usual_on(self.target.platform);
        let options =
            run::Options { warmup: if self.target.platform.billed { 0 } else { warmup }, iterations: 1, ..usual };
        let run = run::on(&mut *session, self.workload, &options, &mut |progress| tell(progress.subject))?;
        self.session = Some(session);
        run::whole(run)
    }

    fn between(&mut self, iteration: u32) -> Result<()> {
        let Some(session) = &mut self.session else { return Ok(()) };
        let written = self.between.iter().try_for_each(|statement| session.write(statement).map(drop));
        written.map_err(|error| Error::usage(format!("--between failed after iteration {iteration}: {error}")))
    }
}
