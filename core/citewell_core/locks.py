"""Locks that every process of an installation respects, on whichever machine it runs."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock
from sqlalchemy import func, select

from citewell_core.installation import Installation


@contextmanager
def exclusive(installation: Installation, name: str) -> Iterator[None]:
    """Waits for the lock. It also ends with the process that holds it."""
    if installation.engine.dialect.name == "sqlite":
        with FileLock(installation.settings.home / f"{name}.lock"):
            yield
    else:
        with installation.engine.begin() as connection:
            connection.execute(select(func.pg_advisory_xact_lock(func.hashtext(name))))
            yield
