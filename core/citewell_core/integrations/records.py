"""The tables of integrations, the calls made to them, and the events that wait for them."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from citewell_core.database import CreatedAt, Id, Record, now
from citewell_core.people.records import User
from citewell_core.projects.records import Project


class IntegrationKind(StrEnum):
    MCP = "mcp"
    WEBHOOK = "webhook"


class WebhookEvent(StrEnum):
    STARTED = "conversation.started"
    ANSWERED = "conversation.answered"


class Integration(Record):
    __tablename__ = "integrations"

    id: Mapped[Id]
    project_id: Mapped[str] = mapped_column(ForeignKey(Project.id, ondelete="CASCADE"), index=True)
    kind: Mapped[IntegrationKind]
    name: Mapped[str]
    url: Mapped[str]
    encrypted_secret: Mapped[str | None]
    secret_mask: Mapped[str | None]
    enabled: Mapped[bool]

    secret_header: Mapped[str]
    """Empty sends an MCP server's secret as a bearer token."""
    tools: Mapped[list[dict[str, Any]]] = mapped_column(default=list)
    """As last listed. Agents get these, so a server cannot redefine a tool unnoticed."""
    read_only_tools: Mapped[list[str]] = mapped_column(default=list)

    events: Mapped[list[str]]
    include_text: Mapped[bool]

    version: Mapped[int] = mapped_column(default=1)
    changed_in: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """The version in which each field last changed, to tell a stale edit what it missed."""
    created_at: Mapped[CreatedAt]


class IntegrationCall(Record):
    """It holds no arguments and no outside text, so every editor may see it."""

    __tablename__ = "integration_calls"
    __table_args__ = (Index(None, "integration_id", "created_at"),)

    id: Mapped[Id]
    integration_id: Mapped[str] = mapped_column(ForeignKey(Integration.id, ondelete="CASCADE"))
    user_id: Mapped[str | None] = mapped_column(ForeignKey(User.id, ondelete="SET NULL"))
    username: Mapped[str]
    action: Mapped[str]
    """A tool's name, an event, or "check"."""
    error: Mapped[str | None]
    duration_ms: Mapped[int]
    created_at: Mapped[CreatedAt]


class Delivery(Record):
    """An event that its webhook has yet to get. It holds no text of the conversation."""

    __tablename__ = "webhook_deliveries"

    id: Mapped[Id]
    integration_id: Mapped[str] = mapped_column(ForeignKey(Integration.id, ondelete="CASCADE"))
    user_id: Mapped[str]
    event: Mapped[WebhookEvent]
    facts: Mapped[dict[str, Any]]
    may_hold_text: Mapped[bool]
    attempts: Mapped[int] = mapped_column(default=0)
    due_at: Mapped[datetime] = mapped_column(default=now, index=True)
    created_at: Mapped[CreatedAt]
