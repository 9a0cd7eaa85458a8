"""The acting user, as loaded afresh for each request."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from citewell_core.errors import NotFound, NotSignedIn
from citewell_core.people.records import User

ADMIN_USERNAME = "admin"


@dataclass(frozen=True, slots=True)
class Actor:
    id: str
    username: str
    display_name: str
    email: str | None
    is_staff: bool
    is_superuser: bool
    principals: frozenset[str]
    """What a restriction can name this person by: "user:ID", "role:ID" and "department:ID"."""


def load_actor(db: Session, user_id: str) -> Actor:
    user = db.get(User, user_id)
    if user is None or not user.enabled:
        raise NotSignedIn("This account is disabled.")
    return Actor(
        id=user.id,
        username=user.username,
        display_name=user.display_name,
        email=user.email,
        is_staff=user.is_staff,
        is_superuser=user.is_superuser,
        principals=frozenset({f"user:{user.id}"}),
    )


def user_id_of(db: Session, username: str) -> str:
    user_id = db.scalar(select(User.id).where(User.username == username))
    if user_id is None:
        raise NotFound(f"There is no user named {username!r}.")
    return user_id
