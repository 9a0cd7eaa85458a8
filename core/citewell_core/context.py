"""The first argument of every service call: who acts, where, and in which transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy.orm import Session

from citewell_core.installation import Installation
from citewell_core.people.actor import Actor, load_actor


@dataclass(frozen=True, slots=True)
class Context:
    """The door owns the transaction; services never commit."""

    installation: Installation
    db: Session
    actor: Actor


@contextmanager
def acting_as(installation: Installation, user_id: str) -> Iterator[Context]:
    """One transaction with the user's permissions as they are now."""
    with installation.transaction() as db:
        yield Context(installation, db, load_actor(db, user_id))
