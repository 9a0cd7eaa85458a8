"""Rate limits, counted in the database so that they hold across replicas.

`take` is a transaction of its own, so that a request that fails still counts. Call it before the
request's first write: on SQLite it would otherwise wait for that very request.
"""

import math
from datetime import timedelta

from sqlalchemy import bindparam, delete, update
from sqlalchemy.orm import Session

from citewell_core.database import now, upsert
from citewell_core.errors import RateLimited
from citewell_core.installation import Installation
from citewell_core.rate_limits.records import RateWindow

_DELETE_ENDED = delete(RateWindow).where(RateWindow.ends_at <= bindparam("moment"))
_COUNT_IN_OPEN_WINDOW = (
    update(RateWindow)
    .where(RateWindow.key == bindparam("counted"), RateWindow.ends_at > bindparam("moment"))
    .values(taken=RateWindow.taken + 1)
    .returning(RateWindow.taken, RateWindow.ends_at)
)


def take(
    installation: Installation, key: str, limit: int, window_seconds: float, what: str = "requests"
) -> None:
    """Counts one use of `key` in a window that opens at the first use."""
    with installation.transaction() as db:
        take_in(db, key, limit, window_seconds, what)


def take_in(db: Session, key: str, limit: int, window_seconds: float, what: str) -> None:
    """Saves a commit, for work that need not count if it fails."""
    moment, connection = now(), db.connection()
    window = connection.execute(_COUNT_IN_OPEN_WINDOW, {"counted": key, "moment": moment}).first()
    if window is None:
        connection.execute(_DELETE_ENDED, {"moment": moment})
        count = (
            upsert(db, RateWindow)
            .values(key=key, taken=1, ends_at=moment + timedelta(seconds=window_seconds))
            .on_conflict_do_update(index_elements=["key"], set_={"taken": RateWindow.taken + 1})
        )
        window = connection.execute(count.returning(RateWindow.taken, RateWindow.ends_at)).one()
    taken, ends_at = window
    if taken > limit:
        wait = max(1, math.ceil(min((ends_at - moment).total_seconds(), window_seconds)))
        raise RateLimited(f"Too many {what}. Try again in {wait} seconds.", wait)


def give_back(installation: Installation, *keys: str) -> None:
    """Uncounts one use, for limits on failures that must be taken before the outcome is known."""
    with installation.transaction() as db:
        counted = update(RateWindow).where(RateWindow.key.in_(keys), RateWindow.taken > 0)
        db.execute(counted.values(taken=RateWindow.taken - 1))
