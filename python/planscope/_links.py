"""Database clients, each as the few calls that the library makes. It decides what is sent, and guards it."""

import asyncio
import inspect
import json
import sys
import threading
import uuid
from collections.abc import Callable, Coroutine, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from itertools import islice
from typing import Any

# Enough rows that the calls cost nothing beside them, and few enough that wide ones fit in memory.
BATCH_ROWS = 2048

JSON_OID = 114


class Link:
    """One connection."""

    #: Whether `run` takes values for `?`. Otherwise they arrive in the SQL.
    binds = False
    #: How the application writes its placeholders.
    paramstyle = "qmark"

    def __init__(self, connection: Any, platform: str | None = None) -> None:
        self.connection = connection
        self.platform = platform

    def run(self, sql: str, values: Sequence[Any]) -> Iterator[Any]:
        """Gives lists of rows, Arrow tables, or the number of rows changed."""
        raise NotImplementedError

    def cancel(self) -> None:
        """Called from another thread."""

    def report(self) -> str | None:
        return None

    def close(self) -> None:
        """Never called on an application's connection."""

    def prepared(self, sql: Any, params: Any) -> tuple[str, Any]:
        """The statement, after whatever only the driver can do to it."""
        return sql, params

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """Undoes what the driver itself does to an application's connection when statements are sent."""
        yield


class DbApi(Link):
    def __init__(self, connection: Any, platform: str | None = None) -> None:
        super().__init__(connection, platform)
        self.running: Any = None
        modules = (sys.modules.get(name) for name in packages_of(connection))
        self.paramstyle = next(filter(None, (getattr(module, "paramstyle", None) for module in modules)), "qmark")

    def cursor(self) -> Any:
        return self.connection.cursor()

    def run(self, sql: str, values: Sequence[Any]) -> Iterator[Any]:
        with closing(self.cursor()) as self.running:
            yield from self.results(self.running, sql, values)

    def results(self, cursor: Any, sql: str, values: Sequence[Any]) -> Iterator[Any]:
        # Given even an empty list, a driver would look for % in the text.
        cursor.execute(sql, values) if values else cursor.execute(sql)
        if cursor.description:
            while rows := cursor.fetchmany(BATCH_ROWS):
                yield [row.values() if isinstance(row, dict) else row for row in rows]
        elif (cursor.rowcount or 0) > 0:
            yield cursor.rowcount

    def cancel(self) -> None:
        self.running.cancel()

    def close(self) -> None:
        self.connection.close()


class Sqlite(DbApi):
    binds = True

    def cursor(self) -> Any:
        cursor = self.connection.cursor()
        cursor.row_factory = None
        return cursor

    def prepared(self, sql: Any, params: Any) -> tuple[str, Any]:
        import sqlite3

        def adapted(value: Any) -> Any:
            return sqlite3.adapt(value, sqlite3.PrepareProtocol, value)

        if isinstance(params, dict):
            return sql, {name: adapted(value) for name, value in params.items()}
        return sql, [adapted(value) for value in params] if isinstance(params, (list, tuple)) else params

    def cancel(self) -> None:
        """Only EXPLAIN is sent, and an interrupt would stop the application's open cursors too."""


class DuckDb(DbApi):
    binds = True

    def run(self, sql: str, values: Sequence[Any]) -> Iterator[Any]:
        # A cursor would be another connection, outside the transaction.
        return self.results(self.connection, sql, values)

    def cancel(self) -> None:
        self.connection.interrupt()


class Mogrifying(DbApi):
    """A driver that can write values into the text, with the application's adapters."""

    def prepared(self, sql: Any, params: Any) -> tuple[str, Any]:
        with closing(self.cursor()) as cursor:
            if not hasattr(cursor, "mogrify"):
                return sql, params
            text = cursor.mogrify(sql, params)
        return text if isinstance(text, str) else text.decode(self.encoding()), None

    def encoding(self) -> str:
        return "utf-8"


class MySql(Mogrifying):
    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """Without autocommit even EXPLAIN opens a transaction. Not every driver tells whether one is open already."""
        with ExitStack() as undo:
            # The server refuses this inside a transaction. Outside, a rollback forgets it.
            with suppress(Exception):
                list(self.run("SET TRANSACTION READ ONLY", []))
                self.connection.rollback()
                undo.callback(self.connection.rollback)
            yield


class Psycopg2(Mogrifying):
    def cursor(self) -> Any:
        extensions = sys.modules["psycopg2.extensions"]
        cursor = self.connection.cursor(cursor_factory=extensions.cursor)
        # A plan is wanted as the server wrote it.
        extensions.register_type(extensions.new_type((JSON_OID,), "JSON_TEXT", lambda text, _: text), cursor)
        return cursor

    def encoding(self) -> str:
        return str(sys.modules["psycopg2.extensions"].encodings[self.connection.encoding])

    def cancel(self) -> None:
        self.connection.cancel()

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        # libpq's PQTRANS_IDLE is 0.
        if self.connection.info.transaction_status != 0:
            yield
            return
        autocommit, self.connection.autocommit = self.connection.autocommit, False
        try:
            yield
        finally:
            if not self.connection.closed:
                self.connection.rollback()
                self.connection.autocommit = autocommit


class Psycopg(Psycopg2):
    def cursor(self) -> Any:
        psycopg = sys.modules["psycopg"]
        cursor = psycopg.ClientCursor(self.connection, row_factory=psycopg.rows.tuple_row)
        cursor.adapters.register_loader(JSON_OID, psycopg.types.string.TextLoader)
        return cursor


class BigQuery(DbApi):
    job: Any = None

    def results(self, cursor: Any, sql: str, values: Sequence[Any]) -> Iterator[Any]:
        self.job = None
        yield from super().results(cursor, sql, values)
        self.job = cursor.query_job

    def report(self) -> str | None:
        # The public accessors drop parts of the plan.
        return json.dumps(self.job._properties) if self.job else "{}"


class Snowflake(DbApi):
    def __init__(self, connection: Any, platform: str | None = None) -> None:
        super().__init__(connection, platform)
        self.paramstyle = "pyformat" if connection.is_pyformat else "qmark"


class DataFusion(Link):
    """Its statements can be cancelled only as coroutines."""

    running: Future[Any] | None = None

    def run(self, sql: str, values: Sequence[Any]) -> Iterator[Any]:
        import pyarrow

        stream = self.connection.sql(sql).execute_stream()

        async def next_batch() -> Any:
            return await anext(stream, None)

        while (batch := self.wait_for(next_batch())) is not None:
            yield pyarrow.table(batch.to_pyarrow())

    def wait_for(self, work: Coroutine[Any, Any, Any]) -> Any:
        self.running = asyncio.run_coroutine_threadsafe(work, event_loop())
        try:
            return self.running.result()
        finally:
            self.running.cancel()

    def cancel(self) -> None:
        if self.running:
            self.running.cancel()


@cache
def event_loop() -> asyncio.AbstractEventLoop:
    """On a thread of its own, because a notebook's thread is running one already."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="planscope", daemon=True).start()
    return loop


class Spark(Link):
    def __init__(self, connection: Any, platform: str | None = None) -> None:
        super().__init__(connection, platform)
        self.tag = f"planscope-{uuid.uuid4()}"

    def run(self, sql: str, values: Sequence[Any]) -> Iterator[Any]:
        # Before Spark 4, only Spark Connect tags a session's jobs.
        with suppress(RuntimeError):
            self.connection.addTag(self.tag)
        try:
            with without_trace("\nJVM stacktrace:", "\n\tat "):
                rows = self.connection.sql(sql).toLocalIterator()
                while batch := list(islice(rows, BATCH_ROWS)):
                    yield batch
        finally:
            with suppress(RuntimeError):
                self.connection.removeTag(self.tag)

    def cancel(self) -> None:
        self.connection.interruptTag(self.tag)


class Databend(Link):
    """The embedded engine. It cannot be cancelled, and keeps the timeout itself."""

    def run(self, sql: str, values: Sequence[Any]) -> Iterator[Any]:
        import pyarrow

        with without_trace("\n   0: "):
            batches = self.connection.sql(sql).to_py_arrow()
        return map(pyarrow.table, batches)


@contextmanager
def without_trace(*starts: str) -> Iterator[None]:
    """Cuts the engine's own stack trace, which begins with one of `starts`, off an error."""
    try:
        yield
    except Exception as error:  # noqa: BLE001 (each client has its own)
        raise RuntimeError(min((str(error).partition(start)[0] for start in starts), key=len)) from None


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
    "firebolt.db": (DbApi, "firebolt"),
    "datafusion": (DataFusion, "datafusion"),
    "pyspark": (Spark, "spark"),
}


def packages_of(connection: Any) -> Iterator[str]:
    """The modules and packages that its class and base classes come from, the nearest first."""
    for kind in type(connection).__mro__:
        name = kind.__module__
        while name:
            yield name
            name = name.rpartition(".")[0]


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
