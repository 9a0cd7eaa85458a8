"""Explaining how agents are used."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from citewell_assistant.calls import ToolContext
from citewell_assistant.sections import Place, Section
from citewell_assistant.tool import only, tool
from citewell_assistant.tools.knowledge import may_edit
from citewell_core.analytics import citations
from citewell_core.analytics.overview import get_overview
from citewell_core.analytics.schemas import PagedSelection, Selection

AgentId = Annotated[str | None, Field(description="From agent_list. Leave out for all agents.")]
Until = Annotated[date | None, Field(description="The last day. Leave out for today.")]

_LONG = 12_000
_AT_ONCE = 25

ANALYTICS = Section(
    name="analytics",
    prompt="Analytics cover real conversations with the project's agents: not trials of drafts, "
    "test runs or chats with you, nor conversations that drew on a source that the user may not "
    "read. Give only figures that a tool returned, and name their period; your days are UTC, "
    "while the page uses the browser's time zone. Questions whose answer cited nothing point to "
    "missing knowledge; a source that is often retrieved but never cited may be off topic. The "
    "page's Export button gives CSV and xlsx.",
    places={"analytics": Place("how agents are used and how well they answer", "/analytics")},
    domains=("analytics", "agent"),
)


@tool("analytics", bulky=True, available=may_edit, max_characters=_LONG)
def analytics_overview(
    ctx: ToolContext, agent_id: AgentId = None, days: int = 30, until: Until = None
) -> object:
    """Conversations, users, latency, tokens, thumbs and evaluation results: in all, and by day."""
    figures = get_overview(
        ctx, ctx.project_id, Selection(agent_id=agent_id, days=days, until=until)
    )
    busy = [period for period in reversed(figures.periods) if period.questions]
    return {
        **figures.model_dump(mode="json", exclude={"periods"}),
        "items": [period.model_dump(mode="json", exclude_defaults=True) for period in busy],
    }


@tool("analytics", bulky=True, available=may_edit)
def analytics_sources(
    ctx: ToolContext,
    which: Literal["most_cited", "never_cited"],
    agent_id: AgentId = None,
    days: int = 30,
    until: Until = None,
    offset: int = 0,
) -> object:
    """List the sources that answers cited most, or never."""
    asked = PagedSelection(agent_id=agent_id, days=days, until=until, offset=offset, limit=_AT_ONCE)
    listing = citations.list_most_cited if which == "most_cited" else citations.list_never_cited
    return listing(ctx, ctx.project_id, asked)


@tool("analytics", bulky=True, untrusted=True, available=may_edit, max_characters=_LONG)
def analytics_uncited_questions(
    ctx: ToolContext, agent_id: AgentId = None, days: int = 30, until: Until = None, offset: int = 0
) -> object:
    """List the questions whose answer cited nothing, newest first."""
    asked = PagedSelection(agent_id=agent_id, days=days, until=until, offset=offset, limit=_AT_ONCE)
    page = citations.list_uncited(ctx, ctx.project_id, asked)
    items = [only(each, "question", "agent", "asked_at") for each in page.items]
    return {"total": page.total, "items": items}
