//! Opens whatever holds plans: a run file, a plan file, or a folder of plan files.

mod benchbox;
mod large;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use planscope_core::{Plan, Query, ReadError, Run, read};
use rayon::prelude::*;

use self::large::LargeFile;
use crate::error::InFile;
use crate::run::RESULTS_FILE;
use crate::{Error, Result, files};

/// The plans at `path`, as a run. A `platform` settles which dialect a plan file is in.
pub fn open(path: &Path, platform: Option<&str>) -> Result<Run> {
    let Some(plan_files) = plan_files(path)? else {
        let file = if path.is_dir() { &path.join(RESULTS_FILE) } else { path };
        return open_file(file, &files::id_of(file, file), platform);
    };
    let runs = plan_files.par_iter().map(|(id, file)| open_file(file, id, platform));
    let runs: Vec<_> = runs.collect::<Result<_>>()?;
    let platform = runs[0].platform.clone();
    Ok(Run { platform, queries: runs.into_iter().flat_map(|run| run.queries).collect(), ..Run::default() })
}

/// One file's run, or its plans under `id`.
pub(crate) fn open_file(path: &Path, id: &str, platform: Option<&str>) -> Result<Run> {
    read_file(path, id, |text| read::plans(text, platform))
}

/// Like [`open`], but a plan file may hold an excerpt, which can be shown and not compared.
pub fn open_to_show(path: &Path, platform: Option<&str>) -> Result<Run> {
    if path.is_dir() {
        return open(path, platform);
    }
    read_file(path, &files::id_of(path, path), |text| read::plans_or_excerpts(text, platform))
}

fn read_file(path: &Path, id: &str, read: impl Fn(&str) -> Result<Vec<Plan>, ReadError>) -> Result<Run> {
    if let Some(mut large) = LargeFile::open(path) {
        if Run::is_as_written(large.start()) {
            return Run::from_lines(large.reader, &large.fetch).in_file(path);
        }
        if Run::is_benchbox_plans(&read::decode(large.start())) {
            return benchbox::from_plans(path, None);
        }
    }
    let text = files::read_text(path)?;
    if Run::is_run_file(&text) {
        return Run::from_json(&text).in_file(path);
    }
    if Run::is_benchbox_plans(&text) {
        return benchbox::from_plans(path, Some(text));
    }
    if Run::is_benchbox(&text) {
        return benchbox::from_results(path, &text);
    }
    let plans = read(&text).in_file(path)?;
    let count = plans.len();
    Ok(Run::of_plans(plans.into_iter().enumerate().map(|(at, plan)| (files::numbered(id, at, count), plan))))
}

/// Each file with its id, if `path` is a folder of plan files and not a file or one run's folder.
pub(crate) fn plan_files(path: &Path) -> Result<Option<Vec<(String, PathBuf)>>> {
    if !path.is_dir() || path.join(RESULTS_FILE).is_file() {
        return Ok(None);
    }
    let mut found = files::files_under(path)?;
    found.retain(|file| !["sql", "md"].iter().any(|extension| files::has_extension(file, extension)));
    if let Some(run) = found.iter().find(|file| file.ends_with(RESULTS_FILE)) {
        return Err(Error::file(path, format!("it is a folder of runs. Name one, such as {}", run.display())));
    }
    if found.is_empty() {
        return Err(Error::file(path, "it holds no plan file. Name a run file, a plan file or a folder of plan files"));
    }
    let mut found: Vec<_> = found.into_iter().map(|file| (files::id_of(&file, path), file)).collect();
    let mut uses = HashMap::new();
    found.iter().for_each(|(id, _)| *uses.entry(id.clone()).or_insert(0) += 1);
    for (id, file) in found.iter_mut().filter(|(id, _)| uses[id] > 1) {
        *id = format!("{id}.{}", file.extension().unwrap_or_default().display());
    }
    Ok(Some(found))
}

/// The queries of `run` that `id` names, one for each stream; at least one.
pub fn find<'a>(run: &'a Run, id: &str) -> Result<Vec<&'a Query>> {
    let found = run.find(id);
    if found.is_empty() {
        return Err(Error::unknown("query", id, run.queries.iter().map(|query| query.id.as_str())));
    }
    Ok(found)
}
