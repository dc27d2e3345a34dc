"""Opens the platforms that a Python package reaches. The vendor's driver owns authentication."""

import atexit
import math
import os
import re
import shlex
import shutil
import tempfile
import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from importlib import import_module, metadata
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from planscope._clients import link_to
from planscope._engines import Databend, DataFusion, Spark
from planscope._links import DbApi, Link

#: Later builds of the embedded engine send telemetry, and have no switch for it.
DATABEND = "1.2.453"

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


class Url:
    """`NAME://user:password@host/database/schema?keyword=value`"""

    def __init__(self, location: str) -> None:
        parts = urlsplit(location)
        if not parts.netloc:
            raise ValueError("it names no host. Write NAME://user:password@host/database")
        self.user, self.password = (part and unquote(part) for part in (parts.username, parts.password))
        self.host = unquote(parts.netloc.rpartition("@")[2])
        self.database, self.schema = (unquote(part) for part in parts.path.strip("/").partition("/")[::2])
        self.query = dict(parse_qsl(parts.query))

    def keywords(self, **own: Any) -> dict[str, Any]:
        """Those of `own` that have a value, and the URL's on top."""
        given = {key: typed(key, value) for key, value in self.query.items()}
        return {key: value for key, value in own.items() if value not in (None, "")} | given


def typed(key: str, text: str) -> Any:
    if text.isdecimal() and any(word in key for word in ("timeout", "port")):
        return int(text)
    return {"true": True, "false": False}.get(text.lower(), text)


class OwnSnowflake(DbApi):
    def cancel(self) -> None:
        # A cursor learns its query's id only when the query ends.
        with closing(self.cursor()) as cursor:
            cursor.execute(f"SELECT SYSTEM$CANCEL_ALL_QUERIES({int(self.connection.session_id)})")


def snowflake(location: str, timeout: float | None) -> Link:
    url = Url(location)
    keywords = url.keywords(
        account=url.host.removesuffix(".snowflakecomputing.com"),
        user=url.user,
        password=url.password,
        database=url.database,
        schema=url.schema,
        session_parameters={"CLIENT_TELEMETRY_ENABLED": False},
        # Otherwise it asks the clouds' metadata services where it is running.
        platform_detection_timeout_seconds=0,
    )
    return OwnSnowflake(import_module("snowflake.connector").connect(**keywords))


def databricks(location: str, timeout: float | None) -> Link:
    url = Url(location)
    keywords = url.keywords(
        server_hostname=url.host,
        access_token=url.password,
        catalog=url.database,
        schema=url.schema,
        enable_telemetry=False,
    )
    return link_to(import_module("databricks.sql").connect(**keywords))


def bigquery(location: str, timeout: float | None) -> Link:
    url, module = Url(location), import_module("google.cloud.bigquery")
    # A result from the cache has no plan. The driver cannot cancel a job, so the service keeps the timeout.
    job = module.QueryJobConfig(use_query_cache=False)
    if timeout:
        job.job_timeout_ms = math.ceil(timeout * 1000)
    if url.database:
        job.default_dataset = url.database if "." in url.database else f"{url.host}.{url.database}"
    client = module.Client(**url.keywords(project=url.host, default_query_job_config=job))
    return link_to(import_module("google.cloud.bigquery.dbapi").connect(client))


def athena(location: str, timeout: float | None) -> Link:
    url = Url(location)
    keywords = url.keywords(
        region_name=url.host.removeprefix("athena.").partition(".")[0],
        aws_access_key_id=url.user,
        aws_secret_access_key=url.password,
        schema_name=url.database,
    )
    return link_to(import_module("pyathena").connect(**keywords))


def firebolt(location: str, timeout: float | None) -> Link:
    url = Url(location)
    auth = import_module("firebolt.client.auth").ClientCredentials(url.user, url.password)
    keywords = url.keywords(auth=auth, account_name=url.host, database=url.database)
    return link_to(import_module("firebolt.db").connect(**keywords))


def sql_server(location: str, timeout: float | None) -> Link:
    url = Url(location)
    own = {"Server": url.host.replace(":", ","), "Database": url.database, "UID": url.user, "PWD": url.password}
    braced = (f"{key}={{{value.replace('}', '}}')}}}" for key, value in (own | url.query).items() if value)
    connection = import_module("mssql_python").connect(";".join(braced), autocommit=True)
    connection.timeout = math.ceil(timeout or 0)
    return DbApi(connection)


def datafusion(location: str, timeout: float | None) -> Link:
    module = import_module("datafusion")
    return DataFusion(module.SessionContext(module.SessionConfig().with_information_schema(True)))


class RemoteSpark(Spark):
    def close(self) -> None:
        self.connection.stop()


def spark(location: str, timeout: float | None) -> Link:
    _, is_url, address = location.partition("://")
    if is_url:
        session = import_module("pyspark.sql.connect.session").SparkSession
        return RemoteSpark(session.builder.remote(f"sc://{address}").create())
    return Spark(local_spark().newSession())


@cache
def local_spark() -> Any:
    """The application's, if it has one. A new one listens on the loopback address only, and ends with this process."""
    sql = import_module("pyspark.sql")
    if running := sql.SparkSession.getActiveSession():
        return running
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
        "spark.sql.warehouse.dir": scratch_folder(),
    }
    return sql.SparkSession.builder.master("local[*]").appName("planscope").config(map=settings).getOrCreate()


def databend(location: str, timeout: float | None) -> Link:
    if "://" in location:
        Connector("databend-driver", databend).installed()
        return DbApi(import_module("databend_driver").BlockingDatabendClient(location))
    return Databend(embedded_databend().SessionContext())


@cache
def embedded_databend() -> Any:
    if [found.version for found in metadata.distributions(name="databend")][:1] != [DATABEND]:
        raise ImportError(f"later builds of Databend send telemetry. Run `pip install databend=={DATABEND} pyarrow`")
    # It would keep its tables and its log in the current folder.
    os.environ["DATABEND_DATA_PATH"] = folder = scratch_folder()
    before = os.getcwd()
    os.chdir(folder)
    try:
        module = import_module("databend")
        module.SessionContext()
        return module
    finally:
        os.chdir(before)


def scratch_folder() -> str:
    folder = tempfile.mkdtemp(prefix="planscope-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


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
