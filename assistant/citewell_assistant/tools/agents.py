"""Building, reviewing and publishing agents."""

from typing import Annotated, Any, Literal

from pydantic import Field
from pydantic.alias_generators import to_camel

from citewell_assistant.calls import Change, ToolContext
from citewell_assistant.events import Location, Payload
from citewell_assistant.sections import Place, Section, edits_of
from citewell_assistant.tool import REHEARSE, Write, given, only, tool
from citewell_assistant.tools.knowledge import Ref, may_edit
from citewell_core.agents import diffs, editing, promotion, reading, writing
from citewell_core.agents.references import reference_to, without_reference
from citewell_core.agents.schemas import (
    MAX_INSTRUCTIONS,
    AgentChanges,
    AgentContent,
    CloneRequest,
    Promotion,
)
from citewell_core.approvals.requirement import is_required
from citewell_core.context import Context
from citewell_core.sources.access import require_source

AgentId = Annotated[str, Field(description="From agent_list, or the open agent's id.")]

WHOLE_AGENT = MAX_INSTRUCTIONS + 10_000
"""Characters. A model that saw only part of the instructions would cut them when it edits."""
_STATES = ("latest", "preview", "published")


class AgentAiUpdated(Payload):
    type = "agent.ai.updated"
    agent_id: str
    revision: int
    fields: list[str]


def _open_agent(ctx: Context, location: Location) -> object:
    if location.ref is None:
        return None
    agent = reading.get_agent(ctx, location.project, location.ref)
    required = is_required(ctx.db, location.project)
    return {**only(agent, "id", "name", "model", *_STATES), "approvalRequired": required}


AGENTS = Section(
    name="agents",
    prompt="An agent answers its users from the project's global sources, plus those that its "
    "instructions name as @knowledge:REF; which agent_attach_source adds. Every edit makes a new "
    "numbered draft, and users get only the published revision. Read an agent before you edit it. "
    "To make one from a description, call agent_generate and then agent_create. To publish, call "
    "agent_promote, or agent_request_publication where approval is required.",
    places={
        "agent.list": Place("agents", "/agents"),
        "agent.detail": Place("one agent", "/agents/{ref}"),
    },
    domains=("agent", "knowledge", "workflow", "integration"),
    changes=(*edits_of("agent"), "agent.field.update"),
    events=(AgentAiUpdated,),
    snapshot=_open_agent,
)


def describe_agent(ctx: ToolContext, agent_id: str, number: int | None = None) -> dict[str, Any]:
    revision = reading.get_revision(ctx, ctx.project_id, agent_id, number)
    sources = [each.name or f"unavailable: {each.ref}" for each in revision.references]
    about = {"id": agent_id, "revision": revision.number, "sources": sources}
    return about | revision.content.model_dump()


def _created(ctx: ToolContext, agent_id: str) -> Change:
    ctx.show("agent.detail", ref=agent_id)
    after = describe_agent(ctx, agent_id)
    return Change(after["name"], None, after)


def _edited(ctx: ToolContext, before: dict[str, Any]) -> Change:
    after = describe_agent(ctx, before["id"])
    fields = [to_camel(name) for name in AgentContent.model_fields]
    changed = [name for name in fields if before[name] != after[name]]
    ctx.show("agent.detail", ref=before["id"])
    ctx.send(AgentAiUpdated(agent_id=before["id"], revision=after["revision"], fields=changed))
    return Change(before["name"], before, after)


def edit_agent(ctx: ToolContext, before: dict[str, Any], **values: Any) -> Change:
    changes = AgentChanges(**{"base_revision": before["revision"], **values})
    editing.update_agent(ctx, ctx.project_id, before["id"], changes)
    return _edited(ctx, before)


@tool("agent", bulky=True)
def agent_list(ctx: ToolContext) -> object:
    """List the project's agents, with the numbers of their revisions in use."""
    agents = reading.list_agents(ctx, ctx.project_id)
    return [only(agent, "id", "name", "purpose", "model", *_STATES) for agent in agents]


@tool("agent", bulky=True, available=may_edit, max_characters=WHOLE_AGENT)
def agent_get(ctx: ToolContext, agent_id: AgentId, revision: int | None = None) -> object:
    """Read an agent's newest revision, or the one given."""
    return describe_agent(ctx, agent_id, revision)


@tool("agent", bulky=True, available=may_edit, max_characters=WHOLE_AGENT)
def agent_generate(ctx: ToolContext, description: str) -> object:
    """Write an agent's fields from a description. It stores nothing: call agent_create next."""
    written = writing.generate_agent(ctx, ctx.project_id, writing.Brief(description=description))
    return only(written, "name", "purpose", "instructions", "guardrails")


@tool("agent", write=Write("Create an agent", REHEARSE), available=may_edit, bulky=True)
def agent_create(
    ctx: ToolContext, name: str, purpose: str = "", instructions: str = "", guardrails: str = ""
) -> Change:
    """Create an agent, as a draft."""
    content = AgentContent(
        name=name, purpose=purpose, instructions=instructions, guardrails=guardrails
    )
    return _created(ctx, editing.create_agent(ctx, ctx.project_id, content).id)


@tool("agent", write=Write("Edit an agent", REHEARSE), available=may_edit, bulky=True)
def agent_edit(
    ctx: ToolContext,
    agent_id: AgentId,
    base_revision: Annotated[int, Field(description="The revision that you last read.")],
    name: str | None = None,
    purpose: str | None = None,
    instructions: str | None = None,
    guardrails: str | None = None,
    provider_id: Annotated[str | None, Field(description="From agent_providers.")] = None,
    clear: list[Literal["purpose", "instructions", "guardrails", "provider_id"]] | None = None,
) -> Change:
    """Make a new draft. Each field given replaces that whole field, and clear empties fields."""
    emptied = {field: None if field == "provider_id" else "" for field in clear or ()}
    values = given(
        name=name,
        purpose=purpose,
        instructions=instructions,
        guardrails=guardrails,
        provider_id=provider_id,
    )
    return edit_agent(
        ctx, describe_agent(ctx, agent_id), base_revision=base_revision, **emptied | values
    )


@tool("agent", write=Write("Attach a source to an agent", REHEARSE), available=may_edit, bulky=True)
def agent_attach_source(ctx: ToolContext, agent_id: AgentId, ref: Ref) -> Change:
    """Let an agent search a source, by naming it in the instructions."""
    before, reference = describe_agent(ctx, agent_id), reference_to(ref)
    require_source(ctx, ctx.project_id, ref)
    instructions = before["instructions"]
    if reference not in instructions:
        instructions = f"{instructions}\n\n{reference}".lstrip()
    return edit_agent(ctx, before, instructions=instructions)


@tool(
    "agent", write=Write("Detach a source from an agent", REHEARSE), available=may_edit, bulky=True
)
def agent_detach_source(ctx: ToolContext, agent_id: AgentId, ref: Ref) -> Change:
    """Take a source out of an agent's instructions. A global source is still searched."""
    before = describe_agent(ctx, agent_id)
    return edit_agent(ctx, before, instructions=without_reference(before["instructions"], ref))


@tool("agent", bulky=True, available=may_edit)
def agent_review(ctx: ToolContext, agent_id: AgentId) -> object:
    """Review the quality of an agent's newest revision."""
    return writing.review_agent(ctx, ctx.project_id, agent_id)


@tool("agent", bulky=True, available=may_edit, max_characters=WHOLE_AGENT)
def agent_diff(
    ctx: ToolContext, agent_id: AgentId, before: int, after: int | None = None
) -> object:
    """Show what changed from one revision to another, or to the newest."""
    return diffs.as_text(diffs.diff_revisions(ctx, ctx.project_id, agent_id, before, after))


@tool("agent", available=may_edit)
def agent_providers(ctx: ToolContext) -> object:
    """List the model providers that an agent can use instead of the default one."""
    return reading.list_provider_choices(ctx, ctx.project_id)


@tool("agent", write=Write("Promote a revision", REHEARSE, dangerous=True), available=may_edit)
def agent_promote(
    ctx: ToolContext,
    agent_id: AgentId,
    to: Literal["preview", "published", "archived"],
    revision: int | None = None,
) -> Change:
    """Promote the newest revision, or the one given. Archiving the published one unpublishes it."""
    number = revision or describe_agent(ctx, agent_id)["revision"]
    before = reading.get_agent(ctx, ctx.project_id, agent_id)
    after = promotion.promote_revision(ctx, ctx.project_id, agent_id, number, Promotion(to=to))
    ctx.show("agent.detail", ref=agent_id)
    subject = f"{before.name}, revision {number}, to {to}"
    return Change(subject, only(before, *_STATES), only(after, *_STATES))


@tool(
    "agent",
    write=Write("Revert an agent", REHEARSE, dangerous=True),
    available=may_edit,
    bulky=True,
)
def agent_revert(ctx: ToolContext, agent_id: AgentId, revision: int) -> Change:
    """Make a new draft that is a copy of an earlier revision."""
    before = describe_agent(ctx, agent_id)
    editing.revert_agent(ctx, ctx.project_id, agent_id, revision)
    return _edited(ctx, before)


@tool(
    "agent", write=Write("Clone an agent", REHEARSE, dangerous=True), available=may_edit, bulky=True
)
def agent_clone(
    ctx: ToolContext, agent_id: AgentId, name: str | None = None, revision: int | None = None
) -> Change:
    """Copy an agent into a new one, as a draft."""
    request = CloneRequest(name=name, revision=revision)
    return _created(ctx, editing.clone_agent(ctx, ctx.project_id, agent_id, request).id)


@tool("agent", write=Write("Delete an agent", REHEARSE, dangerous=True), available=may_edit)
def agent_delete(ctx: ToolContext, agent_id: AgentId) -> Change:
    """Delete an agent, with its revisions, approval trail, test runs and conversations."""
    agent = reading.get_agent(ctx, ctx.project_id, agent_id)
    editing.delete_agent(ctx, ctx.project_id, agent_id)
    ctx.show("agent.list")
    lost = only(agent, "name", "purpose", *_STATES) | {"alsoDeleted": editing.DELETED_WITH_IT}
    return Change(agent.name, lost, None)
