"""Starts the engines that run inside this process, or reaches their servers."""

import atexit
import os
import shutil
import tempfile
from functools import cache
from importlib import import_module, metadata
from importlib.util import find_spec
from typing import Any

from planscope._engines import Databend, DataFusion, Spark
from planscope._links import Link, OneCursor

#: Later builds of the embedded engine send telemetry, and have no switch for it.
DATABEND = "1.2.453"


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
        if not find_spec("databend_driver"):
            raise ImportError("its client is not installed. Run `pip install databend-driver`")
        return OneCursor(import_module("databend_driver").BlockingDatabendClient(location))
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
