"""Hybrid search: one ranking over whichever index holds the chunks."""

from collections.abc import Sequence
from typing import Protocol

from citewell_knowledge.analysis import is_stop_word, terms, well_formed, words
from citewell_knowledge.embedders.base import Embedder
from citewell_knowledge.index.base import ChunkIndex, Keywords
from citewell_knowledge.index.types import Hit, Scope

CANDIDATES = 100


class Reranker(Protocol):
    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """How well each text answers the query, from 0 to 1."""


def search(
    index: ChunkIndex,
    embedder: Embedder,
    query: str,
    scope: Scope,
    top_k: int,
    reranker: Reranker | None = None,
) -> list[Hit]:
    """The scope's best chunks for any text, best first, scored from 0 to 1."""
    query = well_formed(query).strip()
    if not query or not scope.floors:
        return []
    wanted = [word for word in words(query)[:200] if not is_stop_word(word, "en")]
    stems = sorted({term for code in scope.languages or {""} for term in terms(wanted, code)})
    matches = index.matching(Keywords(stems), scope, CANDIDATES)
    cosines = index.nearest(embedder.embed_query(query), scope, CANDIDATES, list(matches))
    best = max(matches.values(), default=1)
    scores = {
        key: 0.5 * min(1, max(0, cosine)) + 0.5 * matches.get(key, 0) / best
        for key, cosine in cosines.items()
    }
    keys = sorted(scores, key=scores.__getitem__, reverse=True)[:top_k]
    chunks = index.chunks(keys)
    return [Hit(*key, chunks[key], scores[key]) for key in keys if key in chunks]
