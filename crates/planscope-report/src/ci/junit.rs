//! JUnit XML: one test case for each query, which fails when the query fails the gate.

use std::io::{self, Write};
use std::time::Duration;

use planscope_core::{Comparison, QueryComparison, Verdict};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{place, topic};
use crate::document::printable;
use crate::words::verdict;

pub fn write(comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    let name = format!("planscope {}", verdict::platforms(&comparison.summary));
    let name = printable(name.trim_end());
    let mut suite = TestSuite::new(name.as_ref());
    suite.add_test_cases(comparison.queries.iter().map(|query| case(query, &name)));
    if !comparison.warnings.is_empty() {
        suite.set_system_err(comparison.warnings.iter().map(|it| printable(it)).collect::<Vec<_>>().join("\n"));
    }
    let mut report = Report::new("planscope");
    report.add_test_suite(suite);
    out.write_all(report.to_string().map_err(io::Error::other)?.as_bytes())
}

fn case(query: &QueryComparison, suite: &str) -> TestCase {
    let mut status = TestCaseStatus::success();
    if query.fails_gate {
        let kind = if query.verdict == Verdict::Failed { NonSuccessKind::Error } else { NonSuccessKind::Failure };
        status = TestCaseStatus::non_success(kind);
        status.set_message(verdict::outcome(query).text()).set_type(topic(query));
        status.set_description(verdict::message(query));
    }
    let name = if query.id.is_empty() { "query".into() } else { printable(&query.id) };
    let mut case = TestCase::new(name.as_ref(), status);
    case.set_classname(suite);
    if let Some(time) = query.time.and_then(|time| Duration::try_from_secs_f64(time.after.median_ms / 1e3).ok()) {
        case.set_time(time);
    }
    if let Some((file, line)) = place(query) {
        case.extra.insert("file".into(), printable(&file).as_ref().into());
        case.extra.insert("line".into(), line.to_string().into());
    }
    if !query.fails_gate && (query.verdict != Verdict::Unchanged || !query.warnings.is_empty()) {
        case.set_system_out(verdict::message(query));
    }
    case
}
