//! Which database to open.

use std::fmt;
use std::io::Read;
use std::path::Path;

use crate::generic::Format;
use crate::location::split_scheme;
use crate::postgres::wire::is_keyword_string;
use crate::{Error, Options, Platform, Result, Session, descriptors, postgres, secrets};

/// A database file or URL. It prints without its password.
#[derive(Clone)]
pub struct Target {
    pub platform: &'static Platform,
    location: String,
}

impl Target {
    /// A file, told apart by its header, or a URL, told by its scheme, or PostgreSQL's `host=… dbname=…`.
    /// A `platform` settles it outright.
    pub fn parse(location: &str, platform: Option<&str>) -> Result<Self> {
        let platform = match (platform, split_scheme(location)) {
            (Some(name), _) | (None, Some((name, _))) => Platform::named(name)?,
            (None, None) if location.starts_with("md:") => Platform::named("motherduck")?,
            (None, None) if is_keyword_string(location) && !Path::new(location).exists() => &postgres::PLATFORM,
            (None, None) => Platform::named(platform_of_file(location)?)?,
        };
        Ok(Self { platform, location: location.to_owned() })
    }

    /// A file of this platform, which need not exist yet.
    pub fn file(platform: &'static Platform, path: &Path) -> Self {
        Self { platform, location: path.to_string_lossy().into_owned() }
    }

    /// The path or URL as it was given, with its password.
    pub(crate) fn location(&self) -> &str {
        &self.location
    }

    /// The location as a driver that goes by another scheme wants it.
    pub(crate) fn with_scheme(&self, other: &str) -> String {
        split_scheme(&self.location).map_or(self.location.clone(), |(_, rest)| format!("{other}://{rest}"))
    }

    pub fn is_url(&self) -> bool {
        split_scheme(&self.location).is_some()
    }

    /// The database's file, for a platform that keeps it in one.
    pub fn path(&self) -> &Path {
        Path::new(split_scheme(&self.location).map_or(self.location(), |(_, path)| path))
    }

    pub fn open(&self, options: &Options) -> Result<Box<dyn Session>> {
        (self.platform.open)(self, options)
    }
}

/// What is not a file may be a mistyped URL.
fn shown(location: &str) -> String {
    if Path::new(location).exists() { location.to_owned() } else { secrets::hide(location) }
}

fn platform_of_file(location: &str) -> Result<&'static str> {
    let place = Path::new(location);
    if place.is_dir() || place.is_file() && Format::of(place).is_some() {
        return Ok("datafusion");
    }
    let (path, mut header) = (shown(location), Vec::new());
    descriptors::reading(place, |file| file.take(16).read_to_end(&mut header))
        .map_err(|error| Error::Open(format!("cannot open {path}: {error}. Name a database file or a URL")))?;
    match header.as_slice() {
        b"SQLite format 3\0" | b"" => Ok("sqlite"),
        [_, _, _, _, _, _, _, _, b'D', b'U', b'C', b'K', ..] => Ok("duckdb"),
        _ => Err(Error::Open(format!("{path} is neither a SQLite nor a DuckDB database. Name one, or a URL"))),
    }
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&shown(&self.location))
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
