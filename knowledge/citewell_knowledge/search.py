"""Hybrid search: one ranking over whichever index holds the chunks."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

from citewell_knowledge.analysis import stems, well_formed, words
from citewell_knowledge.document import Chunk
from citewell_knowledge.embedders.base import Embedder, Vectors
from citewell_knowledge.embedders.batches import unit_length
from citewell_knowledge.follow_ups import Background, Said, background_of
from citewell_knowledge.index.base import ChunkKey, Keywords, Scores, SearchableIndex
from citewell_knowledge.index.types import Hit, Scope
from citewell_knowledge.query import Query, read_query
from citewell_knowledge.reranking import RERANKED, Reranking, with_confidence_by_score

QUERY_CHARACTERS = 4000
CANDIDATES = 45  # From each ranking, beyond the hits that were asked for.
COSINE_WEIGHT = 2.5  # Beside 1 for keywords; cosines differ far less between good and bad hits.
REPEATED_PAGE_SHARE = 0.7
# A few words match a query closely, but seldom answer it: the shortest chunks keep this share.
SHORTEST_SHARE = 0.8
FULL_WORDS = 80
BYTES_PER_WORD = 6  # Roughly true of Chinese too, which has no spaces to count.
RERANKER_SHARE = 0.3
# The reranker learnt from short web queries. Longer ones keep the fused order, which is better.
SHORT_QUERY_WORDS = 14
# The reranker favours shared words too, so meaning counts for more in what it is given.
RERANKED_COSINE_WEIGHT = 3.2

_KEYWORD_SEARCHES = ThreadPoolExecutor(32, "keywords")


class _Matches(NamedTuple):
    scores: Scores
    unlisted: float  # The score taken for any other chunk.
    holders: list[Scores]  # For each of the query's literals.


def search(
    index: SearchableIndex,
    embedder: Embedder,
    query: str,
    scope: Scope,
    top_k: int,
    reranking: Reranking | None = None,
    history: Sequence[Said] = (),
) -> list[Hit]:
    """The scope's best chunks for any text, best first, scored from 0 to 1."""
    text = well_formed(query.strip()[:QUERY_CHARACTERS])
    background = background_of(text, history)
    parsed = read_query(text, scope.languages, background)
    if not parsed.words or not scope.floors:
        return []
    depth = CANDIDATES + top_k
    by_keywords = _KEYWORD_SEARCHES.submit(_match, index, parsed, scope, depth)

    def matched() -> Iterator[ChunkKey]:
        yield from by_keywords.result().scores

    # The query is embedded and the vectors are scanned while the keywords are searched.
    cosines = index.nearest(_embed(embedder, text, background), scope, depth, matched())
    matches, unlisted, holders = by_keywords.result()
    best_match, share_read = max(matches.values(), default=0) or 1, _share_read(embedder, text)

    def fused(weight: float) -> Scores:
        return {
            key: _fuse(cosine, matches.get(key, unlisted) / best_match, weight * share_read)
            for key, cosine in cosines.items()
        }

    scores, lifts = fused(COSINE_WEIGHT), _lifts(parsed, holders)
    reranked = None
    if reranking and scores:
        # A follow-up is also read alone, or what answered the question before it would win again.
        queries = [text, f"{background.lead_in} {text}"] if background.lead_in else [text]
        is_short = len(words(queries[-1])) <= SHORT_QUERY_WORDS
        share, ranked = (RERANKER_SHARE, fused(RERANKED_COSINE_WEIGHT)) if is_short else (0, scores)
        candidates = _best_hits(index, ranked, lifts, max(top_k, RERANKED) if is_short else top_k)
        reranked = reranking.apply(candidates, lifts, queries, share)
    hits = reranked[:top_k] if reranked else _best_hits(index, scores, lifts, top_k)
    hits = _with_literals(index, hits, scores, holders)
    if not hits:
        return []
    # So far the best keyword match counts as perfect, however poor. Tying the scale to what the
    # first hit really holds makes scores comparable between queries and between indexes.
    held = _share_held(hits[0], parsed, scope)
    first = _fuse(cosines[_key(hits[0])], held, COSINE_WEIGHT * share_read)
    scale = max(first, 0.01) / hits[0].score
    hits = [replace(hit, score=min(1.0, hit.score * scale)) for hit in hits]
    return hits if reranked else [*map(with_confidence_by_score, hits)]


def _embed(embedder: Embedder, text: str, background: Background) -> Vectors:
    vector = embedder.embed_query(text)
    if not background.text:
        return vector
    return unit_length(vector + background.share * embedder.embed_query(background.text))


def _match(index: SearchableIndex, query: Query, scope: Scope, depth: int) -> _Matches:
    scores = index.matching(Keywords(query.weights), scope, depth)
    holders = [
        index.matching(Keywords(query.weights, literal.words), scope, depth)
        for literal in query.literals
    ]
    # A chunk that missed the cut scores somewhere between nothing and the last that made it.
    unlisted = min(scores.values()) / 2 if len(scores) == depth else 0
    for found in holders:
        scores |= found
    return _Matches(scores, unlisted, holders)


def _fuse(cosine: float, keywords: float, weight: float) -> float:
    return (weight * min(1.0, max(0.0, cosine)) + keywords) / (weight + 1)


def _share_read(embedder: Embedder, text: str) -> float:
    """An English model's opinion of a Russian question is noise, so keywords decide alone."""
    read = sum(map(str.isalnum, embedder.window.readable(text)))
    return read / max(1, sum(map(str.isalnum, text)))


def _share_held(hit: Hit, query: Query, scope: Scope) -> float:
    chunk_words = words(hit.chunk.text)

    def share(language: str) -> float:
        wanted = set(stems(query.words, language))
        return len(wanted.intersection(stems(chunk_words, language))) / len(wanted)

    return max(map(share, scope.languages or {""}))


def _lifts(query: Query, holders: Sequence[Scores]) -> Counter[ChunkKey]:
    """How many leading literals each chunk holds."""
    leading = (found for each, found in zip(query.literals, holders, strict=True) if each.leads)
    return Counter(key for found in leading for key in found)


def _best_hits(
    index: SearchableIndex, fused: Scores, lifts: Counter[ChunkKey], count: int
) -> list[Hit]:
    """A page's second chunk must be clearly better than another page's first to come before it.

    Chunks that hold a leading literal go above all that do not, repeated pages included.
    """
    lift = 1 / (REPEATED_PAGE_SHARE * SHORTEST_SHARE)
    scores = {key: score + lift * lifts[key] for key, score in fused.items()}
    waiting = sorted((key for key in scores if scores[key] > 0), key=lambda k: (-scores[k], k))
    hits: list[Hit] = []
    pages = set()
    while waiting and (len(hits) < count or hits[count - 1].score < scores[waiting[0]]):
        batch, waiting = waiting[: count + 3], waiting[count + 3 :]
        chunks = index.chunks(batch)
        for key in filter(chunks.__contains__, batch):
            page = (key.build_id, chunks[key].page)
            share = REPEATED_PAGE_SHARE if chunks[key].page and page in pages else 1
            pages.add(page)
            hits.append(Hit(*key, chunks[key], share * _length_share(chunks[key]) * scores[key]))
        hits.sort(key=lambda hit: -hit.score)
    return hits[:count]


def _length_share(chunk: Chunk) -> float:
    length = len(well_formed(chunk.text).encode()) / BYTES_PER_WORD
    fullness = min(1, math.log1p(length) / math.log(FULL_WORDS))
    return SHORTEST_SHARE + (1 - SHORTEST_SHARE) * fullness


def _with_literals(
    index: SearchableIndex, hits: list[Hit], scores: Scores, holders: Sequence[Scores]
) -> list[Hit]:
    """For each literal that no hit holds, its best chunk takes one of the last places."""
    kept = set(map(_key, hits[:1]))
    missing: list[ChunkKey] = []
    for found in holders:
        held_by = [key for key in (*map(_key, hits), *missing) if key in found]
        if held_by:
            kept.add(held_by[0])
        elif allowed := found.keys() & scores.keys():
            missing.append(max(allowed, key=lambda key: (scores[key], key)))
    spare = [hit for hit in reversed(hits) if _key(hit) not in kept]
    chunks = index.chunks(missing) if missing else {}
    swaps = {
        _key(hit): Hit(*key, chunk, hit.score)
        for hit, (key, chunk) in zip(spare, chunks.items(), strict=False)
    }
    return [swaps.get(_key(hit), hit) for hit in hits]


def _key(hit: Hit) -> ChunkKey:
    return ChunkKey(hit.build_id, hit.position)
