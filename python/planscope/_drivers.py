"""Tells the library about the drivers inside installed packages."""

from importlib.util import find_spec
from os.path import dirname, join

from planscope import _native

#: The keys of `_connectors.CONNECTORS`, which takes longer to import than most commands take.
CONNECTED = [
    "athena",
    "bigquery",
    "databend",
    "databricks",
    "datafusion",
    "fabric",
    "firebolt",
    "snowflake",
    "spark",
    "synapse",
]


def offer_installed() -> None:
    """Finds them without importing them, which would take longer than most commands."""
    duckdb = find_spec("_duckdb")
    if duckdb and duckdb.origin:
        _native.offer_driver("duckdb", duckdb.origin)
    flight = find_spec("adbc_driver_flightsql")
    if flight and flight.origin:
        # The wheel gives its library this name on every system.
        _native.offer_driver("flightsql", join(dirname(flight.origin), "libadbc_driver_flightsql.so"))
    for platform in CONNECTED:
        _native.offer_connector(platform)
