"""Tells the library about the drivers inside installed packages."""

from importlib.util import find_spec

from planscope import _native


def offer_installed() -> None:
    """Finds them without importing them, which would take longer than most commands."""
    duckdb = find_spec("_duckdb")
    if duckdb and duckdb.origin:
        _native.offer_driver("duckdb", duckdb.origin)
