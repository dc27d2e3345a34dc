//! BigQuery. It has no EXPLAIN: the plan is in the job that ran the query, which only the Python client hands over.

use crate::generic::{self, Description, Literals, Plans, Reach};
use crate::{Platform, Tested};

pub const PLATFORM: Platform = generic::billed("bigquery", Tested::Never, &DESCRIPTION);

const DESCRIPTION: Description = Description {
    reach: Reach::Python { package: "google-cloud-bigquery" },
    literals: Literals { blob: ("FROM_HEX('", "')"), ..Literals::BACKSLASHED },
    version: "",
    set: generic::no_settings,
    objection: |link, sql| Ok(link.calls(sql, "EXTERNAL_QUERY")),
    plans: Plans::Reported,
    ..Description::STANDARD
};
