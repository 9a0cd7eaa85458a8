"""The shapes of conversations, messages and confirmation cards."""

from datetime import datetime
from enum import StrEnum
from typing import Any, Literal, Self
from urllib.parse import urlencode

from pydantic import Field

from citewell_core.conversations.records import CallOutcome, Feedback, Speaker
from citewell_core.schema import Schema
from citewell_core.sources.passages import PageBox, Passage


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
    available: bool = True
    """False, with the passage left out, once the reader may no longer read the source."""

    def link_at(self, site: str) -> str:
        """The address that opens it in the web app."""
        page = {"page": self.page} if self.page else {}
        place = {"project": self.project_id, "revision": self.revision, **page}
        return f"{site}/knowledge/{self.knowledge_ref}?{urlencode(place)}&chunk={self.position}"

    @classmethod
    def of(cls, passage: Passage) -> Self:
        where = passage.metadata.model_dump(by_alias=False)
        return cls(text=passage.text, project_id=passage.metadata.project_ref, **where)


class ToolStep(Schema):
    id: str
    name: str
    status: Literal["running", "completed", "failed", "canceled"]
    outcome: CallOutcome | None = None
    permission: str | None = None
    duration_ms: int | None = None
    error: str | None = None


class MessageView(Schema):
    id: str
    number: int
    role: Speaker
    text: str
    citations: list[Citation]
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
