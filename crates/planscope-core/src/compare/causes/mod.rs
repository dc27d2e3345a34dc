//! What differs between two runs and touches a query.

mod schema;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use self::schema::{Usage, definition, indexes, names_in_use};
use super::facts::{Catalog, Facts};
use super::view::View;
use super::{Cause, CauseKind, ChangeKind, Pair, QueryComparison, Verdict};
use crate::Run;
use crate::expr::lex;
use crate::run::{Relation, RelationKind};
use crate::words::{count, counted, excerpt, list};

/// A table that grew or shrank by this factor is a cause whatever else changed.
const LARGE_GROWTH: f64 = 1.2;

/// Below this factor a difference in size may be the error of an estimated count.
const SLIGHT_GROWTH: f64 = 1.005;

/// Sampling moves a statistic, and the estimates that rest on it, by less than this factor.
const SAMPLING_NOISE: f64 = 1.5;

/// Causes of one kind that are spelled out.
const CAUSES_OF_A_KIND: usize = 4;

/// How likely a difference between two runs is to be why a query changed. Only the likeliest found are named.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Odds {
    /// An index that neither plan uses. It may still have told the planner that a column is unique.
    Remote,
    /// Statistics that moved, which they also do whenever the data or the schema does.
    Last,
    /// A table altered where the query does not seem to look, or a setting beside a better explanation.
    Possible,
    /// A slight change in the data.
    Likely,
    /// A table analysed for the first time.
    Probable,
    Sure,
}

#[derive(Default)]
struct Suspects {
    found: Vec<(Odds, Cause)>,
    lost_its_index: bool,
}

impl Suspects {
    fn add(&mut self, odds: Odds, kind: CauseKind, message: impl Into<String>) {
        self.found.push((odds, Cause { kind, message: message.into() }));
    }
}

fn sure_if(is_sure: bool, otherwise: Odds) -> Odds {
    if is_sure { Odds::Sure } else { otherwise }
}

/// Why a query changed. `views` are its aligned plans, which a query that now fails does not have.
pub(super) fn of(facts: Pair<Facts>, views: Option<Pair<&View>>, compared: &QueryComparison) -> Vec<Cause> {
    let mut suspects = Suspects::default();
    if let Some(message) = statement(facts) {
        suspects.add(Odds::Sure, CauseKind::Query, message);
    }
    let usage = views.map(|views| views.map(Usage::of)).unwrap_or_default();
    let names = names_in_use(facts);
    for relations in relations(facts) {
        indexes(relations, &usage, &mut suspects);
        definition(relations, &names, &mut suspects);
        size(relations, &mut suspects);
    }
    environment(facts.map(|facts| facts.catalog.run), &mut suspects);
    if let Some(views) = views.filter(|_| relations(facts).next().is_some()) {
        by_effect(facts, views, compared, &mut suspects);
    }

    let best = suspects.found.iter().map(|(odds, _)| *odds).max().filter(|_| views.is_some()).unwrap_or(Odds::Sure);
    let mut causes: Vec<_> =
        suspects.found.into_iter().filter(|(odds, _)| *odds == best).map(|(_, cause)| cause).collect();
    causes.sort_by_key(|cause| cause.kind as u8);
    causes.chunk_by(|a, b| a.kind == b.kind).flat_map(abridged).collect()
}

/// Every way in which the databases of two runs differ, whichever queries it touches. Statistics are left out.
pub fn differences(runs: Pair<&Run>) -> Vec<Cause> {
    let mut suspects = Suspects::default();
    environment(runs, &mut suspects);
    let catalogs = runs.map(Catalog::new);
    for key in runs.before.relations.iter().chain(&runs.after.relations).map(Relation::key).collect::<BTreeSet<_>>() {
        let relations = catalogs.as_ref().map(|catalog| catalog.relation(&key));
        if let Some(relations) = relations.both() {
            indexes(relations, &Pair::default(), &mut suspects);
            definition(relations, &HashSet::new(), &mut suspects);
            size(relations, &mut suspects);
        } else {
            let state = if relations.before.is_some() { "missing" } else { "new" };
            suspects.add(Odds::Sure, CauseKind::Schema, format!("{key} is {state}"));
        }
    }
    suspects.found.into_iter().map(|(_, cause)| cause).collect()
}

/// The causes that show only in what they do to the query: other values in the tables, and other statistics.
fn by_effect(facts: Pair<Facts>, views: Pair<&View>, compared: &QueryComparison, suspects: &mut Suspects) {
    use ChangeKind::{LessWork, MoreWork, SpillIntroduced, SpillRemoved};
    let is_same_plan = compared
        .changes
        .iter()
        .all(|change| matches!(change.kind, MoreWork | LessWork | SpillIntroduced | SpillRemoved));
    // Statistics choose a plan, and do nothing to the work of one that stays.
    let did_other_work = is_same_plan && compared.work.is_some();
    if results_differ(facts) || (did_other_work && compared.verdict != Verdict::Changed) {
        let tables: Vec<_> = relations(facts)
            .filter(|tables| tables.after.kind == RelationKind::Table)
            .map(|tables| &tables.after.name)
            .collect();
        let message = format!("the values in {} seem to have changed, though not the number of rows", list(&tables));
        suspects.add(Odds::Last, CauseKind::Data, message);
    }
    if did_other_work {
        return;
    }
    if let Some(message) = analysis(facts) {
        suspects.add(Odds::Probable, CauseKind::Statistics, message);
    } else if let Some(message) = statistics(facts, views) {
        suspects.add(Odds::Last, CauseKind::Statistics, message);
    }
}

fn abridged(causes: &[Cause]) -> Vec<Cause> {
    let (named, rest) =
        causes.split_at(if causes.len() > CAUSES_OF_A_KIND + 1 { CAUSES_OF_A_KIND } else { causes.len() });
    let rest =
        rest.first().map(|first| Cause { kind: first.kind, message: format!("and {} more", count(rest.len() as f64)) });
    named.iter().cloned().chain(rest).collect()
}

/// The tables and views that the query uses in either run, and that both runs describe.
pub(super) fn relations<'a>(facts: Pair<Facts<'a>>) -> impl Iterator<Item = Pair<&'a Relation>> {
    let keys: BTreeSet<_> = facts.before.query.relations.iter().chain(&facts.after.query.relations).collect();
    keys.into_iter().filter_map(move |key| facts.map(|facts| facts.catalog.relation(key)).both())
}

/// How the statement differs, white space aside.
pub(super) fn statement(facts: Pair<Facts>) -> Option<&'static str> {
    let Pair { before, after } = facts.map(|facts| &facts.query.statement);
    if before == after || before.sql.is_empty() || after.sql.is_empty() {
        None
    } else if !lex(&before.sql).map(|token| token.text).eq(lex(&after.sql).map(|token| token.text)) {
        Some("the SQL changed")
    } else {
        (before.params != after.params).then_some("the parameters changed")
    }
}

pub(super) fn results_differ(facts: Pair<Facts>) -> bool {
    facts.map(|facts| facts.query.result.as_ref()).both().is_some_and(|results| {
        results
            .map(|result| result.digest.as_ref().map(|digest| (result.rows, digest)))
            .both()
            .is_some_and(|results| results.differs())
    })
}

fn factor(amounts: Pair<f64>) -> f64 {
    amounts.before.max(amounts.after) / amounts.before.min(amounts.after).max(f64::MIN_POSITIVE)
}

fn size(tables: Pair<&Relation>, suspects: &mut Suspects) {
    let measures = [
        ("row", tables.map(|table| table.rows), SLIGHT_GROWTH),
        ("page", tables.map(|table| table.pages), LARGE_GROWTH),
    ];
    for (unit, amounts, least) in measures {
        let Some(amounts) = amounts.both().map(|amounts| amounts.map(|amount| amount as f64)) else { continue };
        if factor(amounts) >= least {
            let verb = if amounts.after > amounts.before { "grew" } else { "shrank" };
            let message = format!(
                "{} {verb} from {} to {}",
                tables.after.name,
                count(amounts.before),
                counted(amounts.after, unit)
            );
            // Pages alone also move when a table is altered or rewritten.
            return suspects.add(
                sure_if(unit == "row" && factor(amounts) >= LARGE_GROWTH, Odds::Likely),
                CauseKind::Data,
                message,
            );
        }
    }
}

/// The engine's version and settings. No plan says which of them it depends on.
fn environment(runs: Pair<&Run>, suspects: &mut Suspects) {
    if runs.map(|run| &run.platform).differs() {
        let message = format!("the platform went from {} to {}", runs.before.platform, runs.after.platform);
        return suspects.add(Odds::Sure, CauseKind::Version, message);
    }
    let versions = runs.map(|run| run.engine_version.as_ref()).both().filter(Pair::differs);
    if let Some(Pair { before, after }) = versions {
        suspects.add(Odds::Sure, CauseKind::Version, format!("{} went from {before} to {after}", runs.after.platform));
    }
    let settings = runs.map(|run| {
        let asked = run.procedure.iter().flat_map(|procedure| &procedure.set).map(|(key, value)| (key, value));
        asked.chain(&run.settings).map(|(key, value)| (key.to_lowercase(), &**value)).collect::<BTreeMap<_, _>>()
    });
    for key in settings.before.keys().chain(settings.after.keys()).collect::<BTreeSet<_>>() {
        let values = settings.as_ref().map(|settings| settings.get(key).copied());
        // Another version has other settings, and a run that recorded no version recorded no settings either.
        let is_comparable = values.both().is_some()
            || (versions.is_none() && runs.map(|run| run.engine_version.as_ref()).both().is_some());
        if values.differs() && is_comparable {
            let Pair { before, after } = values.map(|value| match value {
                Some("") => "nothing".to_owned(),
                value => excerpt(value.unwrap_or("its default")),
            });
            suspects.add(
                sure_if(!suspects.lost_its_index, Odds::Possible),
                CauseKind::Settings,
                format!("{key} went from {before} to {after}"),
            );
        }
    }
}

/// Tables that got their first statistics, or lost them.
fn analysis(facts: Pair<Facts>) -> Option<String> {
    let has_none = |table: &Relation| table.never_analyzed || table.statistics.is_empty();
    let flipped: Vec<_> = relations(facts).filter(|tables| tables.map(has_none).differs()).collect();
    let what = if has_none(flipped.first()?.after) { "are gone" } else { "were gathered for the first time" };
    Some(format!("statistics on {} {what}", list(&flipped.iter().map(|tables| &tables.after.name).collect::<Vec<_>>())))
}

/// The estimate that moved most or, for an engine that prints none, the statistic.
fn statistics(facts: Pair<Facts>, views: Pair<&View>) -> Option<String> {
    let estimates = views.before.pairs().filter_map(|(before, after)| {
        let ids = Pair { before, after };
        // A scan that is repeated for each outer row estimates one loop, which says nothing about its table.
        let is_whole = |(view, id): (&View, usize)| {
            view.flat[id].conditions().count() == view.local[id].len() || !view.flat[id].is_source()
        };
        let is_comparable = is_whole((views.before, before))
            && is_whole((views.after, after))
            && views.before.sources[before] == views.after.sources[after];
        let rows = views.zip(ids).map(|(view, id)| view.flat[id].estimate.rows).both().filter(|_| is_comparable)?;
        Some((views.after.flat[after].is_source(), views.after.name(after), rows))
    });
    let moved = estimates.filter(|(_, _, rows)| factor(*rows) >= SAMPLING_NOISE);
    if let Some((_, name, rows)) = moved.max_by_key(|(is_source, _, rows)| (*is_source, factor(*rows) as u64)) {
        return Some(format!(
            "the planner expects {} from {name} instead of {}",
            counted(rows.after, "row"),
            count(rows.before)
        ));
    }
    let has_moved = |tables: &Pair<&Relation>| {
        let Pair { before, after } = tables.map(|table| &table.statistics);
        let moved = |(key, &before): (&String, &f64)| {
            after.get(key).is_some_and(|&after| factor(Pair { before, after }) >= SAMPLING_NOISE)
        };
        before.iter().any(moved)
    };
    let tables: Vec<_> = relations(facts).filter(has_moved).map(|tables| &tables.after.name).collect();
    (!tables.is_empty()).then(|| format!("statistics on {} changed", list(&tables)))
}
