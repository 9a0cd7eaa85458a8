"""The audit trail: one row for each call to an outside service."""

import time
from dataclasses import dataclass, field
from datetime import timedelta

from sqlalchemy import delete
from sqlalchemy.orm import Session

from citewell_core.database import now
from citewell_core.installation import Installation
from citewell_core.integrations.records import Integration, IntegrationCall
from citewell_core.logs.recording import LogSettings
from citewell_core.people.records import User


@dataclass(slots=True)
class Call:
    """Make it just before calling, and set `error`, in our own words, if the call fails."""

    installation: Installation
    integration_id: str
    user_id: str
    action: str
    error: str | None = None
    started: float = field(default_factory=time.monotonic)

    def add_to(self, db: Session) -> None:
        duration_ms = round((time.monotonic() - self.started) * 1000)
        kept = timedelta(self.installation.settings_of(LogSettings).log_retention_days)
        own = delete(IntegrationCall).filter_by(integration_id=self.integration_id)
        db.execute(own.where(IntegrationCall.created_at < now() - kept))
        user = db.get(User, self.user_id)
        if db.get(Integration, self.integration_id):
            db.add(
                IntegrationCall(
                    integration_id=self.integration_id,
                    user_id=user and user.id,
                    username=user.username if user else self.user_id,
                    action=self.action,
                    error=self.error,
                    duration_ms=duration_ms,
                )
            )

    def commit(self) -> None:
        with self.installation.transaction() as db:
            self.add_to(db)
