"""Cancelling and retrying ingestions, restoring what was replaced or removed, and listing syncs.

The writes are untrusted because their results repeat a name, which can be a web page's own title.
"""

from typing import Annotated, Any

from pydantic import Field

from citewell_assistant.calls import Change, ToolContext
from citewell_assistant.tool import REHEARSE, Write, only, tool
from citewell_assistant.tools.knowledge import Ref, may_edit
from citewell_core.errors import NotFound
from citewell_core.ingestion import history
from citewell_core.ingestion.history import IngestionQuery, IngestionView
from citewell_core.schema import MAX_PAGE_SIZE, Paging
from citewell_core.sources import listing, trash
from citewell_core.sources.editing import Selection
from citewell_core.sync.syncs import list_syncs

RevisionNumber = Annotated[int, Field(description="A revision, from knowledge_ingestions.")]

_LISTED_AT_ONCE = 30
_SKIPS_SHOWN = 10


def _newest(ctx: ToolContext, ref: str, able: str, revision: int | None = None) -> IngestionView:
    """The source's newest ingestion that one can "cancel", "retry" or "restore"."""
    query = IngestionQuery(ref=ref, limit=MAX_PAGE_SIZE)
    for ingestion in history.list_ingestions(ctx, ctx.project_id, query).items:
        if getattr(ingestion, f"can_{able}") and revision in (None, ingestion.revision):
            return ingestion
    raise NotFound(f"Source {ref!r} has no such ingestion to {able}. See knowledge_ingestions.")


@tool("knowledge", write=Write("Cancel an ingestion", REHEARSE), available=may_edit, untrusted=True)
def knowledge_cancel(ctx: ToolContext, ref: Ref) -> Change:
    """Cancel a source's waiting or running ingestion. Its earlier content, if any, stays."""
    ingestion = _newest(ctx, ref, "cancel")
    history.cancel_ingestion(ctx, ctx.project_id, ingestion.id)
    ctx.show("knowledge.history")
    which = only(ingestion, "revision")
    return Change(ingestion.name, which | {"state": "under way"}, which | {"state": "cancelled"})


def _retry(ctx: ToolContext, ref: str) -> Change:
    ingestion = _newest(ctx, ref, "retry")
    which = only(ingestion, "revision")
    return Change(ingestion.name, which | {"state": "failed"}, which | {"state": "queued"})


@tool("knowledge", write=Write("Retry an ingestion", _retry), available=may_edit, untrusted=True)
def knowledge_retry(ctx: ToolContext, ref: Ref) -> Change:
    """Run a source's failed or cancelled ingestion again."""
    change = _retry(ctx, ref)
    history.retry_ingestion(ctx, ctx.project_id, _newest(ctx, ref, "retry").id)
    ctx.show("knowledge.history")
    return change


def _reversion(ctx: ToolContext, ref: str, revision: int) -> Change:
    source = listing.get_source(ctx, ctx.project_id, ref)
    earlier = _newest(ctx, ref, "restore", revision)
    before, after = (f"revision {each.revision}" for each in (source, earlier))
    return Change(source.name, {"content": before}, {"content": after})


@tool(
    "knowledge",
    write=Write("Restore an earlier revision", _reversion, dangerous=True),
    available=may_edit,
    untrusted=True,
)
def knowledge_revert(ctx: ToolContext, ref: Ref, revision: RevisionNumber) -> Change:
    """Publish an earlier revision of a source again, as its next revision."""
    change = _reversion(ctx, ref, revision)
    history.restore_ingestion(ctx, ctx.project_id, _newest(ctx, ref, "restore", revision).id)
    ctx.show("knowledge.detail", ref=ref)
    return change


@tool("knowledge", bulky=True, untrusted=True)
def knowledge_trash(ctx: ToolContext, offset: int = 0) -> object:
    """List the deleted sources that can still be restored."""
    return trash.list_trash(ctx, ctx.project_id, Paging(offset=offset, limit=_LISTED_AT_ONCE))


@tool("knowledge", write=Write("Restore a source", REHEARSE), available=may_edit, untrusted=True)
def knowledge_restore(ctx: ToolContext, ref: Ref) -> Change:
    """Bring a source back from the trash."""
    trash.restore_sources(ctx, ctx.project_id, Selection(refs=[ref]))
    source = listing.get_source(ctx, ctx.project_id, ref)
    ctx.show("knowledge.detail", ref=ref)
    return Change(source.name, {"state": "trashed"}, only(source, "state"))


@tool("knowledge", bulky=True, available=lambda ctx: ctx.actor.is_superuser)
def knowledge_syncs(ctx: ToolContext) -> list[dict[str, Any]]:
    """List the server's folders that are kept in step with the project, with any problems."""
    shown = ("folder", "checked_at", "problem", "file_count", "skipped_count", "held_count")
    return [
        only(sync, *shown, "outdated_count", "unconfirmed_count")
        | {"skipped": sync.skipped[:_SKIPS_SHOWN], "outdated": sync.outdated[:_SKIPS_SHOWN]}
        for sync in list_syncs(ctx, ctx.project_id)
    ]
