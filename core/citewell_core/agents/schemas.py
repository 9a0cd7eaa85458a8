"""What callers say about an agent, and what they are told."""

from datetime import datetime
from typing import Annotated, ClassVar, Literal

from pydantic import AfterValidator, Field

from citewell_core.agents.records import RevisionState
from citewell_core.agents.references import repair
from citewell_core.editing import Changes
from citewell_core.schema import MAX_OFFSET, LongText, Name, Schema, ShortText

MAX_INSTRUCTIONS = 20_000

Instructions = Annotated[LongText, Field(max_length=MAX_INSTRUCTIONS), AfterValidator(repair)]
Chosen = Annotated[list[Name], Field(max_length=100), AfterValidator(lambda ids: sorted(set(ids)))]
Number = Annotated[int, Field(ge=1, le=MAX_OFFSET)]


class AgentContent(Schema):
    """All that a revision fixes."""

    name: Name
    purpose: ShortText = ""
    instructions: Instructions = ""
    guardrails: ShortText = ""
    provider_id: Name | None = Field(default=None, description="None is the default provider.")
    tools: Chosen = Field(default=[], description="The integration tools that it may call.")
    webhooks: Chosen = Field(default=[], description="The ids of the webhooks that it calls.")


class AgentChanges(Changes):
    clearable: ClassVar = ("provider_id",)

    base_revision: Number = Field(description="The newest revision that the editor has seen.")
    name: Name | None = None
    purpose: ShortText | None = None
    instructions: Instructions | None = None
    guardrails: ShortText | None = None
    provider_id: Name | None = None
    tools: Chosen | None = None
    webhooks: Chosen | None = None


class Promotion(Schema):
    to: Literal["preview", "published", "archived"]


class CloneRequest(Schema):
    name: Name | None = None
    revision: Number | None = None


class ProviderChoice(Schema):
    id: str
    name: str
    model: str


class Reference(Schema):
    ref: str
    name: str | None = Field(description="None if the source is gone, or hidden from the caller.")


class RevisionSummary(Schema):
    number: int
    state: RevisionState
    name: str
    author: str | None
    created_at: datetime


class RevisionView(RevisionSummary):
    content: AgentContent
    references: list[Reference]


class AgentView(Schema):
    """Editors see the newest revision's name and purpose; others, the published one's."""

    id: str
    project_id: str
    model: str = Field(description="Its name in the OpenAI-compatible API.")
    name: str
    purpose: str
    published: int | None
    preview: int | None
    latest: int | None = Field(description="None for those who may not edit it.")
    updated_at: datetime


class DiffPart(Schema):
    kind: Literal["same", "added", "removed"]
    text: str


class FieldDiff(Schema):
    field: str
    lines: list[DiffPart]


class RevisionDiff(Schema):
    before: int | None
    after: int
    fields: list[FieldDiff]
