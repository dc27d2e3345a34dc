//! The one session that serves every described platform, over any [`Connection`](crate::Connection).

mod folder;
mod link;
mod literal;
mod reach;
mod screen;
mod session;

use planscope_core::Plan;
use planscope_core::run::Relation;

pub use folder::{FILES, FileTable, Files, Format};
pub use link::{Link, Sql};
pub use literal::Literals;
pub(crate) use reach::vendor;
pub use reach::{Reach, by_uri};
pub use session::open_over;

use crate::{Error, Platform, Result, Tested};

/// Asks the engine something about one statement.
pub type Ask<T> = fn(&mut Link, &Sql) -> Result<T>;

/// What to say to one engine. Start from [`Description::STANDARD`].
pub struct Description {
    pub reach: Reach,
    /// For an engine whose database is a folder of files.
    pub files: Option<Files>,
    pub literals: Literals,
    /// A query for the engine's version. Empty where there is none.
    pub version: &'static str,
    /// Applies one `--set`. The key is a plain name.
    pub set: fn(&mut Link, &str, &str) -> Result<()>,
    /// A query for the schema that bare names lead to. Plans leave it out, so that two databases compare.
    pub schema: &'static str,
    /// Applies the safety and timeout settings, after the user's. Never called on a borrowed connection.
    pub start: fn(&mut Link) -> Result<()>,
    /// Has the engine refuse writes. Every EXPLAIN and every read runs between this and `leave`.
    pub enter: fn(&mut Link) -> Result<()>,
    pub leave: fn(&mut Link) -> Result<()>,
    /// Words that begin a second statement, where no semicolon is needed between two.
    pub statement_words: &'static str,
    /// Why a statement that looks like a query might change something that neither its plan nor `enter` would show.
    pub objection: Ask<Option<String>>,
    pub plans: Plans,
    /// A query for the names and values of the settings that steer the planner. Empty where there is none.
    pub settings: &'static str,
    /// The table with this schema and name, if it exists.
    pub describe: fn(&mut Link, Option<&str>, &str) -> Result<Option<Relation>>,
}

/// Where an engine's plans come from.
#[derive(Clone, Copy)]
pub enum Plans {
    /// An EXPLAIN, and no way to count work.
    Estimated(Ask<Plan>),
    /// An EXPLAIN, and a way to run the query once and count its work.
    Measured { explain: Ask<Plan>, analyze: Ask<Plan> },
    /// No EXPLAIN: the connection's report on an execution holds the plan.
    Reported,
}

impl Plans {
    pub const EXPLAIN_ANALYZE: Self = Self::Measured {
        explain: |link, sql| link.plan("EXPLAIN", sql),
        analyze: |link, sql| link.plan("EXPLAIN ANALYZE", sql),
    };
}

impl Description {
    pub const STANDARD: Self = Self {
        reach: Reach::Python { package: "the vendor's client" },
        files: None,
        literals: Literals::STANDARD,
        version: "SELECT version()",
        set: |link, key, value| link.execute(&format!("SET {key} = {}", link.setting(value))),
        schema: "",
        start: |_| Ok(()),
        enter: |_| Ok(()),
        leave: |_| Ok(()),
        statement_words: "",
        objection: |_, _| Ok(None),
        plans: Plans::Estimated(|link, sql| link.plan("EXPLAIN", sql)),
        settings: "",
        describe: |_, _, _| Ok(None),
    };
}

/// The platform that `description` describes.
pub const fn platform(name: &'static str, tested: Tested, description: &'static Description) -> Platform {
    Platform { name, schemes: &[], tested, billed: false, description, open: reach::open, readiness: reach::readiness }
}

/// The same, for one whose executions cost money.
pub const fn billed(name: &'static str, tested: Tested, description: &'static Description) -> Platform {
    Platform { billed: true, ..platform(name, tested, description) }
}

/// For [`Description::set`], where the engine has no settings for a session.
pub fn no_settings(link: &mut Link, _: &str, _: &str) -> Result<()> {
    Err(Error::Refused(format!("{} takes no settings. Put the driver's options in the URL", link.platform)))
}
