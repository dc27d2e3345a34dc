//! Picks indexes greedily, proving each in the sandbox, and then takes back those that later ones made needless.

use planscope_engines::sandbox::NewIndex;
use planscope_engines::{Error, Result};

use super::candidates::Candidate;
use super::queries::{Meter, Query, State};
use crate::run::Progress;

/// The share of the workload's remaining total that earns an index, even if it halves no query.
const EARNING_SHARE: f64 = 0.02;

/// How much of its gain an index must make up for with each key, so that of two that do about the same the narrower wins.
const COST_PER_KEY: f64 = 0.01;

/// Rounds over all candidates. An index may help only once another has changed a join's order; such chains are short.
const MOST_ROUNDS: usize = 4;

/// Work that takes some tens of milliseconds, and so is never worth cutting short.
const CHEAP_WORK: f64 = 3e6;

/// The first round ranks candidates by the queries that they cut to this share. Running a slow query to its end for
/// each candidate that barely helps it would take most of the time.
const FIRST_ROUND_SHARE: f64 = 0.02;

pub struct Chosen {
    pub candidate: Candidate,
    pub built: NewIndex,
}

pub struct Search<'a> {
    pub meter: Meter,
    pub queries: Vec<Query>,
    /// In the order of their creation, which breaks the planner's ties.
    pub chosen: Vec<Chosen>,
    pub most_indexes: usize,
    /// The names of the candidates that the engine would not create, with its reasons.
    pub refusals: Vec<(String, Error)>,
    pub progress: &'a mut dyn FnMut(Progress),
}

/// The queries whose plans differ from their current ones, by position.
type Outcome = Vec<(usize, State)>;

impl Search<'_> {
    /// Gives how many candidates were tried. `is_open` says whether one is worth trying, given those chosen.
    pub fn run(&mut self, candidates: &[Candidate], is_open: impl Fn(&Candidate, &[Chosen]) -> bool) -> Result<usize> {
        let mut tried = vec![false; candidates.len()];
        for round in 0..MOST_ROUNDS {
            let mut ranked = Vec::new();
            for (at, candidate) in candidates.iter().enumerate() {
                if self.chosen.len() < self.most_indexes && is_open(candidate, &self.chosen) {
                    let (done, total) = (at as u64, candidates.len() as u64);
                    (self.progress)(Progress { activity: "trying", subject: &candidate.index.name, done, total });
                    tried[at] = true;
                    ranked.extend(self.attempt(candidate, round == 0, f64::INFINITY)?.map(|score| (score, candidate)));
                }
            }
            let before = self.chosen.len();
            self.choose(ranked, &is_open)?;
            if self.chosen.len() == before && round > 0 {
                break;
            }
            self.prune()?;
        }
        // Creating indexes again in another order can tip a tie the wrong way.
        while self.queries.iter().any(|query| query.current.is_worse_than(&query.original))
            && let Some(last) = self.chosen.pop()
        {
            self.meter.sandbox.drop_index(&last.built.name)?;
            self.catch_up(&last.candidate.table)?;
        }
        Ok(tried.into_iter().filter(|&tried| tried).count())
    }

    /// Gains mostly shrink as indexes are added, so one that still beats the next best's older score is the best.
    fn choose(
        &mut self,
        mut ranked: Vec<(f64, &Candidate)>,
        is_open: impl Fn(&Candidate, &[Chosen]) -> bool,
    ) -> Result<()> {
        let total = ranked.len() as u64;
        ranked.reverse();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        while self.chosen.len() < self.most_indexes
            && let Some((_, candidate)) = ranked.pop()
        {
            let done = total - ranked.len() as u64;
            (self.progress)(Progress { activity: "proving", subject: &candidate.index.name, done, total });
            let to_beat = ranked.last().map_or(0.0, |(score, _)| *score);
            if is_open(candidate, &self.chosen)
                && let Some(score) = self.attempt(candidate, false, to_beat)?.filter(|&score| score < to_beat)
            {
                ranked.insert(ranked.partition_point(|(other, _)| *other < score), (score, candidate));
            }
        }
        Ok(())
    }

    /// The candidate's score if it earns its place. It is kept if that reaches `to_beat`.
    fn attempt(&mut self, candidate: &Candidate, is_hasty: bool, to_beat: f64) -> Result<Option<f64>> {
        if self.refusals.iter().any(|(name, _)| *name == candidate.index.name) {
            return Ok(None);
        }
        let built = match self.meter.sandbox.create_index(&candidate.index) {
            Ok(built) => built,
            Err(error) if error.ends_session() => return Err(error),
            Err(error) => {
                self.refusals.push((candidate.index.name.clone(), error));
                return Ok(None);
            }
        };
        let outcome = self.outcome(&candidate.table, is_hasty)?;
        let moves = outcome.iter().flatten().map(|(at, state)| (&self.queries[*at], &self.queries[*at].current, state));
        let score =
            self.earnings(moves).map(|gain| gain * (1.0 - COST_PER_KEY * candidate.index.shape.keys.len() as f64));
        match outcome.filter(|_| score >= Some(to_beat)) {
            Some(outcome) => {
                self.adopt(outcome);
                self.chosen.push(Chosen { candidate: candidate.clone(), built });
            }
            None => self.meter.sandbox.drop_index(&built.name)?,
        }
        Ok(score)
    }

    /// Drops each index in turn, and creates it again only if it still earns its place.
    fn prune(&mut self) -> Result<()> {
        for Chosen { candidate, built } in std::mem::take(&mut self.chosen) {
            self.meter.sandbox.drop_index(&built.name)?;
            let without = self.outcome(&candidate.table, false)?.filter(|without| {
                let moves = without.iter().map(|(at, state)| (&self.queries[*at], state, &self.queries[*at].current));
                self.earnings(moves).is_none()
            });
            match without {
                Some(without) => self.adopt(without),
                None => {
                    let built = self.meter.sandbox.create_index(&candidate.index)?;
                    self.catch_up(&candidate.table)?;
                    self.chosen.push(Chosen { candidate, built });
                }
            }
        }
        Ok(())
    }

    /// What a change to the indexes of `table` has done. None if a query is worse than it was at first, or far worse
    /// than just now.
    fn outcome(&mut self, table: &str, is_hasty: bool) -> Result<Option<Outcome>> {
        let mut outcome = Vec::new();
        for (at, query) in self.queries.iter_mut().enumerate().filter(|(_, query)| query.uses(table)) {
            let limit = CHEAP_WORK + query.current.amount * if is_hasty { FIRST_ROUND_SHARE } else { 2.0 };
            match self.meter.look(query, limit)? {
                Some(state) if state.is_same_as(&query.current) => {}
                Some(state) if !state.is_worse_than(&query.original) => outcome.push((at, state)),
                None if limit < query.current.amount => {}
                _ => return Ok(None),
            }
        }
        Ok(Some(outcome))
    }

    /// The total that these moves from one state to another save, if that is worth an index.
    fn earnings<'q>(&self, moves: impl Iterator<Item = (&'q Query, &'q State, &'q State)> + Clone) -> Option<f64> {
        let gain: f64 = moves.clone().map(|(query, from, to)| query.calls * (from.amount - to.amount)).sum();
        let total: f64 = self.queries.iter().map(|query| query.calls * query.current.amount).sum();
        let halves_one = || moves.clone().any(|(_, from, to)| to.is_far_better_than(from));
        let helps_one = || {
            moves.clone().any(|(_, from, to)| from.is_known != to.is_known || from.is_known && from.is_worse_than(to))
        };
        (gain > 0.0 && (halves_one() || gain >= EARNING_SHARE * total && helps_one())).then_some(gain)
    }

    fn adopt(&mut self, outcome: Outcome) {
        outcome.into_iter().for_each(|(at, state)| self.queries[at].current = state);
    }

    fn catch_up(&mut self, table: &str) -> Result<()> {
        for query in self.queries.iter_mut().filter(|query| query.uses(table)) {
            query.current = self.meter.look(query, f64::INFINITY)?.unwrap_or_else(|| query.original.clone());
        }
        Ok(())
    }
}
