//! The statements that an application's tests send, as a workload that does not depend on the order of the tests.

use std::collections::BTreeMap;
use std::path::Path;

use planscope_core::Statement;
use planscope_core::run::Param;
use planscope_engines::sql::{self, Marker};

use super::folder::{Saved, save_for};
use super::{Options, Text};
use crate::workload::Entry;
use crate::{Result, Workload};

/// Each platform's statements by their shape, with the test that gave the values.
#[derive(Default)]
pub struct Recording(BTreeMap<&'static str, BTreeMap<String, (String, Entry)>>);

impl Recording {
    /// Notes what `test` sent, if it is a query. Of one shape, the first test by name gives its first values.
    pub fn add(&mut self, platform: &'static str, test: &str, statement: &Statement) {
        for piece in sql::split(platform, &statement.sql).unwrap_or_default() {
            let alone = Statement { sql: piece.sql.into(), params: statement.params.clone() };
            let Ok(bound) = sql::bind(platform, &alone, Marker::Dollar) else { continue };
            let Some(text) = Text::on(platform, &bound.sql) else { continue };
            let (known, shape) = (self.0.entry(platform).or_default(), text.shape());
            if known.get(&shape).is_some_and(|(first, _)| first.as_str() <= test) {
                continue;
            }
            let params: Vec<_> =
                bound.values.iter().flatten().map(|it| Param { name: None, value: it.clone() }).collect();
            let entry =
                Entry { id: text.id(&piece, &shape), statement: text.example(&params, false), ..Entry::default() };
            known.insert(shape, (test.to_owned(), entry));
        }
    }

    /// Writes each platform's workload into a folder of its name below `folder`, as [`save`](super::save) does.
    pub fn save(&self, folder: &Path) -> Result<Saved> {
        let mut all = Saved::default();
        for (platform, known) in &self.0 {
            let workload = Workload { entries: known.values().map(|(_, entry)| entry.clone()).collect() };
            let Saved { added, updated, kept } =
                save_for(platform, &workload, &folder.join(platform), &Options::default())?;
            all.added.extend(added);
            all.updated.extend(updated);
            all.kept.extend(kept);
        }
        Ok(all)
    }
}
