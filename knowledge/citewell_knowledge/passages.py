"""Searches builds that are never stored, such as live web pages and the product's manual."""

from collections.abc import Iterable, Mapping, Sequence

import tantivy

from citewell_knowledge.embedders.base import Embedder, Vectors
from citewell_knowledge.follow_ups import Said
from citewell_knowledge.index.base import ChunkKey, Scores
from citewell_knowledge.index.keywords import SCHEMA, WRITER_HEAP_BYTES, Snapshot, documents
from citewell_knowledge.index.types import Hit, IndexedBuild, Scope
from citewell_knowledge.reranker import Reranker
from citewell_knowledge.reranking import Reranking
from citewell_knowledge.search import search


def rank_passages(
    embedder: Embedder,
    query: str,
    builds: Sequence[IndexedBuild],
    top_k: int,
    reranker: Reranker | None = None,
    floors: Mapping[str, float] | None = None,
    history: Sequence[Said] = (),
) -> list[Hit]:
    """The same ranking as `search`, with scores on the same scale. Build ids must differ."""
    least = {build.id: (floors or {}).get(build.id, 0.0) for build in builds}
    scope = Scope("", least, frozenset(build.language for build in builds))
    names = {build.id: build.name for build in builds}
    reranking = Reranking(reranker, lambda _ids: names) if reranker else None
    return search(_MemoryIndex(builds), embedder, query, scope, top_k, reranking, history)


class _MemoryIndex(Snapshot):
    def __init__(self, builds: Sequence[IndexedBuild]) -> None:
        index = tantivy.Index(SCHEMA)
        index.config_reader("manual")
        with index.writer(WRITER_HEAP_BYTES, 1) as writer:
            for build in builds:
                for document in documents(build):
                    writer.add_document(document)
        index.reload()
        super().__init__(index.searcher())
        self._builds = [build for build in builds if build.chunks]

    def nearest(
        self, vector: Vectors, scope: Scope, limit: int, also: Iterable[ChunkKey]
    ) -> Scores:
        """There are few chunks, so all that reach their floor are candidates."""
        return {
            ChunkKey(build.id, position): cosine
            for build in self._builds
            for position, cosine in enumerate((build.vectors @ vector).tolist())
            if cosine >= (scope.floors[build.id] or -1)
        }
