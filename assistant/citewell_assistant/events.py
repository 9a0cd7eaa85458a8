"""The events of a chat. Each class is a payload, and `type` is its name on the wire."""

import logging
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AliasChoices, Field, StringConstraints

from citewell_core.conversations.schemas import (
    ApprovalScope,
    CitedText,
    ConfirmationCard,
    MessagePage,
    MessageView,
    ToolStep,
)
from citewell_core.errors import RateLimited
from citewell_core.projects.records import DEFAULT_PROJECT
from citewell_core.refusals import as_refusal
from citewell_core.schema import MAX_OFFSET, LongText, Name, Schema
from citewell_knowledge.answers.markers import without_markers

logger = logging.getLogger(__name__)

HOME = "chat"
MAX_ATTACHMENTS = 10

Key = Annotated[str, StringConstraints(pattern=r"^[\w.:-]{1,100}$")]


class Event(Schema):
    """What the server sends, on every transport."""

    type: str
    payload: dict[str, Any]


Emit = Callable[[Event], None]
"""Queues an event for the client, without waiting."""


class Payload(Schema):
    type: ClassVar[str]

    def event(self) -> Event:
        return Event(type=self.type, payload=self.model_dump(mode="json"))


class Target(Schema):
    """The payload of `navigate.*`: what is open at that place."""

    project_id: Key | None = None
    account_id: Key | None = None
    ref: Key | None = None
    page: int | None = Field(default=None, ge=1, le=MAX_OFFSET)


class Location(Target):
    place: Key = HOME

    @property
    def project(self) -> str:
        return self.project_id or DEFAULT_PROJECT


class Render(Location):
    path: str
    """The address of that place in the web app."""


class ManualChange(Schema):
    """The payload of `knowledge.created` and its like: something the user did by hand."""

    ref: Key | None = None
    name: Name | None = None
    field: Key | None = None


class Attachment(Schema):
    name: Name = Field(validation_alias=AliasChoices("name", "filename"))
    data: str = Field(validation_alias=AliasChoices("data", "content"), description="Base64")


class UserMessage(Payload):
    type = "user.message"
    text: LongText = ""
    conversation_id: Key | None = None
    new_conversation: bool = False
    agent_id: Key | None = Field(default=None, description="Who answers a new conversation.")
    attachments: list[Attachment] = Field(default_factory=list, max_length=MAX_ATTACHMENTS)


class CancelMessage(Payload):
    type = "cancel.message"


class ConfirmationResponse(Payload):
    type = "confirmation.response"
    id: Key = Field(validation_alias=AliasChoices("id", "token"))
    approved: bool
    scope: ApprovalScope = ApprovalScope.ONCE


class EndApprovals(Payload):
    type = "approvals.end"


class ContextRestore(Location, Payload):
    type = "context.restore"
    conversation_id: Key | None = None


class SeekHistory(Payload):
    type = "seek.history"
    conversation_id: Key | None = None
    before: int | None = Field(default=None, ge=0, le=MAX_OFFSET)


class History(MessagePage, Payload):
    type = "history"


class ContextSet(Location, Payload):
    type = "context.set"
    conversation_id: str | None


class LoadingStart(Payload):
    type = "loading.start"
    conversation_id: str
    title: str
    message: MessageView


class LoadingEnd(Payload):
    type = "loading.end"
    conversation_id: str | None
    outcome: Literal["completed", "failed", "canceled"]


class StreamText(CitedText, Payload):
    type = "response.stream.text"
    stream_id: str
    final: bool = False

    def beyond(self, streamed: str) -> str:
        """What the final text adds at its end, for a client that cannot take back what it got."""
        before, after = (without_markers(text).rstrip() for text in (streamed, self.text))
        if self.text.startswith(streamed):
            return self.text.removeprefix(streamed)
        return after.removeprefix(before) if after.startswith(before) else ""


class ResponseText(Payload):
    type = "response.text"
    text: str


class FunctionCall(ToolStep, Payload):
    type = "response.function.call"


class ConfirmationRequest(ConfirmationCard, Payload):
    type = "confirmation.request"


class ConfirmationCancel(Payload):
    type = "confirmation.cancel"
    id: str
    reason: Literal["declined", "expired", "changed", "canceled"]


class StandingApprovals(Payload):
    type = "approvals.standing"
    conversation_id: str
    all_tasks: bool = False
    tools: dict[str, str] = Field(default={}, description="Each approved tool's title, by name.")


class ChatError(Payload):
    type = "error"
    message: str
    status: int
    retry_after_seconds: int | None = None

    @classmethod
    def of(cls, error: Exception) -> Self:
        refusal = as_refusal(error)
        if refusal is None:
            logger.error("The assistant failed", exc_info=error)
            return cls(message="Something went wrong. The server's log has more.", status=500)
        wait = refusal.retry_after_seconds if isinstance(refusal, RateLimited) else None
        return cls(message=str(refusal), status=refusal.status, retry_after_seconds=wait)


class SessionExpired(Payload):
    type = "session.expired"
    message: str


CLIENT_PAYLOADS: tuple[type[Payload], ...] = (
    UserMessage,
    CancelMessage,
    ConfirmationResponse,
    EndApprovals,
    ContextRestore,
    SeekHistory,
)
SERVER_PAYLOADS: tuple[type[Payload], ...] = (
    History,
    ContextSet,
    LoadingStart,
    LoadingEnd,
    StreamText,
    ResponseText,
    FunctionCall,
    ConfirmationRequest,
    ConfirmationCancel,
    StandingApprovals,
    ChatError,
    SessionExpired,
)
