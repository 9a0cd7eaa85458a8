"""Fills an index or an installation with many sources in seconds, by leaving out the embedding.

Each chunk is a few sentences drawn at random from a question set's documents, under a random
vector. So the text has real words at their real frequencies, and no two chunks are the same.
"""

import json
import os
import random
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import tantivy
from sqlalchemy import JSON, Enum, insert
from sqlalchemy.orm import Session

from citewell_core.database import Record, UtcDateTime, new_id, now
from citewell_core.ingestion.indexing import index_to_fill, open_index
from citewell_core.ingestion.records import Build, Revision
from citewell_core.installation import Installation
from citewell_core.settings import Settings
from citewell_core.sources.catalogue import catalogue_changed
from citewell_core.sources.records import Source
from citewell_knowledge.document import Chunk
from citewell_knowledge.embedders.batches import unit_length
from citewell_knowledge.errors import UnreadableDocument
from citewell_knowledge.index import keywords
from citewell_knowledge.index.base import Field, keyword_fields
from citewell_knowledge.index.types import IndexedBuild
from citewell_knowledge.index.vectors import VectorFiles, quantise
from citewell_knowledge.parsers import parse
from citewell_knowledge.parsers.options import ParseOptions

CHUNKS_PER_SOURCE = 100
SENTENCES_PER_CHUNK = 5
FOLDERS = 20
DIMENSIONS = 384
QUESTIONS = 200
_OF_THE_TEXT = (Field.STEMS, Field.PAIRS, Field.WORDS)


class Corpus:
    def __init__(self, qa_set: Path) -> None:
        lines = (qa_set / "questions.jsonl").read_text(encoding="utf-8").splitlines()
        self.questions = [json.loads(line)["question"].strip() for line in lines[:QUESTIONS]]
        self._sentences = list(_sentences(qa_set / "docs"))
        self._random, self._noise = random.Random(0), np.random.default_rng(0)
        whole = self._build([*map(Chunk, self._sentences)])
        self._analysed = dict(zip(self._sentences, keyword_fields(whole), strict=True))

    def text(self, chunks: int = 1) -> str:
        return "\n".join(self._random.choices(self._sentences, k=chunks * SENTENCES_PER_CHUNK))

    def build(self, chunks: int = CHUNKS_PER_SOURCE) -> IndexedBuild:
        return self._build([Chunk(self.text()) for _ in range(chunks)])

    def keyword_fields(self, build: IndexedBuild) -> Iterator[dict[str, str]]:
        """As the product's function of this name, from sentences that were analysed only once."""
        [of_source] = keyword_fields(replace(build, chunks=[Chunk("")]))
        for chunk in build.chunks:
            parts = [self._analysed[sentence] for sentence in chunk.text.split("\n")]
            yield of_source | {f: " ".join([part[f] for part in parts]) for f in _OF_THE_TEXT}

    def _build(self, chunks: list[Chunk]) -> IndexedBuild:
        vectors = unit_length(self._noise.random((len(chunks), DIMENSIONS), np.float32) - 0.5)
        name = " ".join(re.findall(r"\w+", self.text())[:3]) + ".txt"
        return IndexedBuild(new_id(), "default", new_id(), name, "", "", "en", {}, chunks, vectors)


def _sentences(folder: Path) -> Iterator[str]:
    for path in sorted(folder.iterdir()):
        with suppress(UnreadableDocument):
            for block in parse(path, path.name, ParseOptions(ocr=False)).blocks:
                yield from filter(None, re.split(r"(?<=\.) +|\n", block.text))


def fill_index(folder: Path, corpus: Corpus, builds: Iterable[IndexedBuild]) -> None:
    """Adds to an embedded index in one commit."""
    files = VectorFiles(folder / "vectors")
    writer = tantivy.Index.open(str(folder / "keywords")).writer(400_000_000, 2)
    with patch.object(keywords, "keyword_fields", corpus.keyword_fields):
        for build in builds:
            files.path(build.id).write_bytes(b"".join(map(bytes, quantise(build.vectors))))
            for document in keywords.documents(build):
                writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()


def open_installation(home: Path) -> Installation:
    if any(name.endswith("_URL") for name in os.environ if name.startswith("CITEWELL_")):
        sys.exit("Unset the CITEWELL_*_URL variables: this must not reach real data.")
    return Installation.open(Settings(home=home))


def add_sources(
    installation: Installation, corpus: Corpus, count: int, chunks: int = CHUNKS_PER_SOURCE
) -> list[str]:
    """Searchable sources in the default project, without stored files. Returns their refs."""
    with installation.transaction() as db:
        record = index_to_fill(installation, db, None)
    open_index(installation, record)
    sources, revisions, builds = [], [], []

    def recorded(number: int) -> IndexedBuild:
        build, revision = corpus.build(chunks), new_id()
        labels = {"name": build.name, "language": "en", "chunk_count": chunks}
        sources.append(
            labels
            | {"ref": build.source_ref, "project_id": "default", "type": "file", "state": "ready"}
            | {"folder": f"/{number % FOLDERS}/", "filename": build.name, "tags": [f"{number % 7}"]}
            | {"active_build_id": build.id, "revision": 1}
        )
        revisions.append(
            {"id": revision, "source_ref": build.source_ref, "number": 1, "build_id": build.id}
            | {"filename": build.name, "stage": "Finished", "finished_at": now()}
        )
        builds.append(
            labels
            | {"id": build.id, "source_ref": build.source_ref, "revision_id": revision}
            | {"index_id": record.id, "state": "active"}
        )
        return build

    folder = installation.settings.home / "indexes" / record.id
    fill_index(folder, corpus, map(recorded, range(count)))
    with installation.transaction() as db:
        add_rows(db, Source, sources)
        add_rows(db, Revision, revisions)
        add_rows(db, Build, builds)
        catalogue_changed(db, "default")
    return [source["ref"] for source in sources]


def add_rows(db: Session, record: type[Record], rows: Iterable[dict]) -> None:
    """A required column that the rows leave out gets the empty value of its type."""
    table = record.__table__
    blanks = {
        column.name: [] if isinstance(column.type, JSON) else column.type.python_type()
        for column in table.columns
        if not (column.nullable or column.default or column.primary_key)
        and not isinstance(column.type, Enum | UtcDateTime)
    }
    db.execute(insert(table), [blanks | row for row in rows])
