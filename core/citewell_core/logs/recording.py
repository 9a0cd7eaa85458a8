"""Writes the logs, and drops entries that have grown old."""

from datetime import timedelta

from pydantic import Field
from sqlalchemy import delete
from sqlalchemy.orm import Session

from citewell_core.database import now
from citewell_core.installation import Installation
from citewell_core.logs.records import Entry, LoginEntry
from citewell_core.people.records import User
from citewell_core.people.schemas import Client
from citewell_core.settings import EnvironmentSettings


class LogSettings(EnvironmentSettings):
    log_retention_days: int = Field(default=365, ge=1, le=36_500)


def record(installation: Installation, db: Session, entry: Entry) -> None:
    kept = timedelta(installation.settings_of(LogSettings).log_retention_days)
    log = type(entry)
    db.execute(delete(log).where(log.created_at < now() - kept))
    db.add(entry)


def record_sign_in(
    installation: Installation,
    db: Session,
    user: User | None,
    method: str,
    client: Client,
    failure: str = "",
) -> None:
    """A name that matches no user is not kept: it may be a password typed in the wrong field."""
    entry = LoginEntry(
        user_id=user and user.id,
        username=user.username if user else "",
        succeeded=not failure,
        method=method,
        message=failure,
        **dict(client),
    )
    record(installation, db, entry)
