"""`explain`, on whatever stands for a database."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

from planscope import _native

if TYPE_CHECKING:
    from typing_extensions import Unpack


def explain(
    connection: Any,
    sql: Any,
    params: Sequence[Any] | Mapping[str, Any] | None = None,
    *,
    analyze: bool = False,
    **options: Unpack[_native._ConnectionOptions],
) -> _native.QueryPlan:
    """One statement's plan. With `analyze` the statement runs, and only if it changes nothing.

    `connection` is a path or URL, a DB-API connection, SQLAlchemy's connection, session or engine, a DataFusion context
    or a Spark session. `sql` and `params` are what its own `execute` takes. Its transaction is left as it was.
    """
    if isinstance(connection, (str, PathLike)):
        return _native.explain_at(connection, sql, params, analyze, **options)
    # Imported late, to keep the command's start short.
    from planscope._clients import link_to
    from planscope._links import packages_of

    if "sqlalchemy" in packages_of(connection):
        from planscope._sqlalchemy import unwrapped

        with unwrapped(connection, sql, params) as (own, text, values):
            return explain(own, text, values, analyze=analyze, **options)
    link = link_to(connection)
    with link.borrowed():
        return _native.explain_over(link, *link.prepared(sql, params), analyze, **options)
