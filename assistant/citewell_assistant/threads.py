"""Runs the assistant's own short database work off the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from anyio import CancelScope
from sqlalchemy.orm import Session

from citewell_core.context import Context, acting_as
from citewell_core.installation import Installation

Value = TypeVar("Value")

_POSTGRESQL_THREADS = 8


def _queue(installation: Installation) -> ThreadPoolExecutor:
    """Not a capacity limiter, which would wait for a busy event loop between any two jobs."""
    # SQLite makes rival writers sleep and retry, which is far slower than a queue.
    is_sqlite = installation.engine.dialect.name == "sqlite"
    return ThreadPoolExecutor(1 if is_sqlite else _POSTGRESQL_THREADS, "bookkeeping")


async def bookkeeping(installation: Installation, work: Callable[[], Value]) -> Value:
    """Finishes even if the turn is cancelled, so that what happened is always recorded."""
    done = installation.shared(_queue).submit(copy_context().run, work)
    with CancelScope(shield=True):
        return await asyncio.wrap_future(done)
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
