//! Sail's Flight SQL server. It has no read-only mode, so a statement's plan is what tells a write.

use crate::adbc::DriverSpec;
use crate::clients::{Address, adbc};
use crate::generic::{self, Description, Literals, Plans, Reach};
use crate::{Connection, Error, Options, Platform, Result, Target, Tested};

pub const PLATFORM: Platform =
    Platform { schemes: &["lakesail"], ..generic::platform("sail", Tested::Live, &DESCRIPTION) };

const DRIVER: DriverSpec = DriverSpec {
    name: "flightsql",
    entry_point: "AdbcDriverInit",
    variable: "PLANSCOPE_FLIGHTSQL_LIBRARY",
    install: "Install Arrow's Flight SQL driver with `dbc install flightsql`",
};

const SHARED: &str = "all of Sail's clients share one session";

const DESCRIPTION: Description = Description {
    reach: Reach::Adbc { driver: &DRIVER, connect, package: "adbc-driver-flightsql" },
    literals: Literals::BACKSLASHED,
    set: |_, _, _| Err(Error::Refused(format!("{SHARED}. Set it when you start the server"))),
    plans: Plans::EXPLAIN_ANALYZE,
    ..Description::STANDARD
};

fn connect(target: &Target, options: &Options) -> Result<Box<dyn Connection>> {
    let address = Address::of(target, &["tls", "access_token"], "SAIL_PASSWORD")?;
    if !address.path.is_empty() {
        return Err(Error::Open(format!("{SHARED}, so no database can be chosen. Name it in the queries instead")));
    }
    let transport = if address.uses_tls()? { "tls" } else { "tcp" };
    let uri = format!("grpc+{transport}://{}:{}", address.host, address.port.unwrap_or(32010));
    let bearer = address.get("access_token").map(|token| format!("Bearer {token}"));
    let given = [
        ("uri", Some(&uri)),
        ("username", address.user.as_ref()),
        ("password", address.password.as_ref()),
        ("adbc.flight.sql.authorization_header", bearer.as_ref()),
    ];
    let given: Vec<_> = given.into_iter().filter_map(|(key, value)| Some((key, value?.as_str()))).collect();
    adbc::connect(DRIVER.load(options.driver.as_deref())?, &given)
}
