//! Measures a workload and compares it with its baselines.

use planscope_core::compare::{self, Basis, KeepPlans, Pair, Side, Violation};
use planscope_core::{Comparison, Query, QueryComparison, Run, Verdict};
use rayon::prelude::*;

use super::baselines::Baselines;
use super::{Config, Gate};
use crate::Progress;
use crate::{Error, Result};

impl Gate {
    /// Checks the queries with these ids, or all. It writes nothing.
    pub fn check(
        &mut self,
        ids: &[String],
        keep_plans: KeepPlans,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Comparison> {
        if !self.baselines.folder.is_dir() {
            return Err(Error::file(
                &self.baselines.folder,
                "there are no baselines. Record them with `planscope accept`",
            ));
        }
        let mut judge = |gate: &mut Self, ids: &[String]| -> Result<Vec<QueryComparison>> {
            let run = gate.measure(&gate.workload.select(ids)?, progress)?;
            let judge = Judge { run: &run, config: &gate.config, baselines: &gate.baselines, keep_plans };
            run.queries.par_iter().filter_map(|query| judge.query(query).transpose()).collect()
        };
        let mut queries = judge(self, ids)?;

        // A cold connection reads a few pages more and a parallel plan wobbles, so a failure is confirmed, warm.
        let is_free = !crate::run::is_billed(&*self.session);
        let in_doubt =
            |query: &mut QueryComparison| is_free && query.fails_gate && query.basis == Some(Basis::Measured);
        let doubted: Vec<_> = queries.extract_if(.., in_doubt).map(|query| query.id).collect();
        if !doubted.is_empty() {
            queries.extend(judge(self, &doubted)?);
        }
        if ids.is_empty() {
            queries.extend(self.baselines.orphans(&self.workload)?.into_iter().map(|(id, _)| QueryComparison {
                id,
                verdict: Verdict::Removed,
                warnings: vec!["its baseline is an orphan: `planscope accept` removes it".into()],
                ..QueryComparison::default()
            }));
        }
        let platform = self.session.platform().to_owned();
        Ok(Comparison::new(Pair { before: platform.clone(), after: platform }, queries))
    }
}

struct Judge<'a> {
    run: &'a Run,
    config: &'a Config,
    baselines: &'a Baselines,
    keep_plans: KeepPlans,
}

impl Judge<'_> {
    /// Nothing for a statement that has no plan and never had one.
    fn query(&self, query: &Query) -> Result<Option<QueryComparison>> {
        let baseline = self.baselines.load(&query.id)?;
        if baseline.is_none() && query.plan.is_none() && query.failure().is_none() {
            return Ok(None);
        }
        let rules = self.config.rules_for(&query.id);
        let defaults = compare::Options::default();
        let max_work_increase = rules.max_work_increase.map_or(defaults.max_work_increase, |increase| increase.0);
        let options = compare::Options { max_work_increase, keep_plans: self.keep_plans, ..defaults };
        // Stripped as the baseline was, so that what a baseline leaves out is no difference.
        let current = self.run.baseline(query)?;
        let side = |run| Side { run, query: &run.queries[0] };
        let mut judged = compare::queries(baseline.as_ref().map(side), Some(side(&current)), &options)?;
        (judged.source, judged.calls) = (query.source.clone(), query.calls);
        if let Some(plan) = &query.plan {
            rules.apply(self.run, query, &*plan.load()?, &mut judged);
            if baseline.is_none() {
                let message =
                    format!("it is new and has no baseline: review it, then run `planscope accept {}`", query.id);
                judged.violations.push(Violation { rule: "baseline", message });
            }
        }
        judged.fails_gate |= !judged.violations.is_empty() || query.failure().is_some();
        Ok(Some(judged))
    }
}
