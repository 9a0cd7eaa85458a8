"""The only code that runs a tool. Models, engines and doors can only propose a call."""

import inspect
import time
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import Any

from citewell_assistant import previews
from citewell_assistant.audit import record_call
from citewell_assistant.calls import (
    Change,
    Effects,
    Requester,
    SlowContext,
    ToolContext,
    ToolResult,
)
from citewell_assistant.events import ChatError
from citewell_assistant.registry import registry
from citewell_assistant.results import success
from citewell_assistant.settings import AssistantSettings
from citewell_assistant.threads import as_user, in_transaction
from citewell_assistant.tool import REHEARSE, Handler, Tool, Write
from citewell_assistant.transcript import parse_arguments, readable_arguments
from citewell_core.conversations import confirmations
from citewell_core.conversations.records import CallOutcome, Confirmation
from citewell_core.conversations.schemas import ApprovalScope, ConfirmationCard
from citewell_core.database import new_id, now
from citewell_core.errors import Denied
from citewell_core.installation import Installation
from citewell_core.links import confirmation_link, public_url
from citewell_core.schema import Schema

_WARNING = "This may be impossible to undo."
_NOT_PERFORMED = "The action was not performed."


def may_use(ctx: ToolContext, tool: Tool) -> bool:
    return not _objection(ctx, tool, {})


def permitted_tools(ctx: ToolContext) -> list[Tool]:
    """The same rule that each call is checked against."""
    answers: dict[object, bool] = {}
    return [tool for tool in _known_tools(ctx).values() if not _objection(ctx, tool, answers)]


def _known_tools(ctx: ToolContext) -> dict[str, Tool]:
    extra = {tool.name: tool for source in registry().tool_sources for tool in source.tools(ctx)}
    return extra | registry().tools


def _objection(ctx: ToolContext, tool: Tool, answers: dict[object, bool]) -> str | None:
    """`answers` lets the tools of one listing ask a shared condition once."""
    settings, door = ctx.installation.settings_of(AssistantSettings), ctx.requester
    if tool.domain in settings.tool_domains_off:
        return "it is switched off"
    if tool.opt_in and tool.domain not in settings.tool_domains_on:
        return "it is not switched on"
    for permission in (door.permission, tool.permission):
        if permission and not ctx.actor.can(permission):
            return f"the user lacks the permission {permission}"
    if door.only_tools is not None and tool.name not in door.only_tools:
        return "it is not among the tools allowed here"
    if tool.write and door.read_only:
        return "this channel is read-only"
    if tool.write and tool.write.dangerous and not door.allow_dangerous:
        return "dangerous actions are not allowed here"
    if tool.available and tool.available not in answers:
        answers[tool.available] = tool.available(ctx)
    return None if answers.get(tool.available, True) else "it is not available here"


class _Proposal(Schema):
    invocation_id: str
    requester: Requester
    name: str
    arguments: dict[str, Any] = {}
    fingerprint: str | None = None
    """Of the change that the user was shown."""


class _Changed(Exception):
    """The write would no longer do what the user approved."""


class Dispatcher:
    """Every method leaves the call's one row in the tool log, with its outcome so far."""

    def __init__(self, installation: Installation) -> None:
        self._installation = installation

    async def call(
        self,
        requester: Requester,
        name: str,
        arguments: str | dict[str, Any],
        approved: Callable[[Tool], bool] = lambda _tool: False,
    ) -> ToolResult:
        """Runs a read. A write gives a card, unless a standing approval covers it."""
        proposal = _Proposal(invocation_id=new_id(), requester=requester, name=name)

        async def decide(tool: Tool) -> ToolResult:
            proposal.arguments = parse_arguments(arguments)
            write = tool.write
            if write and (write.always_asks or requester.confirm_by_link or not approved(tool)):
                return await self._ask(tool, write, proposal)
            return await self._run(tool, proposal)

        proposal.arguments = readable_arguments(arguments)
        return await self._checked(proposal, decide)

    async def skip(self, requester: Requester, name: str, arguments: str, why: str) -> ToolResult:
        """Logs a call that a safeguard of the turn kept from running."""
        result = ToolResult(outcome=CallOutcome.CANCELED, text=why, summary=why)
        given = readable_arguments(arguments)
        await record_call(self._installation, new_id(), requester, name, given, result)
        return result

    async def answer(
        self,
        user_id: str,
        token: str,
        approved: bool,
        scope: ApprovalScope = ApprovalScope.ONCE,
        connection_id: str | None = None,
    ) -> ToolResult:
        """The user's answer to a card. If the object has changed, the result is a new card."""
        claimed = await in_transaction(
            self._installation, lambda db: confirmations.claim(db, user_id, token, connection_id)
        )
        if not approved:
            return await self._decline(claimed, "The user declined.")
        proposal = _Proposal.model_validate(claimed.proposal)

        async def perform(tool: Tool) -> ToolResult:
            try:
                return await self._run(tool, proposal)
            except _Changed:
                assert tool.write
                return await self._ask(tool, tool.write, proposal)

        result = await self._checked(proposal, perform)
        if result.card is None:
            result.scope = scope if scope in claimed.card["scopes"] else ApprovalScope.ONCE
        return await self._settle(token, result)

    async def withdraw(self, token: str, why: str) -> ToolResult | None:
        """Declines a card for the user. None if they have just answered it."""
        taken = await in_transaction(self._installation, lambda db: confirmations.take(db, token))
        return await self._decline(taken, why) if taken else None

    async def _checked(
        self, proposal: _Proposal, act: Callable[[Tool], Awaitable[ToolResult]]
    ) -> ToolResult:
        started, requester = time.monotonic(), proposal.requester
        result = ToolResult(outcome=CallOutcome.CANCELED)
        tool = None
        try:
            tool, objection = await as_user(
                self._installation,
                requester.user_id,
                lambda ctx: _look_up(ToolContext.of(ctx, requester), proposal.name),
            )
            if tool is None or objection:
                raise Denied(f"The tool {proposal.name[:100]!r} cannot be used: {objection}.")
            result = await act(tool)
        except Exception as error:
            problem = ChatError.of(error)
            outcome = CallOutcome.DENIED if problem.status in (401, 403) else CallOutcome.FAILED
            result = ToolResult(outcome=outcome, text=problem.message[:1000])
            # An outside tool writes its own error messages.
            result.untrusted = bool(tool and tool.untrusted)
        finally:
            result.permission = tool.permission if tool else None
            result.duration_ms = round((time.monotonic() - started) * 1000)
            await self._record(proposal, result)
        return result

    async def _run(self, tool: Tool, proposal: _Proposal) -> ToolResult:
        def still_as_shown(change: Change) -> None:
            if proposal.fingerprint not in (None, previews.fingerprint(change)):
                raise _Changed

        write = tool.write
        if write and write.preview is not REHEARSE:
            still_as_shown(await self._preview(tool, write, proposal))
        # Checked inside the write's own transaction, which a difference rolls back.
        check = still_as_shown if write and write.preview is REHEARSE else None
        ctx = SlowContext(self._installation, proposal.requester, Effects(), write is not None)
        value = await _invoke(ctx, tool.handler, tool.validate(proposal.arguments), check)
        return success(tool, proposal.arguments, value, ctx.effects)

    async def _preview(self, tool: Tool, write: Write, proposal: _Proposal) -> Change:
        ctx = SlowContext(self._installation, proposal.requester, Effects(), may_write=False)
        handler = tool.handler if write.preview is REHEARSE else write.preview
        change: Change = await _invoke(ctx, handler, tool.validate(proposal.arguments))
        return change

    async def _ask(self, tool: Tool, write: Write, proposal: _Proposal) -> ToolResult:
        change, door = await self._preview(tool, write, proposal), proposal.requester
        proposal.fingerprint = previews.fingerprint(change)
        seconds = self._installation.settings_of(AssistantSettings).confirm_seconds
        can_stand = door.connection_id and write.can_stand
        card = ConfirmationCard(
            id=confirmations.new_token(),
            tool=tool.name,
            title=write.title,
            preview=previews.describe(write.title, change),
            dangerous=write.dangerous,
            warning=_WARNING if write.dangerous else None,
            scopes=list(ApprovalScope) if can_stand else [ApprovalScope.ONCE],
            channel=door.channel,
            conversation_id=door.conversation_id,
            expires_at=now() + timedelta(seconds=seconds),
        )
        record = Confirmation(
            id=card.id,
            user_id=door.user_id,
            invocation_id=proposal.invocation_id,
            connection_id=None if door.confirm_by_link else door.connection_id,
            card=card.model_dump(mode="json"),
            proposal=proposal.model_dump(mode="json"),
            expires_at=card.expires_at,
        )
        await in_transaction(
            self._installation, lambda db: confirmations.keep_confirmation(db, record)
        )
        link = confirmation_link(public_url(self._installation), card.id)
        text = f"Not done yet. {card.preview.summary}. The user must confirm it at {link}"
        return ToolResult(outcome=CallOutcome.PENDING, text=text, card=card)

    async def _decline(self, claimed: Confirmation, why: str) -> ToolResult:
        proposal = _Proposal.model_validate(claimed.proposal)
        tool = registry().tools.get(proposal.name)
        result = ToolResult(
            outcome=CallOutcome.CANCELED,
            text=f"{why} {_NOT_PERFORMED}",
            summary=why,
            permission=tool.permission if tool else None,
        )
        await self._record(proposal, result)
        return await self._settle(claimed.id, result)

    async def _settle(self, token: str, result: ToolResult) -> ToolResult:
        stored = result.model_dump(mode="json")
        await in_transaction(self._installation, lambda db: confirmations.settle(db, token, stored))
        return result

    async def _record(self, call: _Proposal, result: ToolResult) -> None:
        await record_call(
            self._installation,
            call.invocation_id,
            call.requester,
            call.name,
            call.arguments,
            result,
        )


def _look_up(ctx: ToolContext, name: str) -> tuple[Tool | None, str | None]:
    tool = _known_tools(ctx).get(name)
    return tool, _objection(ctx, tool, {}) if tool else "there is no such tool"


async def _invoke(
    ctx: SlowContext,
    handler: Handler,
    arguments: dict[str, Any],
    check: Callable[[Change], None] | None = None,
) -> Any:
    if inspect.iscoroutinefunction(handler):
        return await handler(ctx, **arguments)

    def work(inner: ToolContext) -> Any:
        value = handler(inner, **arguments)
        inner.db.flush()  # So that a rehearsal meets the database's constraints too.
        if check:
            check(value)
        return value

    return await ctx.run(work)
