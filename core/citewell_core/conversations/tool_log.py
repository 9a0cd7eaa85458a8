"""The audit of tool calls: one row for each, whatever became of it."""

from datetime import datetime
from typing import Any

from sqlalchemy import select

from citewell_core.context import Context
from citewell_core.conversations.records import CallOutcome, ToolInvocation
from citewell_core.people.permissions import Permission
from citewell_core.people.scope import within_scope
from citewell_core.schema import Name, Page, Paging, Schema, paginate


class ToolLogEntry(Schema):
    id: str
    username: str
    conversation_id: str | None
    channel: str
    tool: str
    permission: str | None
    arguments: dict[str, Any]
    status: CallOutcome
    summary: str
    error: str | None
    duration_ms: int
    created_at: datetime


class ToolLogQuery(Paging):
    status: CallOutcome | None = None
    tool: Name | None = None
    username: Name | None = None
    channel: Name | None = None


def list_tool_log(ctx: Context, query: ToolLogQuery) -> Page[ToolLogEntry]:
    """Newest first."""
    ctx.actor.require(Permission.TOOL_LOG)
    rows = select(ToolInvocation).where(within_scope(ctx.actor, ToolInvocation.user_id))
    if query.status:
        rows = rows.filter_by(status=query.status)
    for column in (ToolInvocation.tool, ToolInvocation.username, ToolInvocation.channel):
        if wanted := getattr(query, column.key):
            rows = rows.where(column.icontains(wanted, autoescape=True))
    newest_first = rows.order_by(ToolInvocation.created_at.desc(), ToolInvocation.id)
    return paginate(ctx.db, newest_first, query, ToolLogEntry.model_validate)
