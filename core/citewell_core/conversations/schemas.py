"""The shapes of conversations, messages and confirmation cards."""

from datetime import datetime
from enum import StrEnum
from typing import Any, Literal, Self
from urllib.parse import urlencode

from pydantic import Field, computed_field

from citewell_core.conversations.records import CallOutcome, Feedback, Speaker
from citewell_core.schema import Schema, TextSpan
from citewell_core.sources.passages import PageBox, Passage
from citewell_knowledge.answers.markers import find_markers


class Citation(Schema):
    """A passage that a turn retrieved. `[number]` in the answer points at it."""

    number: int = 0
    project_id: str
    knowledge_ref: str
    name: str
    revision: int = 0
    position: int = 0
    text: str = ""
    section: str = ""
    page: int | None = None
    boxes: list[PageBox] = Field(default_factory=list)
    sheet: str | None = None
    rows: list[int] | None = None
    filename: str | None = None
    url: str | None = None
    folder: str = "/"
    updated_at: datetime | None = None
    highlights: list[TextSpan] = Field(
        default=[], description="The sentences of `text` that matter."
    )
    available: bool = True
    """False, with the passage left out, once the reader may no longer read the source."""

    def link_at(self, site: str) -> str:
        """The address that opens it in the web app."""
        page = {"page": self.page} if self.page else {}
        place = {"project": self.project_id, "revision": self.revision, **page}
        link = f"{site}/knowledge/{self.knowledge_ref}?{urlencode(place)}&chunk={self.position}"
        marks = ",".join(f"{start}-{end}" for start, end in self.highlights)
        return f"{link}&mark={marks}" if marks else link

    @classmethod
    def of(cls, passage: Passage) -> Self:
        where = passage.metadata.model_dump(by_alias=False)
        return cls(text=passage.text, project_id=passage.metadata.project_ref, **where)


class CitationMarker(Schema):
    start: int
    end: int
    numbers: list[int]


class CitedText(Schema):
    """A message's text, and what stands behind it. Positions count code points."""

    text: str
    citations: list[Citation] = []
    nearest: list[Citation] = Field(
        default=[], description="What came closest, when the documents do not seem to answer."
    )
    unsupported: list[TextSpan] = Field(
        default=[], description="The statements that the passages do not support."
    )

    @computed_field  # type: ignore[prop-decorator]
    @property
    def markers(self) -> list[CitationMarker]:
        """Where the text points at its citations."""
        cited = {citation.number for citation in self.citations}
        return [
            CitationMarker(start=start, end=end, numbers=live)
            for start, end, numbers in (find_markers(self.text) if cited else ())
            if (live := [number for number in numbers if number in cited])
        ]

    def to_store(self) -> dict[str, Any]:
        """The nearest passages were never quoted, so nothing of them may outlast their source."""
        stored = self.model_dump(mode="json", exclude={"markers", "nearest"})
        place = {"project_id", "knowledge_ref", "revision", "position", "page", "highlights"}
        nearest = [each.model_dump(mode="json", include=place) for each in self.nearest]
        return stored | {"nearest": [each | {"name": ""} for each in nearest]}

    @property
    def unsupported_statements(self) -> list[str]:
        return [self.text[start:end] for start, end in self.unsupported]


class ToolStep(Schema):
    id: str
    name: str
    status: Literal["running", "completed", "failed", "canceled"]
    outcome: CallOutcome | None = None
    permission: str | None = None
    duration_ms: int | None = None
    error: str | None = None


class MessageView(CitedText):
    id: str
    number: int
    role: Speaker
    steps: list[ToolStep]
    attachments: list[str]
    input_tokens: int | None
    output_tokens: int | None
    latency_ms: int | None
    feedback: Feedback | None
    created_at: datetime


class MessagePage(Schema):
    """Oldest first."""

    conversation_id: str | None
    messages: list[MessageView]
    has_more: bool


class ConversationView(Schema):
    id: str
    title: str
    agent_id: str | None
    message_count: int
    created_at: datetime
    updated_at: datetime


class FieldChange(Schema):
    field: str
    before: Any
    after: Any


class Preview(Schema):
    summary: str
    changes: list[FieldChange]


class ApprovalScope(StrEnum):
    ONCE = "ONCE"
    SESSION = "SESSION"
    ALL_TASKS = "ALL_TASKS"


class ConfirmationCard(Schema):
    id: str
    tool: str
    title: str
    preview: Preview
    dangerous: bool
    warning: str | None
    scopes: list[ApprovalScope]
    channel: str
    conversation_id: str | None
    expires_at: datetime
