//! A benchmark as a folder of Parquet files, for engines that keep no data of their own. Each writes its own, once.

use std::path::Path;

use planscope_engines::{self as engines, Target};

use super::scratch::keep_folder;
use super::{Benchmark, CACHE_VARIABLE, Kept, Place, csv_files, load, place};
use crate::{Error, Progress, Result};

pub fn keep(
    benchmark: Benchmark,
    place: &Place,
    connection: &engines::Options,
    progress: &mut dyn FnMut(Progress),
) -> Result<Kept> {
    let platform = place.platform();
    let (server, cache) = match place {
        Place::Cache { folder, .. } => (None, folder.as_deref()),
        Place::Database(target) if target.is_url() => (Some(target), None),
        Place::Database(target) => {
            let advice = format!("Leave out --db, or set {CACHE_VARIABLE} to choose the folder");
            return Err(Error::file(target.path(), format!("planscope writes no benchmark there. {advice}")));
        }
    };
    let on = |folder: &Path, mut options: engines::Options| {
        options.settings.retain(|(key, _)| key != engines::FILES);
        options.settings.extend(server.map(|_| (engines::FILES.to_owned(), folder.display().to_string())));
        (server.cloned().unwrap_or_else(|| Target::file(platform, folder)), options)
    };
    let folder = place::in_cache(cache, &format!("{}/{}", platform.name, benchmark.slug()))?;
    let is_new = keep_folder(&folder, |folder| {
        let text = folder.with_file_name("csv");
        csv_files::keep(benchmark, &text, progress)?;
        let (source, own) = on(&text, engines::Options { timeout: None, ..load::own(connection) });
        let (mut session, tables) = (source.open(&own)?, benchmark.tables());
        for (done, name) in tables.iter().map(|table| table.definition.name).enumerate() {
            progress(Progress::new("converting", name, done, tables.len()));
            session.export(name, &folder.join(name))?;
        }
        Ok(())
    })?;
    let (target, connection) = on(&folder, connection.clone());
    Ok(Kept { benchmark, target, connection, schema: None, is_new })
}
