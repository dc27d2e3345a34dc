"""Tells which client a connection belongs to."""

import inspect
import sys
from collections.abc import Callable
from typing import Any

from planscope._engines import Databend, DataFusion, Spark
from planscope._links import (
    BigQuery,
    DbApi,
    DuckDb,
    Link,
    Mogrifying,
    MySql,
    OneCursor,
    Psycopg,
    Psycopg2,
    Snowflake,
    Sqlite,
    SqlServer,
    packages_of,
)

#: By the package of a connection's class.
DRIVERS: dict[str, tuple[Callable[[Any, str | None], Link], str | None]] = {
    "sqlite3": (Sqlite, "sqlite"),
    "psycopg": (Psycopg, "postgresql"),
    "psycopg2": (Psycopg2, "postgresql"),
    "duckdb": (DuckDb, "duckdb"),
    "_duckdb": (DuckDb, "duckdb"),
    "pymysql": (MySql, "mysql"),
    "MySQLdb": (MySql, "mysql"),
    "mysql.connector": (MySql, "mysql"),
    "mariadb": (MySql, "mariadb"),
    "singlestoredb": (Mogrifying, "singlestore"),
    "redshift_connector": (DbApi, "redshift"),
    "trino": (DbApi, "trino"),
    "prestodb": (DbApi, "presto"),
    "snowflake.connector": (Snowflake, "snowflake"),
    "databricks.sql": (DbApi, "databricks"),
    "google.cloud.bigquery.dbapi": (BigQuery, "bigquery"),
    "pyathena": (DbApi, "athena"),
    "firebolt.db": (OneCursor, "firebolt"),
    "mssql_python": (SqlServer, None),
    "datafusion": (DataFusion, "datafusion"),
    "pyspark": (Spark, "spark"),
}


def link_to(connection: Any) -> Link:
    if any(inspect.iscoroutinefunction(getattr(connection, name, None)) for name in ("commit", "close")):
        raise TypeError("an asynchronous connection cannot be used. Give a synchronous one, or a path or URL")
    for package in packages_of(connection):
        if package in DRIVERS:
            kind, platform = DRIVERS[package]
            return kind(connection, platform)
    # Databend's class names no module.
    if isinstance(connection, getattr(sys.modules.get("databend"), "SessionContext", ())):
        return Databend(connection, "databend")
    if hasattr(connection, "cursor"):
        return DbApi(connection)
    raise TypeError(f"{type(connection).__name__} is no database connection. Give one, or a path or URL")
