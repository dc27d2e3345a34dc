//! The registry of platforms that planscope can connect to.

use crate::{Error, Options, Result, Session, Target, duckdb, postgres, sqlite};

pub struct Platform {
    pub name: &'static str,
    /// The URL schemes that name it.
    pub schemes: &'static [&'static str],
    pub(crate) open: fn(&Target, &Options) -> Result<Box<dyn Session>>,
    pub(crate) readiness: fn(&Options) -> Readiness,
}

/// Whether a platform can be used on this machine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Readiness {
    /// With what: a version, a library.
    Ready(String),
    /// The one step that makes it ready.
    Needs(String),
}

pub const PLATFORMS: &[Platform] = &[sqlite::PLATFORM, postgres::PLATFORM, duckdb::PLATFORM];

impl Platform {
    /// The platform with this name or URL scheme.
    pub fn named(name: &str) -> Result<&'static Self> {
        let is_named = |platform: &&Self| {
            platform.schemes.iter().chain([&platform.name]).any(|known| known.eq_ignore_ascii_case(name))
        };
        PLATFORMS.iter().find(is_named).ok_or_else(|| {
            Error::Open(format!("no platform is called `{name}`. `planscope platforms` lists those that there are"))
        })
    }

    /// Looks at this machine only, and connects to nothing.
    pub fn readiness(&self, options: &Options) -> Readiness {
        (self.readiness)(options)
    }
}
