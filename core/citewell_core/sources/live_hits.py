"""The part of a search that live pages answer."""

from collections.abc import Collection, Sequence

from sqlalchemy import select

from citewell_core.context import Context
from citewell_core.fetching.errors import FetchFailed
from citewell_core.sources.passages import SearchHit, UnreadSource, describe_chunk
from citewell_core.sources.records import Source
from citewell_core.web_pages.live import LivePage, Visit
from citewell_knowledge.embedders.base import Embedder
from citewell_knowledge.follow_ups import Said
from citewell_knowledge.index.types import IndexedBuild
from citewell_knowledge.passages import rank_passages
from citewell_knowledge.reranker import Reranker


class LiveSearch:
    """The pages are fetched from the moment that this is made, beside the search of the index."""

    def __init__(self, ctx: Context, refs: Collection[str], embedder: Embedder) -> None:
        sources = ctx.db.scalars(select(Source).where(Source.ref.in_(refs)))
        self._visits = {s.ref: Visit(ctx.installation, s, embedder) for s in sources}
        self._embedder = embedder

    def finish(
        self, query: str, top_k: int, reranker: Reranker | None, history: Sequence[Said]
    ) -> tuple[list[SearchHit], list[UnreadSource]]:
        builds, unread = {}, []
        for ref, visit in self._visits.items():
            try:
                builds[ref] = _as_build(visit.source, visit.page())
            except FetchFailed as failure:
                unread.append(UnreadSource(ref=ref, name=visit.source.name, reason=str(failure)))
        sources = {ref: self._visits[ref].source for ref in builds}
        floors = {ref: source.similarity for ref, source in sources.items()}
        ranked = rank_passages(
            self._embedder, query, [*builds.values()], top_k, reranker, floors, history
        )
        hits = [
            SearchHit(
                text=hit.chunk.text,
                score=hit.score,
                confidence=hit.confidence,
                metadata=describe_chunk(sources[hit.build_id], None, hit.position, hit.chunk),
            )
            for hit in ranked
        ]
        return hits, unread


def _as_build(source: Source, page: LivePage) -> IndexedBuild:
    return IndexedBuild(
        id=source.ref,
        project_ref=source.project_id,
        source_ref=source.ref,
        name=source.name,
        title=page.title,
        description=source.description,
        language=source.language or page.language,
        origin={},
        chunks=page.chunks,
        vectors=page.vectors,
    )
