"""What goes into an index and what comes out of a search."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from citewell_knowledge.document import Chunk
from citewell_knowledge.embedders.base import Vectors


@dataclass(frozen=True, slots=True)
class IndexedBuild:
    """One ingestion's output. Its chunks and vectors never change; its labels may."""

    id: str
    project_ref: str
    source_ref: str
    name: str
    title: str
    description: str
    language: str  # ISO 639-1, or empty when unknown.
    origin: Mapping[str, str]  # {"filename": …} or {"url": …}, for outside readers of the index.
    chunks: Sequence[Chunk]
    vectors: Vectors


@dataclass(frozen=True, eq=False)
class Scope:
    """The builds that one search may see.

    Compared by identity: callers reuse a scope while it holds, so an index can cache its filters.
    """

    project_ref: str
    floors: Mapping[str, float]  # Build id to the least raw cosine of its hits; 0 is no floor.
    languages: frozenset[str]  # The languages of those builds.


@dataclass(frozen=True, slots=True)
class Hit:
    build_id: str
    position: int  # The chunk's place in its build, from 0.
    chunk: Chunk
    score: float
    confidence: float = 0.0  # That it answers the query, from 0 to 1.


@dataclass(frozen=True, slots=True)
class ElasticsearchOptions:
    url: str  # One address, or several separated by commas.
    index: str = "citewell"
    api_key: str | None = field(default=None, repr=False)
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    ca_file: Path | None = None
    owner: str | None = None  # Written into a new index, and required of an existing one.
