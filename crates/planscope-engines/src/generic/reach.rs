//! Chooses the connection to a described platform.

use std::sync::Arc;

use super::{folder, open_over};
use crate::adbc::DriverSpec;
use crate::clients::adbc;
use crate::connector::offered;
use crate::{Connection, Connector, Error, Options, Platform, Readiness, Result, Session, Target, secrets};

/// How an engine is reached where no [`Connector`](crate::Connector) is offered for it.
#[derive(Clone, Copy)]
pub enum Reach {
    /// By a client that is compiled in.
    BuiltIn { through: &'static str, connect: fn(&Target, &Options) -> Result<Box<dyn Connection>> },
    /// By an ADBC driver, or from the Python package with this PyPI package beside it.
    Adbc {
        driver: &'static DriverSpec,
        connect: fn(&Target, &Options) -> Result<Box<dyn Connection>>,
        package: &'static str,
    },
    /// Only from the Python package, with this PyPI package beside it.
    Python { package: &'static str },
}

/// A vendor's ADBC driver, by its name and variable, and the vendor's PyPI package.
macro_rules! vendor {
    ($driver:literal, $variable:literal, $package:literal) => {{
        const DRIVER: $crate::adbc::DriverSpec = $crate::adbc::DriverSpec {
            name: $driver,
            entry_point: "AdbcDriverInit",
            variable: $variable,
            install: concat!("Install the ADBC driver for ", $driver),
        };
        let connect = |target: &_, options: &_| $crate::generic::by_uri(&DRIVER, target, options);
        $crate::generic::Reach::Adbc { driver: &DRIVER, connect, package: $package }
    }};
}
pub(crate) use vendor;

/// Hands the URL to the driver, which owns its meaning and the authentication.
pub fn by_uri(driver: &DriverSpec, target: &Target, options: &Options) -> Result<Box<dyn Connection>> {
    adbc::connect(driver.load(options.driver.as_deref())?, &[("uri", &target.with_scheme(driver.name))])
}

/// The offered connector, unless the user names a driver, or has one and lacks the connector's package.
fn connector(platform: &Platform, options: &Options) -> Option<Arc<dyn Connector>> {
    let connector = offered(platform.name)?;
    let Reach::Adbc { driver, .. } = platform.description.reach else { return Some(connector) };
    let is_named = options.driver.is_some() || std::env::var_os(driver.variable).is_some();
    let is_only_way = || matches!(connector.readiness(), Readiness::Needs(_)) && driver.load(None).is_ok();
    (!is_named && !is_only_way()).then_some(connector)
}

/// What is missing for `platform` to be reached without a connector, or else what it is reached with.
fn own_readiness(platform: &Platform, options: &Options) -> Readiness {
    let python = |package| format!("the Python package, with `pip install {package}`");
    match platform.description.reach {
        Reach::BuiltIn { through, .. } => Readiness::Ready(format!("built in, over {through}")),
        Reach::Adbc { driver, package, .. } => match driver.load(options.driver.as_deref()) {
            Ok(loaded) => Readiness::Ready(format!("the {} driver from {}", driver.name, loaded.origin)),
            Err(error) => Readiness::Needs(format!("{error}. Or use {}", python(package))),
        },
        Reach::Python { package } => Readiness::Needs(format!("Use {}", python(package))),
    }
}

pub fn readiness(platform: &Platform, options: &Options) -> Readiness {
    connector(platform, options).map_or_else(|| own_readiness(platform, options), |connector| connector.readiness())
}

fn connect(target: &Target, options: &Options) -> Result<Box<dyn Connection>> {
    if let Some(connector) = connector(target.platform, options) {
        return connector.connect(target.location(), options);
    }
    match (own_readiness(target.platform, options), target.platform.description.reach) {
        (Readiness::Ready(_), Reach::BuiltIn { connect, .. } | Reach::Adbc { connect, .. }) => connect(target, options),
        (Readiness::Needs(step) | Readiness::Ready(step), _) => Err(Error::Open(step)),
    }
}

/// A connection that knows the tables in the target's folder, if it names one.
fn attached(target: &Target, options: &Options) -> Result<Box<dyn Connection>> {
    let Some(files) = target.platform.description.files else { return connect(target, options) };
    let tables = folder::tables_of(target, options, files)?;
    let mut connection = connect(target, options)?;
    folder::attach(&mut *connection, &tables, files, options)?;
    Ok(connection)
}

pub fn open(target: &Target, options: &Options) -> Result<Box<dyn Session>> {
    attached(target, options).and_then(|connection| open_over(target.platform, connection, options)).map_err(|error| {
        let cause = match error {
            Error::Interrupted => return error,
            Error::Disconnected(cause) => {
                format!("{cause}. Check the host and the port, and that the server is running")
            }
            other => other.to_string(),
        };
        // A vendor's driver may quote what it was given.
        Error::Open(format!("cannot open {target}: {}", secrets::scrub(&cause, target.location())))
    })
}
