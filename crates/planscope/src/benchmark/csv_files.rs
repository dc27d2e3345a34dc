//! A benchmark as a folder of CSV files, for engines that read files.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use planscope_tpc::Table;

use super::Benchmark;
use super::scratch::keep_folder;
use crate::error::InFile;
use crate::{Progress, Result};

/// Writes `TABLE.csv`, with a header row, for each table, and their definitions in `schema.sql`, unless `kept` exists.
pub fn keep(benchmark: Benchmark, kept: &Path, progress: &mut dyn FnMut(Progress)) -> Result<()> {
    let mut write = |folder: &Path| {
        let (mut schema, tables) = (File::create(folder.join("schema.sql"))?, benchmark.tables());
        tables.iter().enumerate().try_for_each(|(done, table)| {
            let name = table.definition.name;
            progress(Progress::new("writing", name, done, tables.len()));
            write_csv(table, &folder.join(format!("{name}.csv")))?;
            writeln!(schema, "{};", table.definition.create(""))
        })
    };
    keep_folder(kept, |folder| write(folder).in_file(kept)).map(drop)
}

fn write_csv(Table { definition, data }: &Table, path: &Path) -> io::Result<()> {
    let mut out = csv::Writer::from_path(path)?;
    out.write_record(definition.columns.split(", ").filter_map(|column| column.split_whitespace().next()))?;
    for chunk in 0..data.chunks {
        (data.chunk)(chunk).lines().try_for_each(|line| out.write_record(line.split('|')))?;
    }
    out.flush()
}
