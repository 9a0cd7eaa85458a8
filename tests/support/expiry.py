from datetime import timedelta

from sqlalchemy import update

from citewell_core.database import now


def expire(installation, kind):
    """Makes every record of this kind one whose time has just passed."""
    with installation.transaction() as db:
        db.execute(update(kind).values(expires_at=now() - timedelta(seconds=1)))
