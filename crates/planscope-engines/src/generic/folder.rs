//! A folder of Parquet and CSV files as a database, for engines that keep no data of their own.

use std::fs;
use std::path::{self, Path, PathBuf};

use crate::{Connection, Error, Options, Result, Sink, Target, sql};

/// The setting that names the folder for an engine that is reached by URL, and sees the same files.
pub const FILES: &str = "files";

/// Holds a CREATE TABLE for each CSV file whose types are not to be guessed.
const SCHEMA: &str = "schema.sql";

/// What to say to an engine about files.
#[derive(Clone, Copy)]
pub struct Files {
    /// The statements that make a table known to one session, and leave its files alone.
    pub attach: fn(&FileTable) -> Result<Vec<String>>,
    /// The statement that writes a table as Parquet into a new folder.
    pub export: fn(table: &str, folder: &str) -> String,
    /// Whether attaching leaves nothing on a server.
    pub on_servers: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Parquet,
    /// With a header row.
    Csv,
}

/// A file, or a folder of files.
#[derive(Debug, PartialEq, Eq)]
pub struct FileTable {
    /// In lower case, as these engines read a bare name.
    pub name: String,
    /// Absolute. A folder's ends in a separator.
    pub path: String,
    pub format: Format,
    /// `name TYPE` for each column, with commas between, if they were declared.
    pub columns: Option<String>,
}

impl Format {
    pub fn of(file: &Path) -> Option<Self> {
        match file.extension()?.to_str()? {
            "parquet" => Some(Self::Parquet),
            "csv" => Some(Self::Csv),
            _ => None,
        }
    }

    pub fn extension(self) -> &'static str {
        if self == Self::Parquet { "parquet" } else { "csv" }
    }
}

/// The tables that `target` stands for. They are listed before any engine starts, so that a wrong path fails at once.
pub fn tables_of(target: &Target, options: &Options, files: Files) -> Result<Vec<FileTable>> {
    let named = options.settings.iter().rev().find(|(key, _)| key == FILES).map(|(_, folder)| Path::new(folder));
    match named {
        Some(_) if !target.is_url() => {
            Err(Error::Open(format!("--set {FILES} goes with a server's URL. Leave it out")))
        }
        None if !target.is_url() => tables(target.path()),
        Some(folder) if files.on_servers => tables(folder),
        Some(_) => Err(Error::Open("planscope loads no files into this server. Load them yourself".into())),
        None => Ok(Vec::new()),
    }
}

pub fn attach(connection: &mut dyn Connection, tables: &[FileTable], files: Files, options: &Options) -> Result<()> {
    for table in tables {
        for statement in (files.attach)(table)? {
            let cancel = connection.canceller();
            let run = || connection.run(&statement, &[], &mut Sink::default());
            options.interrupt.within(None, &cancel, run).map_err(|error| match error {
                Error::Statement(cause) => Error::Open(format!("{} cannot be read: {cause}", table.path)),
                other => other,
            })?;
        }
    }
    Ok(())
}

fn tables(place: &Path) -> Result<Vec<FileTable>> {
    let advice = "Name a folder of .parquet or .csv files";
    let unreadable = |error| Error::Open(format!("{error}. {advice}"));
    let place = path::absolute(place).map_err(unreadable)?;
    let paths = if place.is_file() { vec![place.clone()] } else { entries(&place).map_err(unreadable)? };
    let schema = fs::read_to_string(place.join(SCHEMA)).unwrap_or_default();
    let table = |path: &PathBuf| {
        let (format, name) = (format_of(path)?, path.file_stem()?.to_string_lossy().to_lowercase());
        let columns = declared(&schema, &name).filter(|_| format == Format::Csv);
        let path = if path.is_dir() { path.join("") } else { path.clone() };
        Some(FileTable { name, path: path.to_string_lossy().into_owned(), format, columns })
    };
    let mut tables: Vec<_> = paths.iter().filter_map(table).collect();
    tables.sort_by(|a, b| a.name.cmp(&b.name));
    match tables.windows(2).find(|pair| pair[0].name == pair[1].name) {
        Some([one, other]) => Err(Error::Open(format!(
            "{} and {} would both be the table {}. Rename one",
            one.path, other.path, one.name
        ))),
        _ if tables.is_empty() => Err(Error::Open(format!("it holds no table. {advice}"))),
        _ => Ok(tables),
    }
}

/// In order, without what writers hide behind a dot or an underscore.
fn entries(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let shown =
        fs::read_dir(folder)?.flatten().filter(|entry| !entry.file_name().to_string_lossy().starts_with(['.', '_']));
    let mut paths: Vec<_> = shown.map(|entry| entry.path()).collect();
    paths.sort();
    Ok(paths)
}

/// A folder is a table if it holds files, or partitions such as `year=2020` that do.
fn format_of(path: &Path) -> Option<Format> {
    let Ok(inside) = entries(path) else { return Format::of(path) };
    let is_part = |entry: &&PathBuf| {
        entry.is_file() || entry.file_name().is_some_and(|name| name.to_string_lossy().contains('='))
    };
    inside.iter().filter(is_part).find_map(|entry| format_of(entry))
}

/// The columns that `schema` gives `table`, without constraints, and with the one type of text that all engines know.
fn declared(schema: &str, table: &str) -> Option<String> {
    let code = sql::code("", schema);
    let at =
        code.windows(2).position(|pair| pair[0].is_any("TABLE EXISTS") && pair[1].name().to_lowercase() == table)?;
    let column = |tokens: &[sql::Token]| {
        let [name, kind, rest @ ..] = tokens else { return None };
        let size = sql::bracketed(rest).map_or(0, |(inside, _)| inside.len() + 2);
        let written = &schema[kind.start..tokens[1 + size].end()];
        let kind = if kind.is_any("CHAR CHARACTER VARCHAR TEXT") { "STRING" } else { written };
        (!name.is_any("PRIMARY FOREIGN UNIQUE CONSTRAINT CHECK")).then(|| format!("{} {kind}", name.text))
    };
    Some(sql::list_items(sql::bracketed(&code[at + 2..])?.0).filter_map(column).collect::<Vec<_>>().join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_and_folders_of_files_are_tables() {
        let folder = tempfile::tempdir().unwrap();
        let add = |file: &str, text: &str| {
            let path = folder.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
        };
        assert!(tables(folder.path()).unwrap_err().to_string().contains("holds no table"));
        for file in
            ["Orders.parquet", "events/day=1/a.parquet", "users.csv", "_tmp/a.csv", "docs/old/a.csv", "notes.txt"]
        {
            add(file, "");
        }
        add(SCHEMA, "CREATE TABLE users (id INT NOT NULL, name VARCHAR(9), owes DECIMAL(9, 2), PRIMARY KEY (id));");
        let found = tables(folder.path()).unwrap();
        assert_eq!(
            Vec::from_iter(found.iter().map(|table| (&*table.name, table.format, table.columns.as_deref()))),
            [
                ("events", Format::Parquet, None),
                ("orders", Format::Parquet, None),
                ("users", Format::Csv, Some("id INT, name STRING, owes DECIMAL(9, 2)"))
            ]
        );
        add("orders.csv", "");
        assert!(tables(folder.path()).unwrap_err().to_string().contains("both be the table orders"));
    }
}
