//! A benchmark as a folder of Parquet files, for engines that keep no data of their own. Each writes its own, once.

use std::fs;
use std::path::Path;

use planscope_engines::{self as engines, Permission, Target};

use super::scratch::Scratch;
use super::{Benchmark, Kept, Place, file, files};
use crate::error::InFile;
use crate::run::Progress;
use crate::{Error, Result};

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
            let advice = format!("Leave out --db, or set {} to choose the folder", file::CACHE_VARIABLE);
            return Err(Error::file(target.path(), format!("planscope writes no benchmark there. {advice}")));
        }
    };
    let on = |folder: &Path, mut options: engines::Options| {
        options.settings.retain(|(key, _)| key != engines::FILES);
        options.settings.extend(server.map(|_| (engines::FILES.to_owned(), folder.display().to_string())));
        (server.cloned().unwrap_or_else(|| Target::file(platform, folder)), options)
    };
    let folder = file::cache_folder(cache)?.join(platform.name).join(benchmark.slug());
    let folder = std::path::absolute(&folder).in_file(&folder)?;
    Scratch::sweep_beside(&folder);
    let is_new = !folder.exists();
    if is_new {
        let scratch = Scratch::beside(&folder)?;
        let text = scratch.file.with_file_name("csv");
        files::keep(benchmark, &text, progress)?;
        let own =
            engines::Options { permission: Permission::Own, settings: Vec::new(), timeout: None, ..connection.clone() };
        let (source, own) = on(&text, own);
        let (mut session, tables) = (source.open(&own)?, benchmark.tables());
        for (done, name) in (0..).zip(tables.iter().map(|table| table.definition.name)) {
            progress(Progress { activity: "converting", subject: name, done, total: tables.len() as u64 });
            session.export(name, &scratch.file.join(name))?;
        }
        // Another run may have been quicker.
        fs::rename(&scratch.file, &folder)
            .or_else(|error| if folder.exists() { Ok(()) } else { Err(error) })
            .in_file(&folder)?;
    }
    let (target, connection) = on(&folder, connection.clone());
    Ok(Kept { benchmark, target, connection, schema: None, is_new })
}
