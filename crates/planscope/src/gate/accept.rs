//! Records baselines.

use planscope_core::run::StoredPlan;
use planscope_core::{Query, Run};
use rayon::prelude::*;

use super::Gate;
use crate::Progress;
use crate::Result;
use crate::error::InFile;

/// What [`Gate::accept`] did, by query id.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Accepted {
    pub written: Vec<String>,
    /// Their baselines already held this plan and work.
    pub unchanged: Vec<String>,
    /// Baselines of queries that are no longer in the workload, or no longer have a plan.
    pub removed: Vec<String>,
    /// Queries that failed, each with its reason. Their baselines are as they were.
    pub failed: Vec<(String, String)>,
    /// What makes the baselines doubtful, such as empty tables.
    pub warnings: Vec<String>,
}

impl Gate {
    /// Records the queries with these ids. With none it records all, and removes orphaned baselines.
    pub fn accept(&mut self, ids: &[String], progress: &mut dyn FnMut(Progress)) -> Result<Accepted> {
        crate::files::ensure_room_in(&self.baselines.folder)?;
        let run = self.measure(&self.workload.select(ids)?, progress)?;
        let mut accepted = Accepted::default();
        let baselines = &self.baselines;
        let record = |query: &Query| -> Result<bool> {
            let baseline = run.baseline(query)?;
            let kept = baselines.load(&query.id).ok().flatten().is_some_and(|old| says_the_same(&old, &baseline));
            if kept { Ok(false) } else { baselines.save(&query.id, &baseline).map(|()| true) }
        };
        let (planned, unplanned): (Vec<_>, Vec<_>) = run.queries.iter().partition(|query| query.plan.is_some());
        for (query, written) in planned.iter().zip(planned.par_iter().map(|query| record(query)).collect::<Vec<_>>()) {
            if written? { &mut accepted.written } else { &mut accepted.unchanged }.push(query.id.clone());
        }
        let mut outdated = if ids.is_empty() { baselines.orphans(&self.workload)? } else { Vec::new() };
        for query in unplanned {
            match query.failure() {
                Some(reason) => accepted.failed.push((query.id.clone(), reason.to_owned())),
                None => {
                    accepted.warnings.push(format!("{} has no plan, and so no baseline", query.id));
                    outdated.extend(Some((query.id.clone(), baselines.path(&query.id))).filter(|(_, it)| it.exists()));
                }
            }
        }
        let empty: Vec<_> =
            run.relations.iter().filter(|table| table.rows == Some(0)).map(|table| &*table.name).collect();
        if !empty.is_empty() {
            accepted.warnings.push(format!("empty tables prove nothing, so give these data: {}", empty.join(", ")));
        }
        for (id, path) in outdated {
            // Another `accept` may have got there first.
            std::fs::remove_file(&path)
                .or_else(|error| if path.exists() { Err(error) } else { Ok(()) })
                .in_file(&path)?;
            accepted.removed.push(id);
        }
        Ok(accepted)
    }
}

/// Whether both hold one statement, plan and amount of work, so that writing the new one would only add noise to git.
fn says_the_same(old: &Run, new: &Run) -> bool {
    // Parallel workers share rows out differently each time, and sampled statistics move a cost further still.
    const WORK_WOBBLE: f64 = 0.005;
    const COST_WOBBLE: f64 = 0.1;
    let (old, new) = (&old.queries[0], &new.queries[0]);
    let load = |query: &Query| query.plan.as_ref().map(StoredPlan::load)?.ok().map(|plan| plan.into_owned());
    let (Some(before), Some(after)) = (load(old), load(new)) else { return false };
    let near = |a: f64, b: f64, wobble: f64| (a - b).abs() <= wobble * a.max(b);
    let same_amount = match (before.work(), after.work()) {
        (Some(a), Some(b)) => near(a.total as f64, b.total as f64, WORK_WOBBLE),
        (None, None) => near(before.cost().unwrap_or(0.0), after.cost().unwrap_or(0.0), COST_WOBBLE),
        _ => false,
    };
    same_amount
        && (&old.id, &old.statement) == (&new.id, &new.statement)
        && before.fingerprints() == after.fingerprints()
}
