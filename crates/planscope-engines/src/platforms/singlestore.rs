//! SingleStore. Its functions cannot change tables, so a plain query changes nothing.

use super::mysql::WIRE;
use crate::generic::{self, Description};
use crate::{Platform, Tested};

pub const PLATFORM: Platform = Platform {
    schemes: &["singlestoredb", "memsql"],
    ..generic::platform(
        "singlestore",
        Tested::ConnectionOnly,
        &Description { version: "SELECT @@memsql_version", ..WIRE },
    )
};
