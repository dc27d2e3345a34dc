//! Compares runs, plan files and folders of them.

mod increase;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use increase::Increase;
pub use planscope_core::compare::*;
use planscope_core::{Query, Run};
use rayon::prelude::*;

use crate::{Result, input};

/// Which plans of the inputs to compare, and how to read them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Selection<'a> {
    /// The dialect of plan files, where it is in doubt.
    pub platform: Option<&'a str>,
    /// Only this query.
    pub query_id: Option<&'a str>,
}

/// Compares what two paths hold.
pub fn paths(before: &Path, after: &Path, selection: Selection, options: &Options) -> Result<Comparison> {
    if selection.query_id.is_none()
        && let (Some(before), Some(after)) = (input::plan_files(before)?, input::plan_files(after)?)
    {
        return folders(before, after, selection.platform, options);
    }
    let open = |path| input::open(path, selection.platform);
    let size = |path: &Path| path.metadata().map_or(0, |found| found.len());
    // Below this, starting threads takes longer than reading.
    let (old, new) =
        if size(before) > 1 << 20 { rayon::join(|| open(before), || open(after)) } else { (open(before), open(after)) };
    let (mut old, mut new) = (old?, new?);
    if let Some(id) = selection.query_id {
        keep_only(id, &mut old, &mut new)?;
    }
    if !before.is_dir() || !after.is_dir() {
        pair_plan_files(&mut old, &mut new);
    }
    Ok(runs(&old, &new, options)?)
}

/// Keeps the queries whose plans are less alike than `threshold`, and fails the gate for each.
///
/// A query that already fails the gate stays, however alike its plans are: a regression is never hidden.
pub fn less_similar_than(threshold: f64, comparison: Comparison) -> Comparison {
    let Comparison { summary, warnings, mut queries } = comparison;
    for query in &mut queries {
        if let Some(Similarity { overall, .. }) = query.similarity.filter(|similarity| similarity.overall < threshold) {
            let message =
                format!("its plans are {:.1}% alike, under the {:.1}% asked for", overall * 100.0, threshold * 100.0);
            query.violations.push(Violation { rule: "plan_threshold", message });
            query.fails_gate = true;
        }
    }
    queries.retain(|query| query.fails_gate);
    Comparison { warnings, ..Comparison::new(summary.platform, queries) }
}

/// Reads and compares one pair of files at a time, so that memory does not grow with the folders.
fn folders(
    before: Vec<(String, PathBuf)>,
    after: Vec<(String, PathBuf)>,
    platform: Option<&str>,
    options: &Options,
) -> Result<Comparison> {
    let mut pairs: BTreeMap<String, Pair<Option<PathBuf>>> = BTreeMap::new();
    before.into_iter().for_each(|(id, file)| pairs.entry(id).or_default().before = Some(file));
    after.into_iter().for_each(|(id, file)| pairs.entry(id).or_default().after = Some(file));
    let parts = pairs.par_iter().map(|(id, files)| {
        let open = |file: &Option<PathBuf>| file.as_ref().map(|file| input::open_file(file, id, platform)).transpose();
        Ok(runs(&open(&files.before)?.unwrap_or_default(), &open(&files.after)?.unwrap_or_default(), options)?)
    });
    let parts: Vec<Comparison> = parts.collect::<Result<_>>()?;
    let platform_of = |side: fn(&Pair<String>) -> &String| {
        parts.iter().map(|part| side(&part.summary.platform)).find(|name| !name.is_empty()).cloned().unwrap_or_default()
    };
    let platform = Pair { before: platform_of(|pair| &pair.before), after: platform_of(|pair| &pair.after) };
    let mut warnings: Vec<_> = parts.iter().flat_map(|part| part.warnings.clone()).collect();
    warnings.sort();
    warnings.dedup();
    Ok(Comparison { warnings, ..Comparison::new(platform, parts.into_iter().flat_map(|part| part.queries).collect()) })
}

fn keep_only(id: &str, before: &mut Run, after: &mut Run) -> Result<()> {
    let id = input::find(before, id).or_else(|_| input::find(after, id))?[0].id.clone();
    for run in [before, after] {
        if run.started_at.is_some() || run.queries.len() > 1 {
            run.queries.retain(|query| query.answers_to(&id));
        }
    }
    Ok(())
}

/// A plan file's name says nothing about which query it is, so its plans pair with the other side's in order.
fn pair_plan_files(before: &mut Run, after: &mut Run) {
    let is_plan_file = |run: &Run| {
        let captured = run.queries.iter().any(|query| query.plan_capture_time_ms.is_some());
        run.started_at.is_none() && run.engine_version.is_none() && !captured
    };
    let rename = |these: &mut [Query], like: &[Query]| {
        these.iter_mut().zip(like).for_each(|(query, twin)| (query.id, query.stream) = (twin.id.clone(), twin.stream));
    };
    match (is_plan_file(before), is_plan_file(after)) {
        (true, true) => rename(&mut before.queries, &after.queries),
        (true, false) if after.queries.len() == 1 => rename(&mut before.queries, &after.queries),
        (false, true) if before.queries.len() == 1 => rename(&mut after.queries, &before.queries),
        _ => {}
    }
}
