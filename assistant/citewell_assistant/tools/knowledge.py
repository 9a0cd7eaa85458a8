"""Searching, reading and managing a project's sources."""

import io
from itertools import accumulate
from typing import Annotated, Any

from pydantic import Field

from citewell_assistant.calls import Change, Passages, ToolContext
from citewell_assistant.events import Location
from citewell_assistant.sections import Place, Section, edits_of
from citewell_assistant.tool import REHEARSE, Write, given, only, tool
from citewell_core.context import Context
from citewell_core.conversations.attachments import find_attachment
from citewell_core.conversations.schemas import Citation
from citewell_core.errors import NotFound
from citewell_core.ingestion.history import IngestionQuery, list_ingestions
from citewell_core.projects.access import project_role, require_project
from citewell_core.projects.records import ProjectRole
from citewell_core.sources import editing, listing, uploads
from citewell_core.sources.access import LISTED, require_source
from citewell_core.sources.reading import ChunkQuery, read_knowledge
from citewell_core.sources.records import SourceState, SourceType
from citewell_core.sources.schemas import NewSource, SourceChanges, SourceQuery, SourceView
from citewell_core.sources.search import SearchRequest, SearchResponse, search_sources
from citewell_knowledge.reranking import LOW_CONFIDENCE

Ref = Annotated[str, Field(description="A source's ref, from a passage or knowledge_list.")]
UploadDate = Annotated[str | None, Field(description="YYYY-MM-DD of upload, not of content.")]

# The description is left out: a model wrote it from the document's text.
_LISTED = ("ref", "name", "type", "state", "folder", "tags", "page_count")
_SETTINGS = ("revision", "language", "top_k", "similarity", "is_global", "restricted")
_NEIGHBOURS = 2
_READ_AT_ONCE = 100
_READ_CHARACTERS = 16_000
_LISTED_AT_ONCE = 30


def _open_source(ctx: Context, location: Location) -> object:
    if location.ref is None:
        return None
    source = listing.get_source(ctx, location.project, location.ref)
    shown = only(source, *_LISTED, *_SETTINGS)
    if source.type is SourceType.URL:
        del shown["name"]
    return {**shown, "openPage": location.page}


def _listed(ctx: ToolContext, source: SourceView, *fields: str) -> dict[str, Any]:
    """A web page goes by its title, which a stranger wrote."""
    ctx.effects.untrusted |= source.type is SourceType.URL
    return only(source, *_LISTED, *fields)


KNOWLEDGE = Section(
    name="knowledge",
    prompt="Sources are files and web pages. A new source can be searched once its ingestion has "
    "finished. When one failed, look up the reason and say what the user can do about it.",
    places={
        "knowledge.list": Place("sources", "/knowledge"),
        "knowledge.detail": Place("one source", "/knowledge/{ref}"),
        "knowledge.search": Place("search", "/search"),
        "knowledge.history": Place("ingestions", "/history"),
    },
    domains=("knowledge",),
    changes=edits_of("knowledge"),
    snapshot=_open_source,
)


def may_edit(ctx: ToolContext) -> bool:
    return project_role(ctx, ctx.project_id) in (ProjectRole.EDITOR, ProjectRole.OWNER)


@tool("knowledge", everywhere=True)
def knowledge_search(
    ctx: ToolContext,
    query: str,
    refs: list[str] | None = None,
    top_k: int | None = None,
    tags: list[str] | None = None,
    types: Annotated[list[str] | None, Field(description="Such as pdf or url.")] = None,
    updated_from: UploadDate = None,
    updated_before: UploadDate = None,
) -> Passages:
    """Search the project's documents for passages to cite. Give refs to search only those.

    Use the other filters only if the user asks for them.
    """
    filters = given(
        tags=tags, types=types, updated_from=updated_from, updated_before=updated_before
    )
    request = SearchRequest(query=query, refs=refs or None, top_k=top_k, **filters)
    found = search_sources(ctx, ctx.project_id, request, ctx.requester.only_global_and)
    note = unread_note(ctx, found)
    if any(filters.values()) and not (found.hits or note):
        note = "Nothing passed the filters. Search without any that the user did not ask for."
    elif found.hits and found.confidence < LOW_CONFIDENCE:
        note = f"These passages may not answer. If they do not, say so and cite none. {note}"
    return Passages([Citation.of(hit) for hit in found.hits], note.strip())


def unread_note(ctx: ToolContext, found: SearchResponse) -> str:
    unread = ", ".join(source.name for source in found.unread)
    # An agent's answers are reviewed, and a page that gave no passage would not guard its name.
    which = f"these live pages could not be fetched: {unread}"
    if ctx.requester.only_global_and is not None:
        which = "some live pages could not be fetched"
    return unread and f"Tell the user that {which}."


@tool("knowledge", everywhere=True)
def knowledge_read(
    ctx: ToolContext,
    ref: Ref,
    position: int | None = None,
    page: int | None = None,
    start: int = 0,
) -> Passages:
    """Read a source around a passage's position, or one page of it, or on from position start."""
    named = ctx.requester.only_global_and
    if not (
        named is None or ref in named or listing.get_source(ctx, ctx.project_id, ref).is_global
    ):
        raise NotFound(f"There is no source {ref!r} in this project.")
    if position is not None:
        first = max(0, position - _NEIGHBOURS)
        query = ChunkQuery(offset=first, limit=position + _NEIGHBOURS + 1 - first)
    elif page and not start:
        query = ChunkQuery(page=page, limit=_READ_AT_ONCE)
    else:
        query = ChunkQuery(offset=start, limit=_READ_AT_ONCE)
    read = read_knowledge(ctx, ctx.project_id, ref, query)
    lengths = accumulate(len(chunk.text) for chunk in read.chunks)
    chunks = read.chunks[: max(1, sum(length <= _READ_CHARACTERS for length in lengths))]
    following = max(0, read.total - query.offset - len(chunks))
    return Passages([*map(Citation.of, chunks)], following=following)


@tool("knowledge", bulky=True)
def knowledge_list(
    ctx: ToolContext,
    words: str = "",
    by_topic: Annotated[
        bool, Field(description="Match generated descriptions too. Never to pick what to delete.")
    ] = False,
    offset: int = 0,
) -> dict[str, Any]:
    """List the project's sources, newest first, or those whose name or folder has these words."""
    query = SourceQuery(q=words, match_generated=by_topic, offset=offset, limit=_LISTED_AT_ONCE)
    found = listing.list_sources(ctx, ctx.project_id, query)
    items = [
        _listed(ctx, source) | ({"hasProblem": True} if source.problem else {})
        for source in found.items
    ]
    return {"total": found.total, "items": items}


@tool("knowledge", bulky=True, untrusted=True)
def knowledge_get(ctx: ToolContext, ref: Ref) -> object:
    """Show a source's description and settings."""
    return listing.get_source(ctx, ctx.project_id, ref)


@tool(
    "knowledge",
    write=Write("Delete a source", REHEARSE, dangerous=True),
    available=may_edit,
)
def knowledge_delete(
    ctx: ToolContext,
    ref: Ref,
    permanently: Annotated[bool, Field(description="Only if the user asks for that.")] = False,
) -> Change:
    """Move a source to the trash, from which it can be restored, or erase it permanently."""
    states = tuple(SourceState) if permanently else LISTED
    source = listing.view_source(ctx.db, require_source(ctx, ctx.project_id, ref, states=states))
    editing.delete_source(ctx, ctx.project_id, ref, permanently)
    ctx.show("knowledge.list")
    before = _listed(ctx, source, "revision")
    return Change(source.name, before, before | {"state": "erased" if permanently else "trashed"})


def _new_source(
    ctx: ToolContext, attachment: str, name: str | None = None, description: str | None = None
) -> Change:
    """Not a rehearsal, since storing the file cannot be rolled back."""
    require_project(ctx, ctx.project_id, ProjectRole.EDITOR)
    file = find_attachment(ctx, ctx.requester.conversation_id, attachment)
    filename = uploads.accepted_filename(file.name)
    details = NewSource(name=name or filename, description=description)
    after = {"project": ctx.project_id, "filename": filename, "bytes": len(file.content)}
    return Change(str(details.name), None, only(details, "name", "description") | after)


@tool(
    "knowledge",
    write=Write("Add a source", _new_source),
    available=lambda ctx: ctx.requester.conversation_id is not None and may_edit(ctx),
)
def knowledge_add(
    ctx: ToolContext, attachment: str, name: str | None = None, description: str | None = None
) -> dict[str, str]:
    """Add a file that the user attached to this conversation, by its file name, as a source."""
    file = find_attachment(ctx, ctx.requester.conversation_id, attachment)
    details = NewSource(name=name, description=description)
    revision = uploads.add_file(ctx, ctx.project_id, io.BytesIO(file.content), file.name, details)
    ctx.show("knowledge.list")
    return {"ref": revision.source_ref, "state": "Queued. It can be searched once it is ingested."}


@tool("knowledge", write=Write("Edit a source", REHEARSE), available=may_edit)
def knowledge_edit(
    ctx: ToolContext,
    ref: Ref,
    name: str | None = None,
    description: str | None = None,
    add_tags: list[str] | None = None,
    remove_tags: list[str] | None = None,
    tags: Annotated[list[str] | None, Field(description="Replaces all its tags.")] = None,
    language: str | None = None,
    top_k: int | None = None,
    similarity: float | None = None,
    is_global: Annotated[bool | None, Field(description="Whether all agents search it.")] = None,
) -> Change:
    """Change a source's name, description or settings. Give only what is to change."""
    changes = SourceChanges(
        name=name,
        description=description,
        tags=tags,
        language=language,
        top_k=top_k,
        similarity=similarity,
        is_global=is_global,
    )
    before = listing.get_source(ctx, ctx.project_id, ref)
    retagging = given(add_tags=add_tags, remove_tags=remove_tags)
    editing.update_sources(
        ctx, ctx.project_id, editing.BulkChanges(refs=[ref], changes=changes, **retagging)
    )
    after = listing.get_source(ctx, ctx.project_id, ref)
    ctx.show("knowledge.detail", ref=ref)
    shown = (*_SETTINGS, *(["description"] if description else []))
    return Change(before.name, _listed(ctx, before, *shown), _listed(ctx, after, *shown))


@tool("knowledge", bulky=True, untrusted=True)
def knowledge_ingestions(
    ctx: ToolContext, failed_only: bool = False, ref: Ref | None = None, offset: int = 0
) -> dict[str, Any]:
    """List recent ingestions with their stage, warnings and the reason why any failed."""
    query = IngestionQuery(
        ref=ref, state="failed" if failed_only else None, offset=offset, limit=_LISTED_AT_ONCE
    )
    found = list_ingestions(ctx, ctx.project_id, query)
    shown = ("ref", "name", "revision", "stage", "message", "warnings", "can_retry", "created_at")
    return {"total": found.total, "items": [only(each, *shown) for each in found.items]}
