"""What to count, and the figures that come back."""

from datetime import date, datetime
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, Field

from citewell_core.evaluations.records import ElementType
from citewell_core.schema import Name, Paging, Schema

MAX_DAYS = 731


def _check_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError("give a time zone such as UTC or Europe/Paris") from None
    return name


class Selection(Schema):
    agent_id: Name | None = Field(default=None, description="Every agent, if left out.")
    days: int = Field(default=30, ge=1, le=MAX_DAYS)
    until: date | None = Field(
        default=None,
        gt=date(2000, 1, 1),
        lt=date(9000, 1, 1),
        description="The last day that counts. Today, if left out.",
    )
    time_zone: Annotated[Name, AfterValidator(_check_zone)] = "UTC"
    trials: bool = Field(default=False, description="Also count editors' chats with drafts.")


class PagedSelection(Selection, Paging):
    pass


class Usage(Schema):
    conversations: int = 0
    users: int = 0
    questions: int = 0
    unfinished: int = Field(default=0, description="Answers that failed or were stopped.")
    uncited: int = Field(default=0, description="Finished answers that cited nothing.")
    input_tokens: int = 0
    output_tokens: int = 0
    thumbs_up: int = 0
    thumbs_down: int = 0
    mean_latency_ms: int | None = None


class Totals(Usage):
    median_latency_ms: int | None
    p95_latency_ms: int | None


class Period(Usage):
    start: date


class ElementFigures(Schema):
    name: str
    type: ElementType
    count: int
    mean: float | None = Field(description="For yes and no, the share of yes.")
    choices: dict[str, int] = {}


class EvaluationFigures(Schema):
    id: str
    name: str
    done: int
    errors: int
    elements: list[ElementFigures] = []


class SourceFigures(Schema):
    ref: str
    name: str
    cited: int = Field(description="The answers that cited it.")
    retrieved: int = Field(description="The answers for which it was found.")


class Overview(Schema):
    first_day: date
    last_day: date
    period_days: int = Field(description="1 or 7. The last period may be shorter.")
    totals: Totals
    periods: list[Period]
    evaluations: list[EvaluationFigures]


class UncitedQuestion(Schema):
    id: str
    question: str
    agent_id: str
    agent: str
    conversation_id: str
    asked_at: datetime
