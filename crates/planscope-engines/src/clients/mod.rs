//! The [`Connection`](crate::Connection)s that are built in.

pub mod adbc;
mod address;
pub mod clickhouse;
#[cfg(feature = "datafusion")]
pub mod datafusion;
mod http;
pub mod mysql;
pub mod postgres;
pub mod trino;

use std::time::Duration;

pub use address::Address;

use crate::{Options, Permission};

/// Long enough for a server across an ocean, and short enough to tell a wrong address soon.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// How long a server may stay silent after its statement was cancelled, before it is taken to be gone.
const GRACE: Duration = Duration::from_secs(30);

/// The longest silence to put up with. Loading a benchmark has no timeout.
fn patience(options: &Options) -> Option<Duration> {
    options.timeout.filter(|_| options.permission < Permission::Own).map(|timeout| timeout.saturating_add(GRACE))
}
