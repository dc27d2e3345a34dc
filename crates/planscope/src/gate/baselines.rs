//! The folder of baselines: `<platform>/<query id>.json`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use planscope_core::Run;

use crate::error::InFile;
use crate::{Error, Result, Workload, files};

/// What Windows forbids in a file's name, and the escape character itself.
const UNSAFE: &AsciiSet =
    &CONTROLS.add(b'%').add(b'<').add(b'>').add(b':').add(b'"').add(b'\\').add(b'|').add(b'?').add(b'*');

pub struct Baselines {
    pub folder: PathBuf,
}

impl Baselines {
    pub fn new(root: &Path, platform: &str) -> Self {
        Self { folder: root.join(platform) }
    }

    /// Always below the folder, and never hidden, whatever the id.
    pub fn path(&self, id: &str) -> PathBuf {
        let part = |part: &str| match part.strip_prefix('.') {
            _ if part.is_empty() => "%".to_owned(),
            Some(rest) => format!("%2E{}", utf8_percent_encode(rest, UNSAFE)),
            None => utf8_percent_encode(part, UNSAFE).to_string(),
        };
        self.folder.join(id.split('/').map(part).collect::<Vec<_>>().join("/") + ".json")
    }

    /// The baseline of a query, if it has one. A file that is not a whole baseline is an error.
    pub fn load(&self, id: &str) -> Result<Option<Run>> {
        let path = self.path(id);
        if !path.try_exists().in_file(&path)? {
            return Ok(None);
        }
        let damaged = |problem: &dyn std::fmt::Display| {
            Error::file(
                &path,
                format!("the baseline is damaged: {problem}. Restore it, or run `planscope accept {id}`"),
            )
        };
        let run = Run::from_json(&files::read_text(&path)?).map_err(|error| match error {
            planscope_core::run::RunError::Damaged(problem) => damaged(&problem),
            other => Error::file(&path, other),
        })?;
        let [query] = run.queries.as_slice() else { return Err(damaged(&"it does not hold one query")) };
        let plan = query.plan.as_ref().map(|plan| plan.load()).transpose().map_err(|problem| damaged(&problem))?;
        if plan.is_none_or(|plan| plan.root.name.is_empty()) {
            return Err(damaged(&"it holds no plan"));
        }
        Ok(Some(run))
    }

    pub fn save(&self, id: &str, baseline: &Run) -> Result<()> {
        let text = baseline.to_readable_json()?;
        files::write_atomically(&self.path(id), |out| out.write_all(text.as_bytes()))
    }

    /// The id and path of each baseline whose query is no longer in `workload`. Other files are left alone.
    pub fn orphans(&self, workload: &Workload) -> Result<Vec<(String, PathBuf)>> {
        if !self.folder.is_dir() {
            return Ok(Vec::new());
        }
        // Without case, or a query renamed on macOS or Windows would make its own baseline an orphan.
        let folded = |path: &Path| path.components().collect::<PathBuf>().to_string_lossy().to_lowercase();
        let current: HashSet<_> = workload.entries.iter().map(|entry| folded(&self.path(&entry.id))).collect();
        let is_baseline = |file: &Path| files::read_text(file).is_ok_and(|text| Run::is_run_file(&text));
        let found = files::files_under(&self.folder)?.into_iter();
        let orphans = found.filter(|file| !current.contains(&folded(file)) && is_baseline(file));
        let id_of =
            |file: &Path| percent_decode_str(&files::id_of(file, &self.folder)).decode_utf8_lossy().into_owned();
        Ok(orphans.map(|file| (id_of(&file), file)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_id_leaves_the_folder() {
        let baselines = Baselines::new(Path::new("b"), "sqlite");
        for (id, path) in [
            ("orders/recent", "orders/recent"),
            ("../../x", "%2E./%2E./x"),
            ("/etc/x", "%/etc/x"),
            ("C:\\x", "C%3A%5Cx"),
        ] {
            assert_eq!(baselines.path(id), Path::new(&format!("b/sqlite/{path}.json")));
        }
    }
}
