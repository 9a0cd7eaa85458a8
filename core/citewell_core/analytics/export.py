"""The figures as files."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from enum import StrEnum
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from pydantic import Field

from citewell_core.analytics import citations
from citewell_core.analytics.overview import get_overview
from citewell_core.analytics.schemas import Overview, Selection, Usage
from citewell_core.analytics.spreadsheets import Table, to_csv, to_xlsx
from citewell_core.context import Context
from citewell_core.errors import TooLarge

MAX_ROWS = 100_000
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class Sheet(StrEnum):
    TOTALS = "totals"
    ACTIVITY = "activity"
    EVALUATIONS = "evaluations"
    MOST_CITED = "most-cited"
    NEVER_CITED = "never-cited"
    UNCITED_QUESTIONS = "uncited-questions"


class ExportRequest(Selection):
    format: Literal["csv", "xlsx"] = "xlsx"
    table: Sheet | None = Field(
        default=None, description="If left out, xlsx has every table, and CSV the activity."
    )


class Export(NamedTuple):
    filename: str
    media_type: str
    content: bytes


_LISTS = {
    Sheet.MOST_CITED: citations.most_cited,
    Sheet.NEVER_CITED: citations.never_cited,
    Sheet.UNCITED_QUESTIONS: citations.uncited_questions,
}


def export_analytics(ctx: Context, project_id: str, request: ExportRequest) -> Export:
    overview = get_overview(ctx, project_id, request)

    def table(sheet: Sheet) -> Table:
        if sheet not in _LISTS:
            return _figures(overview)[sheet]
        rows = _LISTS[sheet](ctx, project_id, request)
        if citations.count_rows(ctx, rows) > MAX_ROWS:
            raise TooLarge(f"{sheet} has more than {MAX_ROWS:,} rows. Choose fewer days.")
        return _listed(ctx, rows, ZoneInfo(request.time_zone))

    days = f"{overview.first_day}-to-{overview.last_day}"
    if request.format == "csv":
        sheet = request.table or Sheet.ACTIVITY
        return Export(f"{sheet}-{days}.csv", "text/csv", to_csv(table(sheet)))
    sheets = [request.table] if request.table else list(Sheet)
    return Export(f"analytics-{days}.xlsx", _XLSX, to_xlsx({each: table(each) for each in sheets}))


def _figures(overview: Overview) -> dict[Sheet, Table]:
    totals = {"first_day": overview.first_day, "last_day": overview.last_day}
    totals |= dict(overview.totals)
    columns = ["start", *Usage.model_fields]
    activity = [[getattr(period, name) for name in columns] for period in overview.periods]
    return {
        Sheet.TOTALS: [list(totals), list(totals.values())],
        Sheet.ACTIVITY: [columns, *activity],
        Sheet.EVALUATIONS: _evaluations(overview),
    }


def _evaluations(overview: Overview) -> Iterator[Sequence[object]]:
    yield ["evaluation", "done", "errors", "element", "type", "choice", "count", "mean"]
    for evaluation in overview.evaluations:
        about = [evaluation.name, evaluation.done, evaluation.errors]
        if not evaluation.elements:
            yield [*about, *[None] * 5]
        for element in evaluation.elements:
            for choice, count in [*element.choices.items()] or [("", element.count)]:
                yield [*about, element.name, element.type.value, choice, count, element.mean]


def _listed(ctx: Context, rows: citations.Rows, zone: ZoneInfo) -> Iterator[Sequence[object]]:
    def local(moment: datetime) -> datetime:
        return moment.astimezone(zone).replace(tzinfo=None, microsecond=0)

    result = ctx.db.execute(rows.execution_options(yield_per=1000))
    yield list(result.keys())
    for row in result:
        yield [local(value) if isinstance(value, datetime) else value for value in row]
