"""How chunks are stored in Elasticsearch: the layout that Spring AI's vector store reads."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import TypeAdapter

from citewell_knowledge.document import Chunk
from citewell_knowledge.index.base import ChunkKey, Field, keyword_fields
from citewell_knowledge.index.types import IndexedBuild
from citewell_knowledge.metadata import chunk_metadata

BUILD = "metadata.buildId"
PROJECT = "metadata.projectRef"

_CHUNK = TypeAdapter(Chunk)


def mappings(model: str, owner: str, dimensions: int) -> dict[str, Any]:
    analysed_by_us = {"type": "text", "analyzer": "whitespace"}
    return {
        "_meta": {"citewell": {"model": model, "owner": owner}},
        "dynamic": "false",
        # Indexed but not returned, so that an outside reader finds only the fields it knows.
        "_source": {"excludes": list(Field)},
        "properties": {
            "id": {"type": "keyword", "index": False},
            "content": {"type": "text", "index": False},
            "metadata": {
                "type": "object",
                "properties": {
                    "knowledgeRef": {"type": "keyword"},
                    "projectRef": {"type": "keyword"},
                    "buildId": {"type": "keyword"},
                },
            },
            "embedding": {
                "type": "dense_vector",
                "dims": dimensions,
                "index": True,
                "similarity": "cosine",
                # Named, because newer versions default to one bit per dimension.
                "index_options": {"type": "int8_hnsw"},
            },
            **{field: {**analysed_by_us, "index_options": "freqs"} for field in Field},
            Field.WORDS: analysed_by_us,
        },
    }


def documents(build: IndexedBuild) -> Iterator[dict[str, Any]]:
    """Spring AI refuses a document without `id`, or with a null among its metadata."""
    for position, fields in enumerate(keyword_fields(build)):
        chunk = build.chunks[position]
        yield {
            "id": document_id(ChunkKey(build.id, position)),
            "content": chunk.text,
            "metadata": {
                **build.origin,
                **chunk_metadata(chunk),
                "sectionPath": chunk.section,
                "printedPages": chunk.printed_pages,
                "knowledgeRef": build.source_ref,
                "projectRef": build.project_ref,
                "buildId": build.id,
            },
            "embedding": build.vectors[position].tolist(),
            **fields,
        }


def chunk_of(source: Mapping[str, Any]) -> Chunk:
    metadata = source["metadata"]
    renamed = {"section": metadata["sectionPath"], "printed_pages": metadata["printedPages"]}
    return _CHUNK.validate_python({**metadata, **renamed, "text": source["content"]})


def document_id(key: ChunkKey) -> str:
    return f"{key.build_id}:{key.position}"


def key_of(document_id: str) -> ChunkKey:
    build_id, _, position = document_id.rpartition(":")
    return ChunkKey(build_id, int(position))
