//! Follows each query through a folder of runs.

use std::path::Path;

use planscope_core::Run;
use planscope_core::compare::Options;
pub use planscope_core::series::History;
use rayon::prelude::*;

use crate::error::InFile;
use crate::run::LATEST;
use crate::{Error, Result, files};

/// The history of the run files at any depth below `folder`; of one query only, if `query_id` names it.
pub fn history(folder: &Path, query_id: Option<&str>, options: &Options) -> Result<History> {
    let mut candidates = files::files_under(folder)?;
    let is_copy = |file: &Path| file.ancestors().take_while(|above| *above != folder).any(|it| it.ends_with(LATEST));
    candidates.retain(|file| files::has_extension(file, "json") && !is_copy(file));
    let open = |file: &Path| -> Result<_> {
        let text = files::read_text(file)?;
        let name = files::id_of(file, folder);
        let name = name.strip_suffix("/results").unwrap_or(&name).to_owned();
        Run::is_run_file(&text).then(|| Ok((name, Run::from_json(&text).in_file(file)?))).transpose()
    };
    let mut runs: Vec<_> = candidates.par_iter().filter_map(|file| open(file).transpose()).collect::<Result<_>>()?;
    if runs.is_empty() {
        return Err(Error::file(folder, "it holds no run file. Make some with `planscope run`"));
    }
    if let Some(id) = query_id {
        let known = || runs.iter().flat_map(|(_, run)| &run.queries);
        if !known().any(|query| query.answers_to(id)) {
            return Err(Error::unknown("query", id, known().map(|query| query.id.as_str())));
        }
        runs.iter_mut().for_each(|(_, run)| run.queries.retain(|query| query.answers_to(id)));
    }
    Ok(History::new(runs, options)?)
}
