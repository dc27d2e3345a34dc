//! Safe sessions with real databases.
//!
//! A [`Target`] opens a [`Session`]. The session asks the engine what a statement would do, and only a statement that
//! the engine found to be a [`Read`] can be fetched or measured.

mod adbc;
mod bulk;
mod clients;
mod connection;
mod connector;
#[cfg_attr(unix, path = "descriptors/unix.rs")]
#[cfg_attr(windows, path = "descriptors/windows.rs")]
mod descriptors;
mod digest;
mod duckdb;
mod error;
mod generic;
mod interrupt;
mod location;
mod platform;
mod platforms;
mod postgres;
pub mod sandbox;
mod scratch;
mod secrets;
mod session;
mod sink;
pub mod sql;
mod sqlite;
mod target;
mod tls;

pub use adbc::offer_driver;
pub use bulk::Rows;
pub use connection::{Cancel, Connection};
pub use connector::{Connector, offer_connector};
pub use descriptors::share_process;
pub use duckdb::tpcds_queries;
pub use error::{Error, Result};
pub use generic::FILES;
pub use interrupt::Interrupt;
pub use platform::{PLATFORMS, Platform, Readiness, Tested};
pub use scratch::ScratchFolder;
pub use secrets::{hide as without_secrets, is_secret_setting};
pub use session::{Effect, Fetched, Inspection, Options, Permission, Read, Recorded, Session};
pub use sink::Sink;
pub use target::Target;
