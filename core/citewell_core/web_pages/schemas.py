"""What callers say about a web page, and what they are told."""

from datetime import datetime

from pydantic import Field

from citewell_core.fetching.addresses import WebAddress
from citewell_core.schema import Schema
from citewell_core.sources.schemas import ContentDetails, NewSource
from citewell_core.web_pages.records import ProblemKind
from citewell_core.web_pages.schedules import DEFAULT, Schedule


class NewPage(NewSource):
    url: WebAddress
    live: bool = Field(default=False, description="Store nothing, and fetch it for each search.")
    schedule: Schedule = DEFAULT


class PageReplacement(ContentDetails):
    """A missing field stays as it is, so an empty one fetches the same address again."""

    url: WebAddress | None = None
    live: bool | None = None
    schedule: Schedule | None = None


class ScheduleChoice(Schema):
    schedule: Schedule


class WebPageView(Schema):
    schedule: str
    next_fetch_at: datetime | None
    checked_at: datetime | None
    problem: str | None
    problem_kind: ProblemKind | None
    problem_since: datetime | None
    held_excerpt: str | None = Field(description="How the page begins now, if it has shrunk.")
