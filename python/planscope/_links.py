"""Database clients, each as the few calls that the library makes. It decides what is sent, and guards it."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any

# Enough rows that the calls cost nothing beside them, and few enough that wide ones fit in memory.
BATCH_ROWS = 2048

JSON_OID = 114

# Which errors abort a DuckDB transaction.
POLICIES = "SELECT split_part(name, '_', 1), value FROM duckdb_settings() WHERE name LIKE '%transaction_invalidation%'"
SET_POLICY = "SET current_transaction_invalidation_policy = '{}'"
FORGIVING = "SYNTACTIC_ERRORS_DO_NOT_INVALIDATE"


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
    #: The errors that leave a transaction as it was.
    harmless: tuple[type[Exception], ...] = ()

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """Since version 2.0 even a misspelt name aborts a transaction, unless that transaction is told otherwise."""
        duckdb = sys.modules["duckdb"]
        with ExitStack() as undo:
            # It cannot be told if the configuration is locked, or if it is aborted already.
            with suppress(duckdb.Error), self.cursor() as outside:
                policies = dict(outside.execute(POLICIES).fetchall())
                if policies.get("default", FORGIVING) != FORGIVING:
                    self.connection.execute(SET_POLICY.format(FORGIVING))
                    undo.callback(self.restore_policy, policies["current"])
                self.harmless = (duckdb.CatalogException, duckdb.BinderException, duckdb.ParserException)
            yield

    def restore_policy(self, policy: str) -> None:
        try:
            self.connection.execute(SET_POLICY.format(policy))
        except sys.modules["duckdb"].TransactionException:
            # An aborted transaction has no more use for it, but the database still shows the value.
            with self.cursor() as outside:
                outside.execute(SET_POLICY.format(policy))

    def run(self, sql: str, values: Sequence[Any]) -> Iterator[Any]:
        # A cursor is another connection, outside the transaction, so planning is tried there first. A harmless error may
        # only mean that it does not see what is uncommitted.
        if sql.startswith("EXPLAIN (FORMAT"):
            with suppress(*self.harmless), self.cursor() as outside:
                outside.execute(sql, values)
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


class OneCursor(DbApi):
    """A driver whose cursors each have a session of their own, so that a second would lack what the first has SET."""

    def run(self, sql: str, values: Sequence[Any]) -> Iterator[Any]:
        if self.running is None:
            self.running = self.cursor()
        return self.results(self.running, sql, values)

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        with closing(self.cursor()) as self.running:
            yield

    def close(self) -> None:
        if self.running is not None:
            self.running.close()
        super().close()


class BigQuery(OneCursor):
    """Its cursor is kept because only that knows the job."""

    def run(self, sql: str, values: Sequence[Any]) -> Iterator[Any]:
        # It turns %% into % even where there are no values.
        return super().run(sql.replace("%", "%%"), values)

    def report(self) -> str | None:
        job = self.running.query_job
        # The public accessors drop parts of the plan.
        return json.dumps(job._properties) if job else "{}"


class SqlServer(DbApi):
    def prepared(self, sql: Any, params: Any) -> tuple[str, Any]:
        self.paramstyle = "pyformat" if isinstance(params, dict) else "qmark"
        return sql, params


class Snowflake(DbApi):
    def __init__(self, connection: Any, platform: str | None = None) -> None:
        super().__init__(connection, platform)
        self.paramstyle = "pyformat" if connection.is_pyformat else "qmark"


def packages_of(connection: Any) -> Iterator[str]:
    """The modules and packages that its class and base classes come from, the nearest first."""
    for kind in type(connection).__mro__:
        name = kind.__module__
        while name:
            yield name
            name = name.rpartition(".")[0]
