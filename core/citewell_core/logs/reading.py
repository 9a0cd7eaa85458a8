"""Reads the logs, newest first and inside the caller's data scope."""

from datetime import datetime
from typing import Any, TypeVar

from pydantic import Field
from sqlalchemy import Select, SQLColumnExpression, or_, select

from citewell_core.context import Context
from citewell_core.logs.records import Entry, LoginEntry, OperationEntry
from citewell_core.people.permissions import Permission
from citewell_core.people.scope import within_scope
from citewell_core.schema import Moment, Page, Paging, Schema, ShortText, paginate

Log = TypeVar("Log", bound=Entry)


class LogQuery(Paging):
    search: ShortText = Field(
        default="", description="Part of a username, address or what was done."
    )
    username: ShortText = ""
    succeeded: bool | None = None
    since: Moment | None = Field(default=None, description="UTC unless a zone is given.")
    before: Moment | None = None


class EntryView(Schema):
    id: int
    user_id: str | None
    username: str
    succeeded: bool
    address: str
    method: str
    created_at: datetime


class LoginView(EntryView):
    message: str
    user_agent: str


class OperationView(EntryView):
    operation: str
    path: str
    arguments: dict[str, Any]
    status: int
    duration_ms: int


def list_logins(ctx: Context, query: LogQuery) -> Page[LoginView]:
    ctx.actor.require(Permission.LOGIN_LOG)
    found = _matching(ctx, LoginEntry, query, LoginEntry.message, LoginEntry.method)
    return paginate(ctx.db, found, query, LoginView.model_validate)


def list_operations(ctx: Context, query: LogQuery) -> Page[OperationView]:
    ctx.actor.require(Permission.OPERATION_LOG)
    found = _matching(ctx, OperationEntry, query, OperationEntry.operation, OperationEntry.path)
    return paginate(ctx.db, found, query, OperationView.model_validate)


def _matching(
    ctx: Context, log: type[Log], query: LogQuery, *searched: SQLColumnExpression[str]
) -> Select[Log]:
    found = select(log).where(within_scope(ctx.actor, log.user_id)).order_by(log.id.desc())
    if query.search:
        columns = (log.username, log.address, *searched)
        found = found.where(
            or_(*(each.icontains(query.search, autoescape=True) for each in columns))
        )
    if query.username:
        found = found.where(log.username == query.username.lower())
    if query.succeeded is not None:
        found = found.where(log.succeeded == query.succeeded)
    if query.since:
        found = found.where(log.created_at >= query.since)
    if query.before:
        found = found.where(log.created_at < query.before)
    return found
