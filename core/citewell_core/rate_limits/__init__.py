"""Rate limits, counted in the database so that they hold across replicas.

Each call is a transaction of its own, so that a refused request still counts. Call it before the
request's first write: on SQLite it would otherwise wait for that very request.
"""

import math
from datetime import timedelta

from sqlalchemy import delete, update

from citewell_core.database import now, upsert
from citewell_core.errors import RateLimited
from citewell_core.installation import Installation
from citewell_core.rate_limits.records import RateWindow


def take(
    installation: Installation, key: str, limit: int, window_seconds: float, what: str = "requests"
) -> None:
    """Counts one use of `key` in a window that opens at the first use."""
    moment = now()
    with installation.transaction() as db:
        db.execute(delete(RateWindow).where(RateWindow.ends_at <= moment))
        count = (
            upsert(db, RateWindow)
            .values(key=key, taken=1, ends_at=moment + timedelta(seconds=window_seconds))
            .on_conflict_do_update(index_elements=["key"], set_={"taken": RateWindow.taken + 1})
        )
        taken, ends_at = db.execute(count.returning(RateWindow.taken, RateWindow.ends_at)).one()
    if taken > limit:
        wait = max(1, math.ceil(min((ends_at - moment).total_seconds(), window_seconds)))
        raise RateLimited(f"Too many {what}. Try again in {wait} seconds.", wait)


def give_back(installation: Installation, *keys: str) -> None:
    """Uncounts one use, for limits on failures that must be taken before the outcome is known."""
    with installation.transaction() as db:
        counted = update(RateWindow).where(RateWindow.key.in_(keys), RateWindow.taken > 0)
        db.execute(counted.values(taken=RateWindow.taken - 1))
