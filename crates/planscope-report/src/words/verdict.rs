//! What is said about a comparison.

use planscope_core::compare::{Basis, Change, Pair, Summary};
use planscope_core::plan::Unit;
use planscope_core::{Comparison, QueryComparison, Verdict};

use super::number::{change, counted, grouped, percent, short, signed};
use crate::document::{Item, Line, Tone};

/// A sign and a tone for each verdict, so that it never rests on colour alone.
pub fn sign(verdict: Verdict) -> (&'static str, Tone) {
    match verdict {
        Verdict::Failed => ("✗", Tone::Bad),
        Verdict::Regressed => ("▲", Tone::Bad),
        Verdict::Removed => ("−", Tone::Warn),
        Verdict::Changed => ("≈", Tone::Warn),
        Verdict::Improved => ("▼", Tone::Good),
        Verdict::Added => ("+", Tone::Plain),
        Verdict::Unchanged => ("=", Tone::Dim),
    }
}

/// `▲ regressed`.
pub fn label(verdict: Verdict) -> Line {
    let (sign, tone) = sign(verdict);
    tone.of(format!("{sign} {verdict}"))
}

/// A score in whole percent, rounded down so that it never reads as the band above its own.
pub fn score(score: f64) -> String {
    percent((score * 100.0 + 1e-9).floor() / 100.0)
}

/// A unit as it stands in a sentence.
fn unit_name(unit: Unit) -> &'static str {
    match unit {
        Unit::Total => "work",
        Unit::Pages => "pages",
        Unit::Rows => "row operations",
        Unit::Cells => "cells",
        Unit::NormalizedPages => "normalized pages",
    }
}

/// The figure behind a verdict.
#[derive(Clone, Copy)]
pub struct Measure {
    /// `work`, `cost`, or one of work's units.
    pub name: &'static str,
    pub before: f64,
    pub after: f64,
}

impl Measure {
    pub fn of(query: &QueryComparison) -> Option<Self> {
        Self::in_unit(query, Unit::Total)
    }

    /// Measured work in `unit`, where the engine counts that. A cost has only its own unit.
    pub fn in_unit(query: &QueryComparison, unit: Unit) -> Option<Self> {
        let (name, Pair { before, after }) = match query.basis? {
            Basis::Measured => (unit_name(unit), query.work?.map(|work| Some(work.get(unit)? as f64)).both()?),
            Basis::Estimated => ("cost", query.cost?),
            Basis::Structure => return None,
        };
        Some(Self { name, before, after })
    }

    /// The name of the figure that stands for all the queries: their cost only if none was measured.
    pub fn leading(queries: &[QueryComparison], unit: Unit) -> Option<&'static str> {
        let names = queries.iter().filter_map(|query| Some(Self::in_unit(query, unit)?.name));
        names.min_by_key(|name| *name == "cost")
    }

    /// The logarithm of the change, which is finite even from or to nothing.
    pub fn growth(self) -> f64 {
        self.after.ln_1p() - self.before.ln_1p()
    }

    pub fn change(self) -> String {
        change(self.before, self.after)
    }
}

/// `4 → 1,540 (×385)`.
pub fn movement(before: f64, after: f64) -> String {
    format!("{} → {} ({})", short(before), short(after), change(before, after))
}

/// The growth over all of the application's calls.
pub fn impact(query: &QueryComparison) -> Option<f64> {
    let measure = Measure::of(query)?;
    Some((measure.after - measure.before) * query.calls? as f64)
}

/// `db/orders.sql:12 · 1,000 calls · impact +1.20M`, as far as it is known.
pub fn context(query: &QueryComparison) -> Line {
    let parts = [
        query.source.as_ref().map(|source| format!("{}:{}", source.file, source.line)),
        query.calls.map(|calls| counted(calls, "call")),
        impact(query).map(|impact| format!("impact {}", signed(impact))),
    ];
    Line::dotted(parts.into_iter().flatten().map(|part| Tone::Dim.of(part)))
}

pub fn basis(basis: Basis) -> &'static str {
    match basis {
        Basis::Measured => "measured work",
        Basis::Estimated => "the planner's estimated cost",
        Basis::Structure => "plan structure",
    }
}

/// `q05 regressed: work 4 → 1,540 (×385)`.
pub fn outcome(query: &QueryComparison) -> Line {
    let subject = if query.id.is_empty() { Line::from("The query") } else { Tone::Name.of(&query.id) };
    let verb = match query.verdict {
        Verdict::Removed => "was removed",
        Verdict::Added => "is new",
        Verdict::Unchanged => "is unchanged",
        verdict => verdict.into(),
    };
    let tone = sign(query.verdict).1;
    let line = subject.plain(" ").with(if tone == Tone::Dim { Tone::Plain } else { tone }, verb);
    match (Measure::of(query), query.basis) {
        (Some(Measure { name, before, after }), _) => {
            let estimated = if query.basis == Some(Basis::Estimated) { "estimated " } else { "" };
            line.plain(format!(": {estimated}{name} {}", movement(before, after)))
        }
        (None, Some(Basis::Structure)) => line.plain(", judged by plan structure"),
        (None, _) => line,
    }
}

/// The outcome after its verdict's sign.
pub fn signed_outcome(query: &QueryComparison) -> Line {
    let (sign, tone) = sign(query.verdict);
    tone.of(sign).plain(" ").then(&outcome(query))
}

/// The changes in groups that share a message, each of which is one sentence.
pub fn sentences(query: &QueryComparison) -> Vec<&[Change]> {
    query.changes.chunk_by(|one, next| one.message == next.message).collect()
}

/// Why the query failed, and the rules that it breaks.
pub fn faults(query: &QueryComparison) -> impl Iterator<Item = Item> {
    let error = query.error.iter().map(|error| Item::new(Tone::Bad.of("error"), error));
    error.chain(query.violations.iter().map(|violation| {
        Item::new(
            Tone::Bad.of("rule"),
            Line::from(&violation.message).with(Tone::Dim, format!(" ({})", violation.rule)),
        )
    }))
}

/// What caused the changes, and what else a reader should know.
pub fn background(query: &QueryComparison) -> impl Iterator<Item = Item> {
    let causes = query.causes.iter().map(|cause| Item::new(Tone::Dim.of("cause"), &cause.message));
    causes.chain(warnings(&query.warnings))
}

pub fn warnings(warnings: &[String]) -> impl Iterator<Item = Item> {
    warnings.iter().map(|warning| Item::new(Tone::Warn.of("warning"), warning))
}

/// All that there is to say about a query beside its verdict, with at most `most` of its changes.
pub fn notes(query: &QueryComparison, most: usize) -> Vec<Item> {
    let sentences = sentences(query);
    // A line that says "1 more" could as well have been that one.
    let shown = if sentences.len().saturating_sub(most) > 1 { most } else { sentences.len() };
    let changes = sentences[..shown].iter().map(|group| Item::new(Tone::Dim.of("change"), &group[0].message));
    let more = (shown < sentences.len())
        .then(|| Item::new("", Tone::Dim.of(format!("and {}", counted(sentences.len() - shown, "smaller change")))));
    faults(query).chain(changes).chain(more).chain(background(query)).collect()
}

/// The first thing to know about a query beside its verdict.
pub fn remark(query: &QueryComparison) -> Option<&str> {
    let broken = query.violations.first().map(|violation| &violation.message);
    let changed = query.changes.first().map(|change| &change.message);
    let cause = query.causes.first().map(|cause| &cause.message);
    query.error.as_ref().or(broken).or(changed).or(cause).or(query.warnings.first()).map(String::as_str)
}

/// The notes as plain lines, for the formats that carry one message for each query.
pub fn message(query: &QueryComparison) -> String {
    let line = |item: &Item| format!("\n{}: {}", item.label.text(), item.text.text());
    outcome(query).text().to_owned() + &notes(query, usize::MAX).iter().map(line).collect::<String>()
}

/// How many queries got each verdict that some query got, worst first.
pub fn counts(summary: &Summary) -> impl Iterator<Item = (Verdict, usize)> {
    let counts = [
        (Verdict::Failed, summary.failed),
        (Verdict::Regressed, summary.regressed),
        (Verdict::Removed, summary.removed),
        (Verdict::Changed, summary.changed),
        (Verdict::Improved, summary.improved),
        (Verdict::Added, summary.added),
        (Verdict::Unchanged, summary.unchanged),
    ];
    counts.into_iter().filter(|&(_, count)| count > 0)
}

/// `2 regressed · 1 improved · 19 unchanged`.
pub fn tally(summary: &Summary) -> Line {
    Line::dotted(counts(summary).map(|(verdict, count)| {
        let tone = if verdict == Verdict::Unchanged { Tone::Plain } else { sign(verdict).1 };
        tone.of(format!("{} {verdict}", grouped(count as u64)))
    }))
}

/// The verdict on a whole comparison, in one sentence.
pub fn headline(summary: &Summary) -> String {
    let all = counted(summary.total, "query");
    let some = |count: usize| format!("{} of {all}", grouped(count as u64));
    match *summary {
        Summary { total: 0, .. } => "No queries were compared".into(),
        Summary { failing: 0, .. } if summary.unchanged == summary.total => format!("No change in {all}"),
        Summary { failing: 0, .. } if crosses_platforms(summary) => format!("{all} compared across platforms"),
        Summary { failing: 0, regressed: 0, failed: 0, .. } => format!("No regression in {all}"),
        Summary { failing: 0, .. } => format!("{all} passed the gate"),
        Summary { failing, regressed, .. } if failing == regressed => format!("{} regressed", some(failing)),
        Summary { failing, .. } => format!("{} failed the gate", some(failing)),
    }
}

pub fn crosses_platforms(summary: &Summary) -> bool {
    let Pair { before, after } = &summary.platform;
    before != after && !before.is_empty() && !after.is_empty()
}

/// `postgresql · judged by measured work`.
pub fn grounds(comparison: &Comparison) -> Line {
    let basis = common_basis(&comparison.queries).map(|common| format!("judged by {}", basis(common)));
    Line::dotted([platforms(&comparison.summary), basis.unwrap_or_default()].map(|text| Tone::Dim.of(text)))
}

/// `postgresql`, or `sqlite → duckdb`.
pub fn platforms(summary: &Summary) -> String {
    let Pair { before, after } = &summary.platform;
    if crosses_platforms(summary) { format!("{before} → {after}") } else { before.max(after).clone() }
}

/// The basis of every verdict, if they all have the same.
pub fn common_basis(queries: &[QueryComparison]) -> Option<Basis> {
    let mut bases = queries.iter().filter_map(|query| query.basis);
    bases.next().filter(|first| bases.all(|basis| basis == *first))
}
