//! What became of each query over a project's stored runs.

use rayon::prelude::*;
use serde::Serialize;

use super::track::{Track, appearances};
use crate::compare::{Options, Side};
use crate::limits::with_deep_stack;
use crate::run::RunError;
use crate::{Run, is_default};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct History {
    /// Oldest first.
    pub runs: Vec<Step>,
    /// Those that flap, then those with events, then the rest.
    pub queries: Vec<Track>,
}

/// One run of a history.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Step {
    pub name: String,
    pub platform: String,
    #[serde(skip_serializing_if = "is_default")]
    pub started_at: Option<String>,
}

impl History {
    /// Orders the named runs by when they began. Work means nothing across platforms, benchmarks or scales, so where
    /// those differ a query has a track for each.
    pub fn new(mut runs: Vec<(String, Run)>, options: &Options) -> Result<Self, RunError> {
        runs.sort_by(|(_, a), (_, b)| a.started_at.cmp(&b.started_at));
        let setting = |run: &Run| match &run.benchmark {
            Some(benchmark) => format!("{}, {} {}", run.platform, benchmark.name, benchmark.scale),
            None => run.platform.clone(),
        };
        let mixed = runs.iter().any(|(_, run)| setting(run) != setting(&runs[0].1));
        let id =
            |Side { run, query }: Side| if mixed { format!("{} ({})", query.key(), setting(run)) } else { query.key() };
        let tracks = appearances(runs.iter().map(|(_, run)| run), id).into_par_iter();
        let tracks = tracks.map(|(id, sides)| with_deep_stack(|| Track::new(id, &sides, options)));
        let mut queries: Vec<_> = tracks.collect::<Result<_, _>>()?;
        queries.sort_by_key(|track| (!track.flaps, track.events.is_empty()));
        let step = |(name, run): (String, Run)| Step { name, platform: run.platform, started_at: run.started_at };
        Ok(Self { runs: runs.into_iter().map(step).collect(), queries })
    }
}
