//! One statement's plan, and the difference between two, on a live database.

use planscope_core::compare::{self, KeepPlans, Side};
use planscope_core::{Plan, QueryComparison, Run, Statement, Verdict};
use planscope_engines::{Effect, Session, sql};

use crate::run::{self, Capture};
use crate::workload::{Entry, Workload};
use crate::{Error, Result};

/// The plan of `statement`. With `analyze` the statement runs, once, and only if it changes nothing.
pub fn explain(session: &mut dyn Session, statement: &Statement, analyze: bool) -> Result<Plan> {
    let statement = cleaned(session, statement)?;
    let not_run =
        |reason: &str| Error::usage(format!("the statement was not run: {reason}. Leave out --analyze to plan it"));
    Ok(match session.inspect(&statement)?.effect {
        Effect::Utility { reason } => {
            return Err(Error::usage(format!("the statement has no plan: {reason}. Give a query")));
        }
        Effect::Read(read) if analyze => session.measure(&read)?,
        Effect::Write { reason } | Effect::PlanOnly { reason } if analyze => return Err(not_run(&reason)),
        Effect::Unbound if analyze => return Err(not_run(run::UNBOUND)),
        _ => session.plan(&statement)?,
    })
}

/// One side of a [`diff`].
pub struct Variant<'a> {
    pub session: &'a mut dyn Session,
    pub statement: &'a Statement,
}

/// Compares two statements, or one statement on two databases.
pub fn diff(
    mut before: Variant,
    mut after: Variant,
    analyze: bool,
    options: &compare::Options,
) -> Result<QueryComparison> {
    let options = compare::Options { keep_plans: KeepPlans::All, ..options.clone() };
    let confirms = analyze && !run::is_billed(before.session);
    let mut attempt = || -> Result<_> {
        let (old, new) = (before.capture(analyze)?, after.capture(analyze)?);
        let side = |run| Some(Side { run, query: &run.queries[0] });
        Ok(compare::queries(side(&old), side(&new), &options)?)
    };
    let first = attempt()?;
    // A cold connection reads a few pages more, so a measured difference is confirmed warm.
    if confirms && matches!(first.verdict, Verdict::Regressed | Verdict::Improved) { attempt() } else { Ok(first) }
}

impl Variant<'_> {
    fn capture(&mut self, analyze: bool) -> Result<Run> {
        let workload = alone(self.session, self.statement)?;
        let capture = if analyze { Capture::Measured } else { Capture::Estimated };
        let run = run::on(self.session, &workload, &run::Options::untimed(capture), &mut |_| {})?;
        run::planned(run, |query| format!("`{}`", query.statement.sql))
    }
}

/// A workload of this one statement.
pub fn alone(session: &dyn Session, statement: &Statement) -> Result<Workload> {
    let statement = cleaned(session, statement)?;
    Ok(Workload { entries: vec![Entry { id: "query".into(), statement, ..Entry::default() }] })
}

fn cleaned(session: &dyn Session, statement: &Statement) -> Result<Statement> {
    let sql = sql::without_explain(session.platform(), sql::single(session.platform(), &statement.sql)?);
    Ok(Statement { sql: sql.to_owned(), params: statement.params.clone() })
}
