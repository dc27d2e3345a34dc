//! Clients that the program around planscope offers it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::{Connection, Options, Readiness, Result};

/// Makes connections with a client that planscope does not hold itself, such as a vendor's Python package.
pub trait Connector: Send + Sync {
    /// `location` is as the user gave it, with its password.
    fn connect(&self, location: &str, options: &Options) -> Result<Box<dyn Connection>>;

    /// Looks at this machine only.
    fn readiness(&self) -> Readiness;
}

static OFFERED: Mutex<BTreeMap<String, Arc<dyn Connector>>> = Mutex::new(BTreeMap::new());

/// Has this process reach `platform` through `connector`, where that is ready and the user names no driver.
pub fn offer_connector(platform: &str, connector: Arc<dyn Connector>) {
    OFFERED.lock().unwrap_or_else(PoisonError::into_inner).insert(platform.to_owned(), connector);
}

pub(crate) fn offered(platform: &str) -> Option<Arc<dyn Connector>> {
    OFFERED.lock().unwrap_or_else(PoisonError::into_inner).get(platform).cloned()
}
