"""The embedded index's keywords and stored chunks, in Tantivy."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import cast
from weakref import WeakKeyDictionary

from pydantic import TypeAdapter
from tantivy import Document, Occur, Query, Schema, SchemaBuilder, Searcher

from citewell_knowledge.document import Chunk
from citewell_knowledge.index.base import ChunkKey, Field, Keywords, Scores, keyword_fields
from citewell_knowledge.index.types import IndexedBuild, Scope

WRITER_HEAP_BYTES = 50_000_000
# For a scope with a smaller share of the builds, filtering is quicker than looking deeper.
LEAST_UNFILTERED_SHARE = 0.05

_CHUNK = TypeAdapter(Chunk)
_NUMBERED: WeakKeyDictionary[Scope, dict[int, str]] = WeakKeyDictionary()


def _schema() -> Schema:
    builder = SchemaBuilder()
    builder.add_text_field("build", tokenizer_name="raw", index_option="basic")
    # Numbers can be read for many hits at once, where stored text costs a decompression each.
    builder.add_integer_field("build_number", fast=True)
    builder.add_integer_field("position", indexed=True, fast=True)
    for field in Field:
        detail = "position" if field is Field.WORDS else "freq"
        builder.add_text_field(field, tokenizer_name="whitespace", index_option=detail)
    builder.add_bytes_field("chunk", stored=True)
    return builder.build()


SCHEMA = _schema()


def documents(build: IndexedBuild) -> Iterator[Document]:
    number = _build_number(build.id)
    for position, fields in enumerate(keyword_fields(build)):
        document = Document()
        document.add_text("build", build.id)
        document.add_integer("build_number", number)
        document.add_integer("position", position)
        for name, text in fields.items():
            document.add_text(name, text)
        document.add_bytes("chunk", _CHUNK.dump_json(build.chunks[position]))
        yield document


@lru_cache(maxsize=200_000)
def _build_number(build_id: str) -> int:
    return int.from_bytes(blake2b(build_id.encode(), digest_size=8).digest(), signed=True)


class Snapshot:
    """One commit, as a reader sees it."""

    def __init__(self, searcher: Searcher) -> None:
        self._searcher = searcher
        self.chunk_count = searcher.num_docs
        self._rough_build_count = searcher.doc_freq("position", 0)  # With some removed ones.

    def build_ids(self) -> set[str]:
        # The filter leaves out deleted chunks, whose terms linger until their segment is merged.
        first_chunks = Query.term_query(SCHEMA, "position", 0)
        return {term for term, _ in self._searcher.terms_with_prefix("build", "", first_chunks)}

    def matching(self, keywords: Keywords, scope: Scope, limit: int) -> Scores:
        query = _query(keywords)
        share = min(1, len(scope.floors) / max(1, self._rough_build_count))
        # Unfiltered, Tantivy skips most chunks unread. If enough of its best are in the scope,
        # they are exactly what the filter would have given.
        for margin in (1.25, 8) if share >= LEAST_UNFILTERED_SHARE else ():
            hits, exhausted = self._search(query, scope, math.ceil(limit * margin / share))
            if len(hits) >= limit or exhausted:
                return dict(hits[:limit])
        in_scope = Query.term_set_query(SCHEMA, "build", list(scope.floors))
        hits, _ = self._search(_filtered(query, in_scope), scope, limit)
        return dict(hits)

    def chunks(self, keys: Sequence[ChunkKey]) -> dict[ChunkKey, Chunk]:
        found = {}
        for key in keys:
            query = _filtered(
                Query.term_query(SCHEMA, "build", key.build_id),
                Query.term_query(SCHEMA, "position", key.position),
            )
            for _, address in self._searcher.search(query, 1, count=False).hits:
                found[key] = _CHUNK.validate_json(self._searcher.doc(address)["chunk"][0])
        return found

    def _search(
        self, query: Query, scope: Scope, limit: int
    ) -> tuple[list[tuple[ChunkKey, float]], bool]:
        """Those of the best hits that are in the scope, and whether no others match."""
        builds = _NUMBERED.get(scope)
        if builds is None:
            builds = _NUMBERED[scope] = {_build_number(id_): id_ for id_ in scope.floors}
        hits = self._searcher.search(query, limit, count=False).hits
        addresses = [address for _, address in hits]
        numbers = cast(list[int], self._searcher.fast_field_values("build_number", addresses))
        positions = cast(list[int], self._searcher.fast_field_values("position", addresses))
        in_scope = [
            (ChunkKey(builds[number], position), score)
            for number, position, (score, _) in zip(numbers, positions, hits, strict=True)
            if number in builds
        ]
        return in_scope, len(hits) < limit


def _query(keywords: Keywords) -> Query:
    query = Query.boolean_query(
        [
            (Occur.Should, Query.boost_query(Query.term_query(SCHEMA, *term, "freq"), weight))
            for term, weight in keywords.weights.items()
        ]
    )
    if not keywords.phrase:
        return query
    phrase = (
        Query.phrase_query(SCHEMA, Field.WORDS, list(keywords.phrase))
        if len(keywords.phrase) > 1
        else Query.term_query(SCHEMA, Field.WORDS, keywords.phrase[0])
    )
    return Query.boolean_query(
        [(Occur.Must, Query.const_score_query(phrase, 0)), (Occur.Should, query)]
    )


def _filtered(query: Query, condition: Query) -> Query:
    return Query.boolean_query(
        [(Occur.Must, query), (Occur.Must, Query.const_score_query(condition, 0))]
    )
