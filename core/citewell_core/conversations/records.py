"""The tables of conversations, confirmations and the tool log."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from citewell_core.database import CreatedAt, Id, Record
from citewell_core.people.records import User


class Speaker(StrEnum):
    USER = "user"
    ASSISTANT = "assistant"
    SELECTION = "selection"  # The user's answer to a confirmation card.


class Feedback(StrEnum):
    UP = "up"
    DOWN = "down"


class CallOutcome(StrEnum):
    SUCCESS = "success"
    FAILED = "failed"
    DENIED = "denied"
    PENDING = "pending"  # It waits for confirmation.
    CANCELED = "canceled"


class ConfirmationState(StrEnum):
    PENDING = "pending"
    CLAIMED = "claimed"  # Approved, and being run.
    SETTLED = "settled"


class Conversation(Record):
    __tablename__ = "conversations"
    __table_args__ = (Index(None, "user_id", "updated_at"),)

    id: Mapped[Id]
    user_id: Mapped[str] = mapped_column(ForeignKey(User.id, ondelete="CASCADE"))
    agent_id: Mapped[str | None] = mapped_column(index=True)
    """None for the assistant itself."""
    title: Mapped[str]
    message_count: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[CreatedAt]
    updated_at: Mapped[CreatedAt]


def _conversation_key() -> Mapped[str]:
    return mapped_column(ForeignKey(Conversation.id, ondelete="CASCADE"), index=True)


class Message(Record):
    """What the user sees."""

    __tablename__ = "messages"
    __table_args__ = (UniqueConstraint("conversation_id", "number"),)

    id: Mapped[Id]
    conversation_id: Mapped[str] = mapped_column(ForeignKey(Conversation.id, ondelete="CASCADE"))
    number: Mapped[int]
    role: Mapped[Speaker]
    text: Mapped[str]
    citations: Mapped[list[dict[str, Any]]] = mapped_column(default=list)
    nearest: Mapped[list[dict[str, Any]]] = mapped_column(default=list, server_default="[]")
    unsupported: Mapped[list[list[int]]] = mapped_column(default=list, server_default="[]")
    steps: Mapped[list[dict[str, Any]]] = mapped_column(default=list)
    attachments: Mapped[list[str]] = mapped_column(default=list)
    input_tokens: Mapped[int | None]
    output_tokens: Mapped[int | None]
    latency_ms: Mapped[int | None]
    feedback: Mapped[Feedback | None]
    created_at: Mapped[CreatedAt]


class Exchange(Record):
    """What the model remembers of one turn. Whole turns keep calls and results together."""

    __tablename__ = "exchanges"

    id: Mapped[int] = mapped_column(primary_key=True)
    conversation_id: Mapped[str] = _conversation_key()
    entries: Mapped[list[dict[str, Any]]]


class StoredAttachment(Record):
    __tablename__ = "attachments"

    id: Mapped[Id]
    conversation_id: Mapped[str] = _conversation_key()
    name: Mapped[str]
    content: Mapped[bytes]
    created_at: Mapped[CreatedAt]


class ToolInvocation(Record):
    __tablename__ = "tool_invocations"

    id: Mapped[Id]
    user_id: Mapped[str | None] = mapped_column(
        ForeignKey(User.id, ondelete="SET NULL"), index=True
    )
    username: Mapped[str]
    conversation_id: Mapped[str | None]
    channel: Mapped[str]
    tool: Mapped[str]
    permission: Mapped[str | None]
    arguments: Mapped[dict[str, Any]]
    status: Mapped[CallOutcome]
    summary: Mapped[str]
    error: Mapped[str | None]
    duration_ms: Mapped[int]
    created_at: Mapped[CreatedAt] = mapped_column(index=True)


class Confirmation(Record):
    __tablename__ = "confirmations"

    id: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[str] = mapped_column(ForeignKey(User.id, ondelete="CASCADE"))
    invocation_id: Mapped[str]
    connection_id: Mapped[str | None]
    """The only socket that may answer; none if it is answered over HTTP."""
    state: Mapped[ConfirmationState] = mapped_column(default=ConfirmationState.PENDING)
    card: Mapped[dict[str, Any]]
    proposal: Mapped[dict[str, Any]]
    """All that the dispatcher needs to run the call, on any replica."""
    result: Mapped[dict[str, Any] | None]
    expires_at: Mapped[datetime] = mapped_column(index=True)
