//! Opens whatever holds plans: a run file, a plan file, or a folder of plan files.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use planscope_core::run::Fetch;
use planscope_core::{Plan, Query, ReadError, Run, read};
use rayon::prelude::*;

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
            return open_benchbox(benchbox_results(path)?.as_deref(), path, || files::read_text(path));
        }
    }
    let text = files::read_text(path)?;
    if Run::is_run_file(&text) {
        return Run::from_json(&text).in_file(path);
    }
    if Run::is_benchbox_plans(&text) {
        return open_benchbox(benchbox_results(path)?.as_deref(), path, || Ok(text));
    }
    if Run::is_benchbox(&text) {
        return match path.with_extension("plans.json") {
            plans if plans.is_file() => open_benchbox(Some(&text), &plans, || files::read_text(&plans)),
            _ => Run::from_benchbox(&text, None).in_file(path),
        };
    }
    let plans = read(&text).in_file(path)?;
    let count = plans.len();
    Ok(Run::of_plans(plans.into_iter().enumerate().map(|(at, plan)| (files::numbered(id, at, count), plan))))
}

/// A file that is worth reading in parts. It stays as it is even if another run replaces it.
struct LargeFile {
    reader: BufReader<File>,
    fetch: Fetch,
}

impl LargeFile {
    fn open(path: &Path) -> Option<Self> {
        const SIZES: RangeInclusive<u64> = 1 << 20..=files::MAX_RUN_BYTES;
        path.metadata().ok().filter(|found| found.is_file() && SIZES.contains(&found.len()))?;
        let file = File::open(path).ok()?;
        let shared = Mutex::new(file.try_clone().ok()?);
        let fetch = move |range: Range<u64>| {
            let mut bytes = vec![0; (range.end - range.start) as usize];
            let mut file = shared.lock().unwrap_or_else(PoisonError::into_inner);
            file.seek(SeekFrom::Start(range.start)).and_then(|_| file.read_exact(&mut bytes))?;
            drop(file);
            String::from_utf8(bytes).map_err(io::Error::other)
        };
        Some(Self { reader: BufReader::with_capacity(256 << 10, file), fetch: Arc::new(fetch) })
    }

    fn start(&mut self) -> &[u8] {
        self.reader.fill_buf().unwrap_or_default()
    }
}

/// BenchBox writes `NAME.json` and `NAME.plans.json`. Either finds the other beside it.
fn benchbox_results(plans: &Path) -> Result<Option<String>> {
    let path = plans.with_extension("").with_extension("json");
    let text = (path != plans && path.is_file()).then(|| files::read_text(&path)).transpose()?;
    Ok(text.filter(|text| Run::is_benchbox(text)))
}

fn open_benchbox(results: Option<&str>, plans: &Path, read_whole: impl FnOnce() -> Result<String>) -> Result<Run> {
    if let Some(mut large) = LargeFile::open(plans)
        && large.start().starts_with(b"{")
    {
        return Run::from_large_benchbox(results, large.reader, &large.fetch).in_file(plans);
    }
    let text = read_whole()?;
    Run::from_benchbox(results.unwrap_or(&text), Some(&text)).in_file(plans)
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
