//! Picks indexes greedily, proving each in the sandbox, and then takes back those that later ones made needless.

use std::collections::{HashMap, HashSet};

use planscope_engines::sandbox::{IndexShape, NewIndex};
use planscope_engines::{Error, Result};

use super::candidates::{Candidate, Candidates};
use super::queries::{EARNING_GROWTH, Meter, Query, State};
use crate::Progress;
use crate::error::survivable;
use crate::indexes::uses;

/// The share of the workload's remaining total that earns an index, even if it halves no query.
const EARNING_SHARE: f64 = 0.01;

/// What each key adds to the price of an index, so that of two that do about the same the narrower wins.
const COST_PER_KEY: f64 = 0.01;

/// Rounds over all candidates. An index may help only once another has changed a join's order; such chains are short.
const MOST_ROUNDS: usize = 4;

/// Work that takes some tens of milliseconds, and so is never worth cutting short.
const CHEAP_WORK: f64 = 3e6;

/// The first round ranks candidates by the queries that they cut to this share. Running a slow query to its end for
/// each candidate that barely helps it would take most of the time.
const FIRST_ROUND_SHARE: f64 = 0.02;

pub struct Chosen<'a> {
    pub candidate: &'a Candidate,
    pub built: NewIndex,
}

pub struct Search<'a> {
    pub meter: Meter,
    pub queries: Vec<Query>,
    /// In the order of their creation, which breaks the planner's ties.
    pub chosen: Vec<Chosen<'a>>,
    /// The database's own indexes, each with its table's key.
    pub existing: Vec<(String, IndexShape)>,
    pub most_indexes: usize,
    /// The names of the candidates that the engine would not create, with its reasons.
    pub refusals: Vec<(String, Error)>,
    pub progress: &'a mut dyn FnMut(Progress),
}

/// What a move saved one call of each query, by position.
type Savings = Vec<(usize, f64)>;

/// Candidates that are tried together.
type Move<'c> = Vec<&'c Candidate>;

/// The queries whose plans differ from their current ones, by position.
type Outcome = Vec<(usize, State)>;

impl<'a> Search<'a> {
    /// Gives how many candidates were tried.
    pub fn run(&mut self, all: &'a Candidates) -> Result<usize> {
        let mut tried = HashMap::new();
        for round in 0..MOST_ROUNDS {
            let mut moves: Vec<Move> = all.list.iter().map(|candidate| vec![candidate]).collect();
            if round > 0 {
                moves.extend(self.teams(&all.list)?);
            }
            moves.retain(|candidates| self.is_open(candidates));
            let (mut ranked, total) = (Vec::new(), moves.len());
            for (done, candidates) in moves.into_iter().enumerate() {
                (self.progress)(Progress::new("trying", &candidates[0].index.name, done, total));
                let names: Vec<_> = candidates.iter().map(|candidate| &candidate.index.name).collect();
                let last_savings: &mut Option<Savings> = tried.entry(names).or_default();
                if last_savings.as_ref().is_none_or(|savings| self.could_earn(savings)) {
                    let is_hasty = round == 0;
                    let outcome = self.glance(all, &candidates, is_hasty)?;
                    *last_savings = outcome.as_ref().filter(|_| !is_hasty).map(|outcome| self.savings(outcome));
                    ranked.extend(self.score(&candidates, &outcome).map(|score| (score, candidates)));
                }
            }
            let before = self.chosen.len();
            self.choose(ranked)?;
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
        Ok(tried.keys().flatten().collect::<HashSet<_>>().len())
    }

    /// Tries the candidates for a ranking, which may take shortcuts. Keeping one takes none.
    fn glance(&mut self, all: &Candidates, candidates: &[&'a Candidate], is_hasty: bool) -> Result<Option<Outcome>> {
        // Where nothing is measured, asking for every query's plan is what takes the time.
        let positions = if self.meter.measures { self.readers(candidates) } else { all.likely_users(candidates) };
        let created = self.create_all(candidates)?;
        let outcome = self.outcome(&positions, is_hasty)?;
        self.drop_all(&created).map(|()| outcome)
    }

    fn savings(&self, outcome: &Outcome) -> Savings {
        outcome.iter().map(|(at, state)| (*at, self.queries[*at].current.amount - state.amount)).collect()
    }

    /// Whether what a move once saved would earn an index now. If not, building it again is seldom worth the time.
    fn could_earn(&self, savings: &Savings) -> bool {
        let gain: f64 = savings.iter().map(|&(at, saving)| self.queries[at].calls * saving.max(0.0)).sum();
        let halves = |&(at, saving): &(usize, f64)| saving * EARNING_GROWTH >= self.queries[at].current.amount - saving;
        gain >= EARNING_SHARE * self.total() || savings.iter().any(halves)
    }

    fn total(&self) -> f64 {
        self.queries.iter().map(|query| query.calls * query.current.amount).sum()
    }

    /// Whether there is room for these candidates, and each would add something to the indexes so far.
    fn is_open(&self, candidates: &[&Candidate]) -> bool {
        let adds = |candidate: &&Candidate| {
            let chosen = self.chosen.iter().map(|chosen| (&chosen.candidate.table, &chosen.candidate.index.shape));
            let present = self.existing.iter().map(|(table, shape)| (table, shape)).chain(chosen);
            let is_served =
                |shape| present.clone().any(|(table, index)| *table == candidate.table && index.serves(shape));
            !is_served(&candidate.index.shape) && candidate.core.as_ref().is_none_or(is_served)
        };
        self.chosen.len() + candidates.len() <= self.most_indexes && candidates.iter().all(adds)
    }

    /// Candidates that may help only together, as those along a chain of joins do: the sets that the planner picks
    /// for a query when it has every one-key candidate to choose from.
    fn teams(&mut self, candidates: &'a [Candidate]) -> Result<Vec<Move<'a>>> {
        let single = candidates.iter().filter(|it| it.index.shape.keys.len() == 1 && self.is_open(&[it]));
        let offered = self.create_all(&Vec::from_iter(single))?;
        let mut teams = Vec::new();
        for query in &self.queries {
            let Ok(plan) = survivable(self.meter.sandbox.session().plan(&query.statement))? else { continue };
            let picked = offered.iter().filter(|offer| uses(&plan, &offer.built));
            let team: Move = picked.map(|offer| offer.candidate).collect();
            if team.len() > 1 && !teams.contains(&team) {
                teams.push(team);
            }
        }
        self.drop_all(&offered)?;
        Ok(teams)
    }

    /// Gains mostly shrink as indexes are added, so a move that still beats the next best's older score is the best.
    fn choose(&mut self, mut ranked: Vec<(f64, Move<'a>)>) -> Result<()> {
        let total = ranked.len();
        ranked.reverse();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        while let Some((_, candidates)) = ranked.pop() {
            (self.progress)(Progress::new("proving", &candidates[0].index.name, total - ranked.len(), total));
            let to_beat = ranked.last().map_or(0.0, |(score, _)| *score);
            if self.is_open(&candidates)
                && let Some(score) = self.attempt(&candidates, to_beat)?.filter(|&score| score < to_beat)
            {
                ranked.insert(ranked.partition_point(|(other, _)| *other < score), (score, candidates));
            }
        }
        Ok(())
    }

    /// Proves the candidates on every query, and gives their score. They are kept if that reaches `to_beat`.
    fn attempt(&mut self, candidates: &[&'a Candidate], to_beat: f64) -> Result<Option<f64>> {
        let created = self.create_all(candidates)?;
        let outcome = self.outcome(&self.readers(candidates), false)?;
        let score = self.score(candidates, &outcome);
        match outcome.filter(|_| score >= Some(to_beat)) {
            Some(outcome) => {
                self.adopt(outcome);
                self.chosen.extend(created);
            }
            None => self.drop_all(&created)?,
        }
        Ok(score)
    }

    /// The gain for each of the candidates, if they earn their place.
    fn score(&self, candidates: &[&Candidate], outcome: &Option<Outcome>) -> Option<f64> {
        let steps = outcome.iter().flatten().map(|(at, state)| (&self.queries[*at], &self.queries[*at].current, state));
        let price: f64 = candidates.iter().map(|it| 1.0 + COST_PER_KEY * it.index.shape.keys.len() as f64).sum();
        self.earnings(steps).map(|gain| gain / price)
    }

    /// Without those that the engine will not have.
    fn create_all(&mut self, candidates: &[&'a Candidate]) -> Result<Vec<Chosen<'a>>> {
        let mut created = Vec::new();
        for &candidate in candidates {
            if self.refusals.iter().all(|(name, _)| *name != candidate.index.name) {
                match survivable(self.meter.sandbox.create_index(&candidate.index))? {
                    Ok(built) => created.push(Chosen { candidate, built }),
                    Err(error) => self.refusals.push((candidate.index.name.clone(), error)),
                }
            }
        }
        Ok(created)
    }

    /// The newest first: PostgreSQL takes a real index back by a rollback, and must then build the later ones again.
    fn drop_all(&mut self, created: &[Chosen]) -> Result<()> {
        created.iter().rev().try_for_each(|chosen| self.meter.sandbox.drop_index(&chosen.built.name))
    }

    /// The positions of the queries that use the candidates' tables.
    fn readers(&self, candidates: &[&Candidate]) -> Vec<usize> {
        (0..self.queries.len()).filter(|&at| candidates.iter().any(|it| self.queries[at].uses(&it.table))).collect()
    }

    /// Drops each index in turn, and creates it again only if it still earns its place.
    fn prune(&mut self) -> Result<()> {
        for Chosen { candidate, built } in std::mem::take(&mut self.chosen) {
            self.meter.sandbox.drop_index(&built.name)?;
            let without = self.outcome(&self.readers(&[candidate]), false)?.filter(|without| {
                let steps = without.iter().map(|(at, state)| (&self.queries[*at], state, &self.queries[*at].current));
                self.earnings(steps).is_none()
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

    /// What a change of indexes has done to the queries at `positions`. None if one is worse than it was at first, or far
    /// worse than just now. A hasty look gives a slow query up at [`FIRST_ROUND_SHARE`] of its work.
    fn outcome(&mut self, positions: &[usize], is_hasty: bool) -> Result<Option<Outcome>> {
        let mut outcome = Vec::new();
        for &at in positions {
            let query = &mut self.queries[at];
            let limit = CHEAP_WORK + query.current.amount * if is_hasty { FIRST_ROUND_SHARE } else { 2.0 };
            match self.meter.look(query, limit.min(query.original.surely_worse()))? {
                Some(state) if state.is_same_as(&query.current) => {}
                Some(state) if !state.is_worse_than(&query.original) => outcome.push((at, state)),
                None if limit < query.current.amount => {}
                _ => return Ok(None),
            }
        }
        Ok(Some(outcome))
    }

    /// The total that these steps from one state to another save, if that is worth an index.
    fn earnings<'q>(&self, steps: impl Iterator<Item = (&'q Query, &'q State, &'q State)> + Clone) -> Option<f64> {
        let gain: f64 = steps.clone().map(|(query, from, to)| query.calls * (from.amount - to.amount)).sum();
        let halves_one = || steps.clone().any(|(_, from, to)| to.is_far_better_than(from));
        let helps_one = || {
            steps.clone().any(|(_, from, to)| from.is_known != to.is_known || from.is_known && from.is_worse_than(to))
        };
        (gain > 0.0 && (halves_one() || gain >= EARNING_SHARE * self.total() && helps_one())).then_some(gain)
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
