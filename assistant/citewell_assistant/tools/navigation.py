"""The general section, and moving between places."""

from citewell_assistant.calls import ToolContext
from citewell_assistant.events import HOME, Key
from citewell_assistant.registry import registry
from citewell_assistant.sections import Place, Section
from citewell_assistant.tool import tool
from citewell_core.errors import Invalid
from citewell_core.projects.access import require_project
from citewell_core.projects.records import ProjectRole

GENERAL = Section(
    name="general",
    prompt="",
    places={
        HOME: Place("the chat page", "/ai/chat"),
        "token.list": Place("the user's API tokens", "/account/tokens"),
    },
    domains=("knowledge", "dept", "user", "role", "menu", "log", "system"),
    changes=("token.created", "token.deleted"),
)


def _in_chat(ctx: ToolContext) -> bool:
    return ctx.requester.channel == "chat"


@tool("navigation", everywhere=True, available=_in_chat)
def more_tools(ctx: ToolContext) -> str:
    """Get the tools that list or change things in Citewell: sources, users, agents and more."""
    return "You now have them."


@tool("navigation", everywhere=True, available=_in_chat)
def navigate(
    ctx: ToolContext,
    place: str,
    project_id: Key | None = None,
    ref: Key | None = None,
    page: int | None = None,
) -> str:
    """Open a place for the user, and get its tools. Give project_id to switch project."""
    places = registry().places
    if place not in places:
        raise Invalid(f"There is no place named {place!r}. Choose from {[*places]}.")
    wanted = places[place]
    if wanted.permission:
        ctx.actor.require(wanted.permission)
    if project_id:
        require_project(ctx, project_id, ProjectRole.VIEWER)
    if "{ref}" in wanted.path and not ref:
        raise Invalid(f"{place} needs a ref.")
    location = ctx.show(place, project_id=project_id or ctx.project_id, ref=ref, page=page)
    if snapshot := registry().section_at(location).snapshot:
        snapshot(ctx, location)  # Refuses an object that the user cannot see.
    return f"{place} is open."
