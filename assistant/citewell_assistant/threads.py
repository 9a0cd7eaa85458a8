"""Runs the assistant's own short database work off the event loop."""

from collections.abc import Callable
from typing import TypeVar

from anyio import CancelScope, CapacityLimiter, to_thread
from anyio.lowlevel import RunVar
from sqlalchemy.orm import Session

from citewell_core.context import Context, acting_as
from citewell_core.installation import Installation

Value = TypeVar("Value")

_QUEUE = RunVar[CapacityLimiter]("bookkeeping")
_POSTGRESQL_THREADS = 8


async def bookkeeping(installation: Installation, work: Callable[[], Value]) -> Value:
    """Finishes even if the turn is cancelled, so that what happened is always recorded."""
    queue = _QUEUE.get(None)
    if queue is None:
        # SQLite makes rival writers sleep and retry, which is far slower than a queue.
        is_sqlite = installation.engine.dialect.name == "sqlite"
        queue = CapacityLimiter(1 if is_sqlite else _POSTGRESQL_THREADS)
        _QUEUE.set(queue)
    with CancelScope(shield=True):
        return await to_thread.run_sync(work, limiter=queue)
    raise AssertionError("Nothing cancels this scope.")


async def in_transaction(installation: Installation, work: Callable[[Session], Value]) -> Value:
    def run() -> Value:
        with installation.transaction() as db:
            return work(db)

    return await bookkeeping(installation, run)


async def as_user(
    installation: Installation, user_id: str, work: Callable[[Context], Value]
) -> Value:
    def run() -> Value:
        with acting_as(installation, user_id) as ctx:
            return work(ctx)

    return await bookkeeping(installation, run)
