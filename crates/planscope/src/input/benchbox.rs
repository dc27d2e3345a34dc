//! BenchBox writes `NAME.json` and `NAME.plans.json`. Either finds the other beside it.

use std::path::Path;

use planscope_core::Run;

use super::large::LargeFile;
use crate::error::InFile;
use crate::{Result, files};

pub fn from_results(path: &Path, text: &str) -> Result<Run> {
    match path.with_extension("plans.json") {
        plans if plans.is_file() => open(Some(text), &plans, None),
        _ => Run::from_benchbox(text, None).in_file(path),
    }
}

/// `text` is the file's, if it has been read.
pub fn from_plans(path: &Path, text: Option<String>) -> Result<Run> {
    let beside = path.with_extension("").with_extension("json");
    let results = (beside != path && beside.is_file()).then(|| files::read_text(&beside)).transpose()?;
    open(results.as_deref().filter(|results| Run::is_benchbox(results)), path, text)
}

fn open(results: Option<&str>, plans: &Path, text: Option<String>) -> Result<Run> {
    // Only a file without a byte-order mark is sure to be UTF-8.
    if let Some(mut large) = LargeFile::open(plans)
        && large.start().starts_with(b"{")
    {
        return Run::from_large_benchbox(results, large.reader, &large.fetch).in_file(plans);
    }
    let text = text.map_or_else(|| files::read_text(plans), Ok)?;
    Run::from_benchbox(results.unwrap_or(&text), Some(&text)).in_file(plans)
}
