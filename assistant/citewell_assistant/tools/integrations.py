"""Setting up integrations. No tool takes a secret, since chat goes to the model's provider."""

from typing import Annotated, Any

from pydantic import Field

from citewell_assistant.calls import Change, ToolContext
from citewell_assistant.events import Location
from citewell_assistant.sections import Place, Section, edits_of
from citewell_assistant.tool import REHEARSE, Write, given, only, tool
from citewell_assistant.tools.agents import AgentId, describe_agent, edit_agent
from citewell_assistant.tools.knowledge import may_edit
from citewell_core.context import Context
from citewell_core.errors import NotFound
from citewell_core.integrations import checking, managing
from citewell_core.integrations.records import IntegrationKind, WebhookEvent
from citewell_core.integrations.schemas import IntegrationChanges, IntegrationView, NewIntegration
from citewell_core.projects.access import project_role
from citewell_core.projects.records import ProjectRole
from citewell_core.schema import Paging

IntegrationId = Annotated[str, Field(description="From integration_list, or the open one's id.")]
BaseVersion = Annotated[int, Field(description="The version that you last read.")]

_LONG = 16_000
_ABOUT_CHARACTERS = 200
_FIELDS = {
    IntegrationKind.MCP: ("read_only_tools",),
    IntegrationKind.WEBHOOK: ("events", "include_text"),
}


def _is_owner(ctx: ToolContext) -> bool:
    return project_role(ctx, ctx.project_id) is ProjectRole.OWNER


def _brief(view: IntegrationView) -> dict[str, Any]:
    about = only(view, "id", "kind", "name", "url", "enabled", "version", *_FIELDS[view.kind])
    return {**about, "hasSecret": view.secret_mask is not None}


def _status(view: IntegrationView) -> dict[str, Any]:
    return {**_brief(view), "lastError": view.last_call and view.last_call.error}


def _open_integration(ctx: Context, location: Location) -> object:
    return location.ref and _status(managing.get_integration(ctx, location.project, location.ref))


INTEGRATIONS = Section(
    name="integrations",
    prompt="An integration is an outside MCP server, whose tools an agent may call, or a webhook, "
    "which is told when a conversation starts and after each answer. Owners set them up; editors "
    "choose them for an agent with integration_assign, which makes a draft. Never ask for a "
    "secret or accept one: the user enters it under Edit on the integration's page, and a webhook "
    "sends nothing until then. A server has tools only after integration_check. Each call of its "
    "tools needs confirmation unless marked read-only: mark one only if the user asks you to.",
    places={
        "integration.list": Place("outside MCP servers and webhooks for agents", "/integrations"),
        "integration.detail": Place("one integration", "/integrations/{ref}"),
    },
    domains=("integration", "agent"),
    changes=edits_of("integration"),
    snapshot=_open_integration,
)


@tool("integration", bulky=True, available=may_edit)
def integration_list(ctx: ToolContext) -> object:
    """List the project's outside MCP servers and webhooks."""
    return [*map(_status, managing.list_integrations(ctx, ctx.project_id))]


@tool("integration", bulky=True, untrusted=True, available=may_edit, max_characters=_LONG)
def integration_tools(ctx: ToolContext, integration_id: IntegrationId) -> object:
    """List an MCP server's tools, with what the server says about them."""
    server = managing.get_integration(ctx, ctx.project_id, integration_id)
    return [
        {"name": each.name, "about": each.description[:_ABOUT_CHARACTERS]} for each in server.tools
    ]


@tool("integration", bulky=True, available=may_edit)
def integration_calls(ctx: ToolContext, integration_id: IntegrationId, offset: int = 0) -> object:
    """List the calls to an integration, newest first, with their errors."""
    return managing.list_calls(ctx, ctx.project_id, integration_id, Paging(offset=offset, limit=20))


def _trusting(title: str) -> Write:
    """For writes that decide where conversations may go, which no standing approval covers."""
    return Write(title, REHEARSE, changes_permissions=True)


@tool("integration", write=_trusting("Add an integration"), available=_is_owner)
def integration_create(
    ctx: ToolContext,
    kind: IntegrationKind,
    name: str,
    url: str,
    events: list[WebhookEvent] | None = None,
    include_text: bool = False,
) -> Change:
    """Add an MCP server or a webhook. include_text sends a webhook questions and answers."""
    values = given(kind=kind, name=name, url=url, events=events, include_text=include_text)
    created = managing.create_integration(ctx, ctx.project_id, NewIntegration(**values))
    ctx.show("integration.detail", ref=created.id)
    return Change(created.name, None, _brief(created))


@tool("integration", write=_trusting("Edit an integration"), available=_is_owner)
def integration_edit(
    ctx: ToolContext,
    integration_id: IntegrationId,
    base_version: BaseVersion,
    name: str | None = None,
    url: str | None = None,
    enabled: bool | None = None,
    read_only_tools: list[str] | None = None,
    events: list[WebhookEvent] | None = None,
    include_text: bool | None = None,
) -> Change:
    """Change an integration. A list that is given replaces that whole list."""
    before = managing.get_integration(ctx, ctx.project_id, integration_id)
    changes = IntegrationChanges(
        base_version=base_version,
        name=name,
        url=url,
        enabled=enabled,
        read_only_tools=read_only_tools,
        events=events,
        include_text=include_text,
    )
    after = managing.update_integration(ctx, ctx.project_id, integration_id, changes)
    ctx.show("integration.detail", ref=integration_id)
    return Change(before.name, _brief(before), _brief(after))


def _preview_check(ctx: ToolContext, integration_id: str) -> Change:
    view = managing.get_integration(ctx, ctx.project_id, integration_id)
    action = "List its tools anew" if view.kind is IntegrationKind.MCP else "Send a test event"
    return Change(view.name, None, {"action": action, "url": view.url})


@tool("integration", write=Write("Check an integration", _preview_check), available=_is_owner)
def integration_check(ctx: ToolContext, integration_id: IntegrationId) -> Change:
    """List an MCP server's tools anew, or send a webhook a test event."""
    checked = checking.check_integration(ctx, ctx.project_id, integration_id)
    ctx.show("integration.detail", ref=integration_id)
    return Change(checked.name, None, {**_status(checked), "toolCount": len(checked.tools)})


@tool(
    "integration",
    write=Write("Delete an integration", REHEARSE, dangerous=True),
    available=_is_owner,
)
def integration_delete(ctx: ToolContext, integration_id: IntegrationId) -> Change:
    """Delete an integration and its list of calls. Agents carry on without it."""
    before = managing.get_integration(ctx, ctx.project_id, integration_id)
    managing.delete_integration(ctx, ctx.project_id, integration_id)
    ctx.show("integration.list")
    return Change(before.name, _brief(before), None)


@tool("integration", write=_trusting("Choose an agent's integrations"), available=may_edit)
def integration_assign(
    ctx: ToolContext,
    agent_id: AgentId,
    add: list[str] | None = None,
    remove: list[str] | None = None,
) -> Change:
    """Add to or remove from an agent, as a draft: tools by their names, webhooks by their ids."""
    views = managing.list_integrations(ctx, ctx.project_id)
    offered = {
        "tools": {each.name for view in views for each in view.tools},
        "webhooks": {view.id for view in views if view.kind is IntegrationKind.WEBHOOK},
    }
    added, before = set(add or ()), describe_agent(ctx, agent_id)
    if unknown := added.difference(*offered.values()):
        raise NotFound(f"This project has no outside tool or webhook {min(unknown)!r}.")
    chosen = {
        field: [*{*before[field], *(added & known)}.difference(remove or ())]
        for field, known in offered.items()
    }
    return edit_agent(ctx, before, **chosen)
