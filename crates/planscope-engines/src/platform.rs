//! The registry of platforms that planscope can connect to.

use crate::generic::{self, Description};
use crate::{Connection, Error, Options, Result, Session, Target, duckdb, platforms, postgres, sqlite};

pub struct Platform {
    pub name: &'static str,
    /// The URL schemes that name it.
    pub schemes: &'static [&'static str],
    pub tested: Tested,
    /// Executions cost money, so planscope adds none of its own.
    pub billed: bool,
    /// What to say to it over a [`Connection`].
    pub(crate) description: &'static Description,
    pub(crate) open: fn(&Target, &Options) -> Result<Box<dyn Session>>,
    pub(crate) readiness: fn(&Platform, &Options) -> Readiness,
}

/// How far planscope's support for a platform was tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tested {
    /// On the real engine.
    Live,
    /// Its connection was, on another engine that speaks the same protocol.
    ConnectionOnly,
    /// Only on a stand-in that answers as the vendor's docs say.
    Never,
}

impl Tested {
    pub fn words(self) -> &'static str {
        match self {
            Self::Live => "live",
            Self::ConnectionOnly => "connection only",
            Self::Never => "never met its service",
        }
    }
}

/// Whether a platform can be used on this machine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Readiness {
    /// With what: a version, a library.
    Ready(String),
    /// The one step that makes it ready.
    Needs(String),
}

pub const PLATFORMS: &[Platform] = &[
    sqlite::PLATFORM,
    postgres::PLATFORM,
    duckdb::PLATFORM,
    platforms::datafusion::PLATFORM,
    platforms::mysql::MYSQL,
    platforms::mysql::MARIADB,
    platforms::clickhouse::PLATFORM,
    platforms::trino::TRINO,
    platforms::spark::PLATFORM,
    platforms::sail::PLATFORM,
    platforms::databend::PLATFORM,
    platforms::trino::STARBURST,
    platforms::trino::PRESTO,
    platforms::redshift::PLATFORM,
    platforms::doris::PLATFORM,
    platforms::singlestore::PLATFORM,
    platforms::motherduck::PLATFORM,
    platforms::snowflake::PLATFORM,
    platforms::databricks::PLATFORM,
    platforms::bigquery::PLATFORM,
    platforms::athena::PLATFORM,
    platforms::firebolt::PLATFORM,
    platforms::tsql::SYNAPSE,
    platforms::tsql::FABRIC,
];

impl Platform {
    /// The platform with this name or URL scheme.
    pub fn named(name: &str) -> Result<&'static Self> {
        let is_named = |platform: &&Self| {
            platform.schemes.iter().chain([&platform.name]).any(|known| known.eq_ignore_ascii_case(name))
        };
        PLATFORMS.iter().find(is_named).ok_or_else(|| {
            let name = crate::secrets::hide(name);
            Error::Open(format!("no platform is called `{name}`. `planscope platforms` lists those that there are"))
        })
    }

    /// Looks at this machine only, and connects to nothing.
    pub fn readiness(&self, options: &Options) -> Readiness {
        (self.readiness)(self, options)
    }

    /// Whether its database is a folder of Parquet and CSV files.
    pub fn reads_files(&self) -> bool {
        self.description.files.is_some()
    }

    /// A session over a connection that the caller has made.
    pub fn open_over(&self, connection: Box<dyn Connection>, options: &Options) -> Result<Box<dyn Session>> {
        generic::open_over(self, connection, options)
    }
}
