"""Adding web pages and keeping them current. No preview contacts the address."""

from typing import Annotated

from pydantic import Field

from citewell_assistant.calls import Change, SlowContext, ToolContext
from citewell_assistant.tool import REHEARSE, Write, given, only, tool
from citewell_assistant.tools.knowledge import Ref, may_edit
from citewell_core.projects.access import require_project
from citewell_core.projects.records import ProjectRole
from citewell_core.web_pages import pages, sitemaps
from citewell_core.web_pages.records import ProblemKind
from citewell_core.web_pages.schemas import NewPage, PageReplacement, ScheduleChoice

Schedule = Annotated[str, Field(description="hourly, daily, weekly, never, or cron in UTC.")]
Live = Annotated[bool, Field(description="Store nothing, and fetch it for every search.")]

_QUEUED = "Queued. knowledge_ingestions tells how it ends; an unchanged page adds nothing there."
_ACCEPTING = {
    ProblemKind.SHRUNK: "The shorter page replaces the stored content.",
    ProblemKind.GONE: "The source moves to the trash.",
    ProblemKind.FAILING: "The stored content stays, and is no longer fetched again.",
}


def _new_page(ctx: ToolContext, **arguments: object) -> Change:
    require_project(ctx, ctx.project_id, ProjectRole.EDITOR)
    page = NewPage(**given(**arguments))
    shown = only(page, "url", "name", "live" if page.live else "schedule")
    return Change(page.url, None, {"project": ctx.project_id, **shown})


@tool("knowledge", write=Write("Add a web page", _new_page), available=may_edit)
def knowledge_add_url(
    ctx: ToolContext,
    url: str,
    name: str | None = None,
    live: Live = False,
    schedule: Schedule | None = None,
) -> dict[str, str]:
    """Add one web page as a source. It is fetched again daily by default."""
    page = NewPage(**given(url=url, name=name, live=live, schedule=schedule))
    queued = pages.add_page(ctx, ctx.project_id, page)
    ctx.show("knowledge.list")
    return {"ref": queued.ref, "state": "Added." if live else _QUEUED}


def _new_sitemap(ctx: ToolContext, **arguments: object) -> Change:
    require_project(ctx, ctx.project_id, ProjectRole.EDITOR)
    request = sitemaps.SitemapImport(**given(**arguments))
    shown = only(request, "url", "containing", "schedule")
    return Change(request.url, None, {"project": ctx.project_id, **shown})


@tool("knowledge", write=Write("Add a sitemap's pages", _new_sitemap), available=may_edit)
async def knowledge_add_sitemap(
    slow: SlowContext, url: str, containing: str | None = None, schedule: Schedule | None = None
) -> sitemaps.SitemapResult:
    """Add every page in a sitemap as a source, or those whose address contains a text."""
    request = sitemaps.SitemapImport(**given(url=url, containing=containing, schedule=schedule))

    def add(ctx: ToolContext) -> sitemaps.SitemapResult:
        ctx.show("knowledge.list")
        return sitemaps.import_sitemap(ctx, ctx.project_id, request)

    return await slow.run(add)


@tool("knowledge", untrusted=True)
def knowledge_page_status(ctx: ToolContext, ref: Ref) -> object:
    """Show a web page's schedule, when it was last fetched, and its problem if it has one."""
    return pages.get_page(ctx, ctx.project_id, ref)


def _refetch(ctx: ToolContext, ref: str, url: str | None = None) -> Change:
    source, _ = pages.require_page(ctx, ctx.project_id, ref, ProjectRole.EDITOR)
    after = {"url": PageReplacement(url=url).url or source.url, "content": "as it is now"}
    return Change(source.name, {"url": source.url, "content": f"revision {source.revision}"}, after)


@tool("knowledge", write=Write("Fetch a web page again", _refetch), available=may_edit)
async def knowledge_refetch(slow: SlowContext, ref: Ref, url: str | None = None) -> dict[str, str]:
    """Fetch a web page again now, from a new address if one is given."""

    def replace(ctx: ToolContext) -> dict[str, str]:
        queued = pages.replace_page(ctx, ctx.project_id, ref, PageReplacement(url=url))
        ctx.show("knowledge.detail", ref=ref)
        return {"state": _QUEUED if queued.revision else "It is live, so always current."}

    return await slow.run(replace)


@tool(
    "knowledge",
    write=Write("Change a web page's schedule", REHEARSE),
    available=may_edit,
    untrusted=True,
)
def knowledge_schedule(ctx: ToolContext, ref: Ref, schedule: Schedule) -> Change:
    """Set how often a web page is fetched again."""
    source, page = pages.require_page(ctx, ctx.project_id, ref, ProjectRole.EDITOR)
    before = {"schedule": page.schedule}
    after = pages.set_schedule(ctx, ctx.project_id, ref, ScheduleChoice(schedule=schedule))
    ctx.show("knowledge.detail", ref=ref)
    return Change(source.name, before, only(after, "schedule"))


def _acceptance(ctx: ToolContext, ref: str) -> Change:
    source, page = pages.require_page(ctx, ctx.project_id, ref, ProjectRole.EDITOR)
    effect = _ACCEPTING[pages.acceptable_problem(source, page)]
    return Change(source.name, {"problem": page.problem}, {"effect": effect})


@tool(
    "knowledge",
    write=Write("Accept a web page's change", _acceptance, dangerous=True),
    available=may_edit,
    untrusted=True,
)
def knowledge_accept_change(ctx: ToolContext, ref: Ref) -> Change:
    """Accept that a web page with a problem has shrunk, is gone or can no longer be fetched."""
    change = _acceptance(ctx, ref)
    pages.accept_change(ctx, ctx.project_id, ref)
    ctx.show("knowledge.list")
    return change
