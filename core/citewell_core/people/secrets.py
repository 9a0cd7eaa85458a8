"""Random secrets that are shown once and stored as hashes."""

import hashlib
import secrets

from sqlalchemy import ColumnElement

from citewell_core.database import now
from citewell_core.people.records import Secret


def new_token(prefix: str = "cw") -> str:
    return f"{prefix}_{secrets.token_urlsafe(32)}"


def hash_token(token: str) -> str:
    """A fast hash is enough, since a token is too random to guess."""
    return hashlib.sha256(token.encode()).hexdigest()


def unexpired(kind: type[Secret]) -> ColumnElement[bool]:
    return kind.expires_at.is_(None) | (kind.expires_at > now())


def matches(kind: type[Secret], token: str) -> ColumnElement[bool]:
    return (kind.token_hash == hash_token(token)) & unexpired(kind)
