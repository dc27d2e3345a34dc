"""What SQLAlchemy would hand to the driver."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from sqlalchemy import Connection, Dialect, Engine, text
from sqlalchemy.orm import Session, scoped_session


@contextmanager
def unwrapped(connection: Any, sql: Any, params: Any) -> Iterator[tuple[Any, str, Any]]:
    """The driver's connection, text and values. A string is the driver's own SQL, as for `exec_driver_sql`."""
    with ExitStack() as opened:
        if isinstance(connection, scoped_session):
            connection = connection()
        if isinstance(connection, Session):
            # Asking a session for its connection would begin a transaction.
            connection = connection.connection() if connection.in_transaction() else connection.get_bind()
        if isinstance(connection, Engine):
            connection = opened.enter_context(connection.connect())
        if not isinstance(connection, Connection):
            raise TypeError("give SQLAlchemy's synchronous Connection, Session or Engine")
        if isinstance(sql, str) and isinstance(params, dict) and "%(" not in sql:
            sql = text(sql)
        if not isinstance(sql, str):
            sql, params = compiled(getattr(sql, "statement", sql), params or {}, connection.dialect)
        yield connection.connection.driver_connection, sql, params


def compiled(statement: Any, params: Any, dialect: Dialect) -> tuple[str, Any]:
    made = statement.compile(dialect=dialect, column_keys=list(params))
    state = made.construct_expanded_state(params, escape_names=False)
    processors = {
        name: bind.type.dialect_impl(dialect).bind_processor(dialect) for bind, name in made.bind_names.items()
    }
    processors.update(state.processors)
    values = {
        name: process(value) if (process := processors.get(name)) else value for name, value in state.parameters.items()
    }
    if made.positional:
        return state.statement, [values[name] for name in state.positiontup]
    return state.statement, {made.escaped_bind_names.get(name, name): value for name, value in values.items()}
