"""What ingestion and search need from an index. tests/knowledge/test_index.py defines the rest."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice
from typing import NamedTuple, Protocol

from citewell_knowledge.analysis import pairs, readable_name, stems, words
from citewell_knowledge.document import Chunk
from citewell_knowledge.embedders.base import EmbedderSpec, Vectors
from citewell_knowledge.errors import KnowledgeError
from citewell_knowledge.index.types import IndexedBuild, Scope

ABOUT_TERMS = 100  # Every chunk of a source carries them.
HEADING_REPEATS = 2  # A word of the nearest heading says more than one of the text.


class ChunkKey(NamedTuple):
    build_id: str
    position: int


Scores = dict[ChunkKey, float]
"""Best first, where a method ranks."""


class Field(StrEnum):
    """What a chunk is indexed under."""

    STEMS = "stems"
    PAIRS = "pairs"
    WORDS = "words"  # Unstemmed and with positions, for phrases.
    NAME = "name"  # Of its source.
    ABOUT = "about"  # Its source's title and description.
    PAGE = "page"


@dataclass(frozen=True, slots=True)
class Keywords:
    weights: Mapping[tuple[Field, str], float]  # Any term may match; each adds its weighted BM25.
    phrase: Sequence[str] = ()  # Words that a chunk must hold, in this order.


class SearchableIndex(Protocol):
    """Safe to share between threads. Raises PassingFault while its storage is away."""

    def matching(self, keywords: Keywords, scope: Scope, limit: int) -> Scores:
        """The scope's best chunks by BM25."""

    def nearest(
        self, vector: Vectors, scope: Scope, limit: int, also: Iterable[ChunkKey]
    ) -> Scores:
        """The cosines of the scope's nearest chunks and of `also`, less any below their floor.

        `also` is read last, since it may wait for the keyword search.
        """

    def chunks(self, keys: Sequence[ChunkKey]) -> dict[ChunkKey, Chunk]:
        """The stored chunks, less any that were removed meanwhile."""


class ChunkIndex(SearchableIndex, Protocol):
    def add(self, build: IndexedBuild) -> None:
        """Store a build, or overwrite its labels. On return, every process can search it."""

    def remove(self, build_ids: Collection[str]) -> None:
        """Delete these builds; unknown ids are ignored."""

    def build_ids(self) -> set[str]: ...


class IndexMismatch(KnowledgeError):
    """The index was built with another embedding model, so its vectors cannot be compared."""


def model_label(spec: EmbedderSpec) -> str:
    """What an index records of its model. An endpoint may move without changing its vectors."""
    return f"{spec.model} ({spec.backend})"


def require_model(recorded: str, spec: EmbedderSpec) -> None:
    if recorded != model_label(spec):
        raise IndexMismatch(
            f"The index was built with the embedding model {recorded}, but the settings name "
            f"{model_label(spec)}. Change the setting back, or run `citewell reindex`."
        )


def keyword_fields(build: IndexedBuild) -> Iterator[dict[str, str]]:
    """Each chunk's searchable fields, already analysed: an index only splits them at spaces."""
    language = build.language
    name = words(readable_name(build.name))
    about = dict.fromkeys(stems(words(f"{build.title} {build.description}"), language))
    of_source: dict[str, str] = {
        Field.NAME: " ".join(stems(name, language)),
        Field.ABOUT: " ".join(islice(about, ABOUT_TERMS)),
    }
    for chunk in build.chunks:
        chunk_words = words(chunk.text)
        heading = words("".join(chunk.section[-1:]))
        yield {
            **of_source,
            Field.STEMS: " ".join(stems(chunk_words + HEADING_REPEATS * heading, language)),
            Field.PAIRS: " ".join(pairs(chunk_words, language)),
            Field.WORDS: " ".join(chunk_words),
            Field.PAGE: " ".join(str(page) for page in (chunk.page, *chunk.printed_pages) if page),
        }
