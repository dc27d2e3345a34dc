"""The platforms that a Python package reaches, each with the package and the function that opens it."""

import re
import shlex
import threading
from collections.abc import Callable
from dataclasses import dataclass
from importlib import metadata

from planscope._embedded import DATABEND, databend, datafusion, spark
from planscope._hosted import athena, bigquery, databricks, firebolt, snowflake, sql_server
from planscope._links import Link

#: Streams connect at the same time, and an embedded engine must start once.
starting = threading.Lock()


@dataclass
class Connector:
    #: Any one of these distributions, the first being the one to install.
    packages: str
    connect: Callable[[str, float | None], Link]

    def installed(self) -> str:
        for package in self.packages.split():
            for found in metadata.distributions(name=re.split(r"[=\[]", package)[0]):
                return f"{found.name} {found.version}, from Python"
        raise ImportError(f"its client is not installed. Run `pip install {shlex.quote(self.packages.split()[0])}`")

    def open(self, location: str, timeout: float | None) -> Link:
        with starting:
            return self.connect(location, timeout)


CONNECTORS = {
    "athena": Connector("pyathena", athena),
    "bigquery": Connector("google-cloud-bigquery", bigquery),
    "databend": Connector(f"databend=={DATABEND} databend-driver", databend),
    "databricks": Connector("databricks-sql-connector", databricks),
    "datafusion": Connector("datafusion", datafusion),
    "fabric": Connector("mssql-python", sql_server),
    "firebolt": Connector("firebolt-sdk", firebolt),
    "snowflake": Connector("snowflake-connector-python", snowflake),
    "spark": Connector("pyspark[connect] pyspark-client", spark),
    "synapse": Connector("mssql-python", sql_server),
}
