"""How often a page is fetched again: a named interval, a cron expression in UTC, or never."""

from datetime import datetime, timedelta
from typing import Annotated

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, Field

from citewell_core.database import now

DEFAULT = "daily"
NEVER = "never"
_INTERVALS = {
    "hourly": timedelta(hours=1),
    "daily": timedelta(days=1),
    "weekly": timedelta(weeks=1),
}
_CRON_FIELDS = 5


def next_fetch(schedule: str, after: datetime) -> datetime | None:
    if schedule == NEVER:
        return None
    if schedule in _INTERVALS:
        return after + _INTERVALS[schedule]
    return next(CronSim(schedule, after), None)


def _checked(text: str) -> str:
    words = text.split()
    if len(words) == 1 and (name := words[0].lower().lstrip("@")) in (*_INTERVALS, NEVER):
        return name
    if len(words) != _CRON_FIELDS:
        raise ValueError(
            'Use hourly, daily, weekly, never, or a cron expression such as "0 6 * * MON".'
        )
    schedule = " ".join(words)
    try:
        first = next_fetch(schedule, now())
    except CronSimError as error:
        raise ValueError(f"The cron expression is not valid: {str(error).lower()}.") from error
    if first is None:
        raise ValueError("The cron expression names a time that never comes.")
    return schedule


Schedule = Annotated[
    str,
    Field(
        max_length=200,
        description="hourly, daily, weekly, never, or five cron fields in UTC.",
        examples=[DEFAULT],
    ),
    AfterValidator(_checked),
]
