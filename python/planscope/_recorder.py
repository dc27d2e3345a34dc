"""Listens to the drivers. The library chooses which statements to keep, and writes them."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from datetime import date, time
from decimal import Decimal
from functools import cache, wraps
from importlib import import_module
from inspect import iscoroutinefunction
from pathlib import Path
from typing import Any
from uuid import UUID

from planscope import _native
from planscope._clients import DRIVERS
from planscope._links import Mogrifying, packages_of

#: Values that a workload holds as they are. Only the driver can write any other, such as a list or JSON.
PLAIN = (type(None), int, float, str, bytes, Decimal, date, time, UUID)


class Recorder:
    """Hears psycopg 3 and SQLAlchemy, and those sqlite3 and psycopg 2 connections that are made while it exists."""

    def __init__(self) -> None:
        self._recording = _native.Recording()
        self._test: str | None = None
        self._undo = ExitStack()
        self._hear_sqlite3()
        for hear in (self._hear_psycopg, self._hear_psycopg2, self._hear_sqlalchemy):
            with suppress(ImportError):
                hear()

    def watch(self, connection: sqlite3.Connection) -> None:
        """Hears a sqlite3 connection that was made on import, by taking its trace callback. Values arrive in the text."""
        connection.set_trace_callback(lambda sql: self._note(connection, sql, None))

    def save(self, folder: str | Path) -> tuple[list[Path], list[Path]]:
        """Writes what was recorded so far, and gives the files that are new and those that were there."""
        return self._recording.save(folder)

    @contextmanager
    def recording(self, test: str) -> Iterator[None]:
        self._test = test
        try:
            yield
        finally:
            self._test = None

    def close(self) -> None:
        self._undo.close()

    def _note(self, connection: Any, sql: Any, params: Any) -> None:
        driver = next(filter(None, map(DRIVERS.get, packages_of(connection))), None)
        if self._test is None or driver is None:
            return
        link = driver[0](connection, driver[1])
        values = params.values() if isinstance(params, Mapping) else params or ()
        # What cannot be recorded is no reason to fail a test.
        with suppress(Exception):
            is_plain = isinstance(sql, str) and all(isinstance(value, PLAIN) for value in values)
            if not (is_plain and isinstance(link, Mogrifying)):
                sql, params = link.prepared(sql, params)
            self._recording.add(self._test, link.platform or "", sql, params, link.paramstyle)

    def _heard(self, execute: Callable[..., Any], many: bool) -> Callable[..., Any]:
        """A cursor's `execute` or `executemany`, noting each statement that succeeds."""

        def listed(args: tuple[Any, ...]) -> tuple[Any, ...]:
            return (args[0], list(args[1]), *args[2:]) if many and self._test and len(args) > 1 else args

        def note(cursor: Any, args: tuple[Any, ...], keywords: dict[str, Any]) -> None:
            if self._test is not None:
                named = (keywords[key] for key in ("query", "params", "vars") if key in keywords)
                sql, params, *_ = *args[:2], *named, None
                self._note(cursor.connection, sql, params[0] if many and params else params)

        def heard(cursor: Any, *args: Any, **keywords: Any) -> Any:
            result = execute(cursor, *(args := listed(args)), **keywords)
            note(cursor, args, keywords)
            return result

        async def awaited(cursor: Any, *args: Any, **keywords: Any) -> Any:
            result = await execute(cursor, *(args := listed(args)), **keywords)
            note(cursor, args, keywords)
            return result

        return wraps(execute)(awaited if iscoroutinefunction(execute) else heard)

    def _replace(self, owner: Any, name: str, value: Any) -> None:
        self._undo.callback(setattr, owner, name, getattr(owner, name))
        setattr(owner, name, value)

    def _cursor_methods(self, base: Any) -> dict[str, Any]:
        return {name: self._heard(getattr(base, name), name == "executemany") for name in ("execute", "executemany")}

    def _hear_sqlite3(self) -> None:
        cursors, connect = underlay(sqlite3.Cursor, self._cursor_methods(sqlite3.Cursor)), sqlite3.connect

        def cursor(own: Any, factory: Any = sqlite3.Cursor) -> Any:
            return sqlite3.Connection.cursor(own, cursors(factory))

        def shortcut(name: str) -> Callable[..., Any]:
            return lambda own, *args: getattr(cursor(own), name)(*args)

        methods = {"cursor": cursor, "execute": shortcut("execute"), "executemany": shortcut("executemany")}
        connections = underlay(sqlite3.Connection, methods)

        def heard(*args: Any, **keywords: Any) -> Any:
            # A factory given by position is the sixth argument.
            if len(args) < 6:
                keywords["factory"] = connections(keywords.get("factory", sqlite3.Connection))
            return connect(*args, **keywords)

        for module in (sqlite3, sqlite3.dbapi2):
            self._replace(module, "connect", heard)

    def _hear_psycopg(self) -> None:
        psycopg = import_module("psycopg")
        for cursor in (psycopg.Cursor, psycopg.AsyncCursor, psycopg.ServerCursor, psycopg.AsyncServerCursor):
            for name, method in self._cursor_methods(cursor).items():
                self._replace(cursor, name, method)

    def _hear_psycopg2(self) -> None:
        psycopg2 = import_module("psycopg2")
        plain, connect = psycopg2.extensions, psycopg2.connect
        cursors = underlay(plain.cursor, self._cursor_methods(plain.cursor))

        def cursor(own: Any, name: Any = None, cursor_factory: Any = None, *args: Any, **keywords: Any) -> Any:
            factory = cursors(cursor_factory or own.cursor_factory or plain.cursor)
            return plain.connection.cursor(own, name, factory, *args, **keywords)

        connections = underlay(plain.connection, {"cursor": cursor})

        def heard(dsn: Any = None, connection_factory: Any = None, *args: Any, **keywords: Any) -> Any:
            return connect(dsn, connections(connection_factory or plain.connection), *args, **keywords)

        self._replace(psycopg2, "connect", heard)

    def _hear_sqlalchemy(self) -> None:
        sqlalchemy = import_module("sqlalchemy")

        def heard(connection: Any, cursor: Any, sql: str, params: Any, context: Any, many: bool) -> None:
            if self._test is not None:
                first = params[0] if many and isinstance(params, list) and params else params
                self._note(connection.connection.driver_connection, sql, first)

        listener = (sqlalchemy.Engine, "after_cursor_execute", heard)
        sqlalchemy.event.listen(*listener)
        self._undo.callback(sqlalchemy.event.remove, *listener)


def underlay(root: type, methods: dict[str, Any]) -> Callable[[Any], Any]:
    """A class written in C cannot be changed. This gives a stand-in for it, or for a subclass, where `methods` come
    just before the root's own. So they get what an application's overriding method passes on."""
    layer = type(root.__name__, (root,), methods)

    @cache
    def stand_in(kind: Any) -> Any:
        if not isinstance(kind, type) or not issubclass(kind, root) or issubclass(kind, layer):
            return kind
        return layer if kind is root else type(kind.__name__, (kind, layer), {})

    return stand_in
