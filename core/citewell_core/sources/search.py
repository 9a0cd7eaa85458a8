"""Searches the sources that the caller may read."""

import heapq
from collections.abc import Collection
from typing import Annotated, Literal

from pydantic import Field, StringConstraints
from sqlalchemy import bindparam, select

from citewell_core.context import Context
from citewell_core.ingestion.indexing import serving
from citewell_core.ingestion.records import Build, Revision
from citewell_core.projects.access import require_project
from citewell_core.projects.records import ProjectRole
from citewell_core.schema import LongText, Schema, ShortText
from citewell_core.sources.passages import SearchHit, UnreadSource, describe_chunk
from citewell_core.sources.records import Source, SourceState
from citewell_core.sources.reranking import reranker
from citewell_core.sources.schemas import TopK
from citewell_core.sources.scopes import SourceFilter, scope_of
from citewell_knowledge.follow_ups import Said
from citewell_knowledge.index.types import Hit
from citewell_knowledge.reranking import Reranking
from citewell_knowledge.search import search

DEFAULT_TOP_K = 5
MAX_HISTORY = 1000

# Built once, which costs more than running it.
_CITED = (
    select(Build.id, Source, Revision)
    .join_from(Build, Source)
    .join(Revision, Revision.id == Build.revision_id)  # It may have a newer build by now.
    .where(Build.id.in_(bindparam("builds")), Source.state == SourceState.READY)
)
_NAMES = (
    select(Build.id, Source.name).join_from(Build, Source).where(Build.id.in_(bindparam("builds")))
)


class EarlierMessage(Schema):
    role: Literal["user", "assistant"]
    text: LongText


class SearchRequest(SourceFilter):
    query: Annotated[ShortText, StringConstraints(min_length=1)]
    top_k: TopK | None = None
    history: list[EarlierMessage] = Field(
        default=[], max_length=MAX_HISTORY, description="The conversation so far, oldest first."
    )
    rerank: bool = True


class SearchResponse(Schema):
    hits: list[SearchHit]
    confidence: float = Field(description="That the hits hold an answer, from 0 to 1.")
    unread: list[UnreadSource] = Field(default=[], exclude_if=lambda unread: not unread)


def search_sources(
    ctx: Context,
    project_id: str,
    request: SearchRequest,
    only_global_and: Collection[str] | None = None,
) -> SearchResponse:
    """`only_global_and` narrows the search as for an agent: global sources, plus those refs."""
    require_project(ctx, project_id, ProjectRole.VIEWER)
    top_k = request.top_k or _default_top_k(ctx, project_id, request)
    model = ctx.installation.shared(reranker) if request.rerank else None
    reranking = Reranking(model, lambda builds: _names(ctx, builds)) if model else None
    query, history = request.query, [Said(each.role, each.text) for each in request.history]
    while True:
        current = serving(ctx.installation, ctx.db)
        scope, live_refs = scope_of(ctx, project_id, request, only_global_and)
        live = None
        if live_refs:  # Only then is all that fetches and parses pages loaded.
            from citewell_core.sources.live_hits import LiveSearch

            live = LiveSearch(ctx, live_refs, current.embedder)
        hits = search(current.index, current.embedder, query, scope, top_k, reranking, history)
        cited = _cite(ctx, hits)
        # A reindex switches the index and every build together, so a search across it repeats.
        if serving(ctx.installation, ctx.db).index is current.index:
            break
    live_hits, unread = live.finish(query, top_k, model, history) if live else ([], [])
    best = list(heapq.merge(cited, live_hits, key=lambda hit: -hit.score))[:top_k]
    confidence = max((hit.confidence for hit in best), default=0)
    return SearchResponse(hits=best, confidence=confidence, unread=unread)


def _default_top_k(ctx: Context, project_id: str, request: SearchRequest) -> int:
    refs = set(request.refs or ())
    if len(refs) != 1:
        return DEFAULT_TOP_K
    own = select(Source.top_k).where(Source.ref.in_(refs), Source.project_id == project_id)
    return ctx.db.scalar(own) or DEFAULT_TOP_K


def _cite(ctx: Context, hits: list[Hit]) -> list[SearchHit]:
    """Leaves out a source that was deleted while the search ran."""
    rows = ctx.db.execute(_CITED, {"builds": [hit.build_id for hit in hits]})
    builds = {build_id: (source, revision) for build_id, source, revision in rows}
    return [
        SearchHit(
            text=hit.chunk.text,
            score=hit.score,
            confidence=hit.confidence,
            metadata=describe_chunk(*builds[hit.build_id], hit.position, hit.chunk),
        )
        for hit in hits
        if hit.build_id in builds
    ]


def _names(ctx: Context, builds: Collection[str]) -> dict[str, str]:
    return dict(ctx.db.execute(_NAMES, {"builds": list(builds)}).all())
