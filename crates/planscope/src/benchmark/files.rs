//! A benchmark as a folder of CSV files, for engines that read files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use planscope_tpc::Table;

use super::scratch::Scratch;
use super::{Benchmark, file};
use crate::Result;
use crate::error::InFile;
use crate::run::Progress;

/// The benchmark's folder in the cache, or in `folder`, as an absolute path.
pub fn in_cache(benchmark: Benchmark, folder: Option<&Path>) -> Result<PathBuf> {
    let path = file::cache_folder(folder)?.join("csv").join(benchmark.slug());
    path::absolute(&path).in_file(&path)
}

/// Writes `TABLE.csv`, with a header row, for each table, and their definitions in `schema.sql`, unless `folder`
/// exists. The folder gets its name only once it is complete.
pub fn keep(benchmark: Benchmark, folder: &Path, progress: &mut dyn FnMut(Progress)) -> Result<()> {
    Scratch::sweep_beside(folder);
    if folder.exists() {
        return Ok(());
    }
    let (scratch, tables) = (Scratch::beside(folder)?, benchmark.tables());
    fs::create_dir(&scratch.file).in_file(folder)?;
    let mut schema = File::create(scratch.file.join("schema.sql")).in_file(folder)?;
    for (done, table) in (0..).zip(&tables) {
        let name = table.definition.name;
        progress(Progress { activity: "writing", subject: name, done, total: tables.len() as u64 });
        write_csv(table, &scratch.file.join(format!("{name}.csv"))).in_file(folder)?;
        writeln!(schema, "{};", table.definition.create("")).in_file(folder)?;
    }
    // Another run may have been quicker.
    fs::rename(&scratch.file, folder).or_else(|error| if folder.exists() { Ok(()) } else { Err(error) }).in_file(folder)
}

fn write_csv(Table { definition, data }: &Table, path: &Path) -> io::Result<()> {
    let mut out = csv::Writer::from_path(path)?;
    out.write_record(definition.columns.split(", ").filter_map(|column| column.split_whitespace().next()))?;
    for chunk in 0..data.chunks {
        (data.chunk)(chunk).lines().try_for_each(|line| out.write_record(line.split('|')))?;
    }
    out.flush()
}
