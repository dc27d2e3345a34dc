"""Opens the hosted platforms by their URLs. The vendor's driver owns authentication."""

import math
import os
import re
from contextlib import closing
from importlib import import_module
from typing import Any
from urllib.parse import unquote, urlsplit

from planscope._clients import link_to
from planscope._links import DbApi, Link


class Url:
    """`NAME://user:password@host/database/schema?keyword=value`"""

    def __init__(self, location: str) -> None:
        parts = urlsplit(location)
        if not parts.netloc:
            raise ValueError("it names no host. Write NAME://user:password@host/database")
        if "@" in parts.path or parts.fragment or "@" in re.sub("=[^&]*", "", parts.query):
            # The driver would take the start of the password for a host, and quote it.
            raise ValueError("it has an @ or a # after its host. Write /, ? and # in a password as %2F, %3F and %23")
        self.user, self.password = (part and unquote(part) for part in (parts.username, parts.password))
        self.host = unquote(parts.netloc.rpartition("@")[2])
        self.database, self.schema = (unquote(part) for part in parts.path.strip("/").partition("/")[::2])
        # Unlike a form's, these values keep their `+`, which keys and tokens have.
        pairs = (pair.partition("=") for pair in parts.query.split("&") if pair)
        self.query = {unquote(key): unquote(value) for key, _, value in pairs if value}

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
    # Otherwise it asks the clouds' metadata services where it is running. Version 5 heeds only this variable.
    os.environ.setdefault("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true")
    keywords = url.keywords(
        account=url.host.removesuffix(".snowflakecomputing.com"),
        user=url.user,
        password=url.password,
        database=url.database,
        schema=url.schema,
        session_parameters={"CLIENT_TELEMETRY_ENABLED": False},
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
    # It would keep its token in a file.
    auth = import_module("firebolt.client.auth").ClientCredentials(url.user, url.password, use_token_cache=False)
    keywords = url.keywords(auth=auth, account_name=url.host, database=url.database)
    return link_to(import_module("firebolt.db").connect(**keywords))


def sql_server(location: str, timeout: float | None) -> Link:
    url = Url(location)
    own = {"Server": url.host.replace(":", ","), "Database": url.database, "UID": url.user, "PWD": url.password}
    braced = (f"{key}={{{value.replace('}', '}}')}}}" for key, value in (own | url.query).items() if value)
    connection = import_module("mssql_python").connect(";".join(braced), autocommit=True)
    connection.timeout = math.ceil(timeout or 0)
    return DbApi(connection)
