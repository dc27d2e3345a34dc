//! Reports that CI systems read. Each points at the query's file and line.

pub mod github;
pub mod junit;
pub mod sarif;

use planscope_core::{QueryComparison, Verdict};

/// How much a query's outcome matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    /// It fails the gate.
    Error,
    /// It passes, but not for certain.
    Warning,
    /// It passes, and is not what it was.
    Note,
}

/// The queries worth a remark, most serious first.
fn remarks(queries: &[QueryComparison]) -> Vec<(Level, &QueryComparison)> {
    let level = |query: &QueryComparison| match query.verdict {
        _ if query.fails_gate => Some(Level::Error),
        Verdict::Failed | Verdict::Regressed | Verdict::Removed => Some(Level::Warning),
        _ if !query.warnings.is_empty() => Some(Level::Warning),
        Verdict::Changed | Verdict::Improved | Verdict::Added => Some(Level::Note),
        Verdict::Unchanged => None,
    };
    let mut remarks: Vec<_> = queries.iter().filter_map(|query| Some((level(query)?, query))).collect();
    remarks.sort_by_key(|&(level, _)| level);
    remarks
}

/// A short name for what is remarked on: the rule that was broken, else the verdict.
fn topic(query: &QueryComparison) -> &'static str {
    match query.violations.first() {
        Some(violation) if !matches!(query.verdict, Verdict::Failed | Verdict::Regressed) => violation.rule,
        _ => query.verdict.into(),
    }
}

/// The query's file as a repository names it, and its line.
fn place(query: &QueryComparison) -> Option<(String, usize)> {
    let source = query.source.as_ref()?;
    let file = source.file.replace('\\', "/");
    Some((file.trim_start_matches("./").to_owned(), source.line.max(1)))
}
