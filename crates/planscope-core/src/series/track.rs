//! One query through a series of runs.

use std::collections::HashMap;

use serde::Serialize;

use super::Spread;
use crate::compare::{self, CauseKind, Options, Side, Timing};
use crate::run::RunError;
use crate::{QueryComparison, Run, Verdict, Work, is_default};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Track {
    pub id: String,
    /// One for each run that has the query.
    pub points: Vec<Point>,
    pub events: Vec<Event>,
    /// How many different plans it had.
    pub plans: usize,
    /// It went back to an earlier plan although nobody had changed its SQL, schema, settings or engine.
    pub flaps: bool,
}

/// What one run measured.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Point {
    /// The run's position in the series, from zero.
    pub run: usize,
    /// Which of the query's plans, numbered from zero as they first appear.
    #[serde(skip_serializing_if = "is_default")]
    pub plan: Option<usize>,
    /// The median of the run's timed executions.
    #[serde(skip_serializing_if = "is_default")]
    pub time_ms: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub work: Option<Work>,
    #[serde(skip_serializing_if = "is_default")]
    pub cost: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub error: Option<String>,
}

/// A run in which the plan, the work or the query's fate was not what it had been.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Event {
    pub run: usize,
    #[serde(flatten)]
    pub comparison: QueryComparison,
}

impl Track {
    /// Follows a query through the runs that have it, each given with its position.
    pub(super) fn new(id: String, sides: &[(usize, Side)], options: &Options) -> Result<Self, RunError> {
        let mut track = Self { id, ..Self::default() };
        let mut numbers = HashMap::new();
        let mut last_planned: Option<(Side, usize)> = None;
        for &(run, side) in sides {
            let plan = side.query.plan.as_ref().map(|plan| plan.load_tree()).transpose()?;
            let known = numbers.len();
            let number = plan.as_ref().map(|plan| *numbers.entry(plan.fingerprints().physical).or_insert(known));
            let error = side.query.failure().map(String::from);
            let newly_failed = error.is_some() && track.points.last().is_some_and(|last| last.error.is_none());
            if let Some((earlier, earlier_number)) = last_planned.filter(|_| number.is_some() || newly_failed) {
                let comparison = compare::queries(Some(earlier), Some(side), options)?;
                let came_back = number.is_some_and(|number| number != earlier_number && number < known);
                let by_itself = |kind| matches!(kind, CauseKind::Data | CauseKind::Statistics);
                track.flaps |= came_back && comparison.causes.iter().all(|cause| by_itself(cause.kind));
                if comparison.verdict != Verdict::Unchanged {
                    track.events.push(Event { run, comparison });
                }
            }
            last_planned = number.map(|number| (side, number)).or(last_planned);
            track.points.push(Point {
                run,
                plan: number,
                time_ms: Timing::of(&side.query.times_ms().collect::<Vec<_>>()).map(|timing| timing.median_ms),
                work: plan.as_ref().and_then(|plan| plan.work()),
                cost: plan.and_then(|plan| plan.cost()),
                error,
            });
        }
        track.plans = numbers.len();
        Ok(track)
    }

    /// The spread of a figure over the points that have it.
    pub fn spread(&self, figure: impl Fn(&Point) -> Option<f64>) -> Option<Spread> {
        Spread::of(self.points.iter().filter_map(figure))
    }

    /// A figure of each point as a multiple of the first point that has it.
    pub fn relative(&self, figure: impl Fn(&Point) -> Option<f64>) -> Vec<Option<f64>> {
        let first = self.points.iter().find_map(&figure);
        let ratio = |point| figure(point).zip(first).map(|(now, first)| if now == first { 1.0 } else { now / first });
        self.points.iter().map(|point| ratio(point).filter(|ratio| ratio.is_finite())).collect()
    }
}

/// Each query's id with its appearances in `runs`, in the order in which the queries first appear.
pub(super) fn appearances<'a>(
    runs: impl IntoIterator<Item = &'a Run>,
    id: impl Fn(Side) -> String,
) -> Vec<(String, Vec<(usize, Side<'a>)>)> {
    let (mut found, mut positions) = (Vec::<(String, Vec<_>)>::new(), HashMap::new());
    for (position, run) in runs.into_iter().enumerate() {
        for side in run.queries.iter().map(|query| Side { run, query }) {
            let at = *positions.entry(id(side)).or_insert_with_key(|id| {
                found.push((id.clone(), Vec::new()));
                found.len() - 1
            });
            found[at].1.push((position, side));
        }
    }
    found
}
