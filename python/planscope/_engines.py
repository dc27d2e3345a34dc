"""The engines whose Python clients are no DB-API drivers."""

import asyncio
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import contextmanager, suppress
from functools import cache
from itertools import islice
from typing import Any

from planscope._links import BATCH_ROWS, Link


class DataFusion(Link):
    """Its statements can be cancelled only as coroutines."""

    running: Future[Any] | None = None

    def run(self, sql: str, values: Sequence[Any]) -> Iterator[Any]:
        import pyarrow

        # Some joins never look for a cancel and keep the engine's threads, so even a start may have to be given up.
        stream = self.wait_for(in_background(lambda: self.connection.sql(sql).execute_stream()))

        async def next_batch() -> Any:
            return await anext(stream, None)

        while (batch := self.wait_for(asyncio.run_coroutine_threadsafe(next_batch(), event_loop()))) is not None:
            yield pyarrow.table(batch.to_pyarrow())

    def wait_for(self, work: Future[Any]) -> Any:
        self.running = work
        try:
            return work.result()
        finally:
            work.cancel()

    def cancel(self) -> None:
        if self.running:
            self.running.cancel()


def in_background(work: Callable[[], Any]) -> Future[Any]:
    """Unlike an executor's, this can be cancelled while it runs, and is not waited for at exit."""
    future: Future[Any] = Future()

    def settle() -> None:
        with suppress(InvalidStateError):
            try:
                future.set_result(work())
            except BaseException as error:  # noqa: BLE001 (the caller raises it)
                future.set_exception(error)

    threading.Thread(target=settle, daemon=True).start()
    return future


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
        if type(connection).__module__.startswith("pyspark.sql.connect"):
            self.add, self.remove, self.stop = connection.addTag, connection.removeTag, connection.interruptTag
        else:
            # A local session's own tags do not reach the jobs that stream its rows. Its context's do.
            context = connection.sparkContext
            self.add, self.remove, self.stop = context.addJobTag, context.removeJobTag, context.cancelJobsWithTag

    def run(self, sql: str, values: Sequence[Any]) -> Iterator[Any]:
        self.add(self.tag)
        try:
            with without_trace("\nJVM stacktrace:", "\n\tat "):
                rows = self.connection.sql(sql).toLocalIterator()
                while batch := list(islice(rows, BATCH_ROWS)):
                    yield batch
        finally:
            self.remove(self.tag)

    def cancel(self) -> None:
        self.stop(self.tag)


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
