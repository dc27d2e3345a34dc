//! Chooses the connection to a described platform.

use super::open_over;
use crate::connection::offered;
use crate::{Connection, Error, Options, Platform, Readiness, Result, Session, Target, secrets};

/// How an engine is reached where no [`Connector`](crate::Connector) is offered for it.
#[derive(Clone, Copy)]
pub enum Reach {
    /// By a client that is compiled in.
    BuiltIn { through: &'static str, connect: fn(&Target, &Options) -> Result<Box<dyn Connection>> },
    /// Only from the Python package, with this PyPI package beside it.
    Python { package: &'static str },
}

fn reach(platform: &Platform) -> Reach {
    platform.description.unwrap_or(&super::Description::STANDARD).reach
}

fn python_step(package: &str) -> String {
    format!("it is reached from the Python package. Run `pip install planscope {package}`")
}

pub fn open(target: &Target, options: &Options) -> Result<Box<dyn Session>> {
    let (platform, location) = (target.platform, target.location());
    let connection = match (offered(platform.name), reach(platform)) {
        (Some(connector), _) => connector.connect(location, options),
        (None, Reach::BuiltIn { connect, .. }) => connect(target, options),
        (None, Reach::Python { package }) => Err(Error::Open(python_step(package))),
    };
    connection.and_then(|connection| open_over(platform, connection, options)).map_err(|error| match error {
        Error::Interrupted => error,
        // A vendor's driver may quote what it was given.
        _ => Error::Open(format!("cannot open {target}: {}", secrets::scrub(&error.to_string(), location))),
    })
}

pub fn readiness(platform: &Platform, _options: &Options) -> Readiness {
    match (offered(platform.name), reach(platform)) {
        (Some(connector), _) => connector.readiness(),
        (None, Reach::BuiltIn { through, .. }) => Readiness::Ready(format!("built in, over {through}")),
        (None, Reach::Python { package }) => Readiness::Needs(python_step(package)),
    }
}
