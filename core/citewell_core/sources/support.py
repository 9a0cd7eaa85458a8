"""Checks any answer against any passages."""

from typing import Self

from pydantic import Field, model_validator

from citewell_core.context import Context
from citewell_core.projects.access import require_project
from citewell_core.projects.records import ProjectRole
from citewell_core.schema import LongText, Schema, ShortText, TextSpan
from citewell_knowledge.answers.support import unsupported_spans

MAX_CHARACTERS = 500_000


class SupportRequest(Schema):
    answer: LongText
    passages: list[LongText] = Field(max_length=1000)
    question: ShortText | None = None

    @model_validator(mode="after")
    def _within_limit(self) -> Self:
        if sum(map(len, self.passages)) > MAX_CHARACTERS:
            raise ValueError(f"the passages may hold {MAX_CHARACTERS:,} characters in all")
        return self


class SupportResponse(Schema):
    unsupported: list[TextSpan] = Field(description="Start and end, in code points of the answer.")


def check_support(ctx: Context, project_id: str, request: SupportRequest) -> SupportResponse:
    require_project(ctx, project_id, ProjectRole.VIEWER)
    spans = unsupported_spans(request.answer, request.passages, request.question or "")
    return SupportResponse(unsupported=spans)
