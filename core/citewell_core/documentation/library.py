"""A small set of pages, read in the background on first use and searched in memory."""

import hashlib
import logging
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from io import BytesIO
from zipfile import BadZipFile

import numpy as np

from citewell_core import files
from citewell_core.errors import Unavailable
from citewell_core.ingestion.indexing import serving
from citewell_core.installation import Installation
from citewell_core.refusals import as_refusal
from citewell_core.schema import Schema
from citewell_knowledge.chunker import chunk_document
from citewell_knowledge.document import Document
from citewell_knowledge.embedders.base import Embedder, Vectors
from citewell_knowledge.index.types import IndexedBuild
from citewell_knowledge.passages import rank_passages
from citewell_knowledge.summary import detect_language

logger = logging.getLogger(__name__)

Pages = Callable[[Installation], Iterator[tuple[str, Document]]]
"""Yields each page with its address."""

_TOP_K = 5
_READ_SECONDS = 15
_EMBED_SECONDS = 0.5
_FRESH_SECONDS = 24 * 3600
_RETRY_SECONDS = 60


class Excerpt(Schema):
    page: str
    text: str


@dataclass(frozen=True, slots=True)
class Excerpts:
    items: list[Excerpt]
    note: str | None = None


class Library:
    """Until the vectors are ready, keywords alone rank, so the first search need not wait."""

    def __init__(self, installation: Installation, name: str, pages: Pages) -> None:
        self._installation, self._name, self._pages = installation, name, pages
        self._lock = threading.Lock()
        self._closed = False
        self._reading: _Reading | None = None
        self._last_whole: _Reading | None = None

    def search(self, query: str) -> Excerpts:
        with self._installation.transaction() as db:
            embedder = serving(self._installation, db).embedder
        reading = self._best_reading(embedder)
        is_whole = reading.is_read.wait(_READ_SECONDS)
        if is_whole:
            reading.is_over.wait(_EMBED_SECONDS)
        builds = [*reading.builds]
        if not builds:
            reason = reading.problem or "No page has been read yet. Try again shortly."
            raise Unavailable(f"The {self._name} cannot be searched. {reason}")
        hits = rank_passages(embedder, query, builds, _TOP_K)
        note = None if is_whole else f"Only {len(builds)} pages have been read so far."
        return Excerpts([Excerpt(page=hit.build_id, text=hit.chunk.text) for hit in hits], note)

    def close(self) -> None:
        self._closed = True
        if self._reading:
            self._reading.is_over.wait(_READ_SECONDS)

    def _best_reading(self, embedder: Embedder) -> "_Reading":
        """Starts a new one when it is due. Meanwhile, or if that fails, the last one serves."""
        with self._lock:
            if self._reading is None or self._reading.is_due(embedder):
                self._reading = _Reading(embedder)
                threading.Thread(target=self._read, args=[self._reading], daemon=True).start()
            last = self._last_whole
            return last if last and last.embedder.spec == embedder.spec else self._reading

    def _read(self, reading: "_Reading") -> None:
        try:
            limit = self._installation.settings.max_chunk_characters
            for address, document in self._pages(self._installation):
                if self._closed:
                    return
                reading.add(address, document, limit)
            reading.is_read.set()
            reading.builds = self._embedded(reading)
            self._last_whole = reading
        except Exception as error:
            logger.warning("Could not read the %s", self._name, exc_info=True)
            reading.problem = str(as_refusal(error) or "The server's log has the reason.")
        finally:
            reading.is_read.set()
            reading.is_over.set()

    def _embedded(self, reading: "_Reading") -> list[IndexedBuild]:
        """Only pages that have changed since any earlier run are embedded again."""
        cache = self._installation.settings.home / "cache" / f"{self._name}.npz"
        try:
            with np.load(cache) as stored:
                known: dict[str, Vectors] = dict(stored)
        except (OSError, ValueError, EOFError, BadZipFile):
            known = {}
        builds, kept = [], {}
        for build in reading.builds:
            if self._closed:
                return reading.builds
            texts = [chunk.text_to_embed for chunk in build.chunks]
            content = repr((reading.embedder.spec, build.name, texts))
            key = hashlib.sha256(content.encode()).hexdigest()
            kept[key] = (
                known[key] if key in known else reading.embedder.embed_passages(build.name, texts)
            )
            builds.append(replace(build, vectors=kept[key]))
        if kept.keys() != known.keys():
            packed = BytesIO()
            np.savez(packed, allow_pickle=False, **kept)
            files.write(cache, packed.getvalue())
        return builds


class _Reading:
    """One pass over the pages, with one model."""

    def __init__(self, embedder: Embedder) -> None:
        self.embedder = embedder
        self.builds: list[IndexedBuild] = []
        self.problem: str | None = None
        self.is_read, self.is_over = threading.Event(), threading.Event()
        self._started = time.monotonic()
        self._dimensions = len(embedder.embed_query("dimensions"))

    def add(self, address: str, document: Document, chunk_characters: int) -> None:
        if chunks := chunk_document(document, self.embedder.window, chunk_characters):
            title = document.title or address
            build = IndexedBuild(
                id=address,
                project_ref="",
                source_ref=address,
                name=title,
                title=title,
                description="",
                language=detect_language(chunks),
                origin={},
                chunks=chunks,
                vectors=np.zeros((len(chunks), self._dimensions), np.float32),
            )
            self.builds.append(build)

    def is_due(self, embedder: Embedder) -> bool:
        lifetime = _RETRY_SECONDS if self.problem else _FRESH_SECONDS
        is_old = self.is_over.is_set() and time.monotonic() - self._started > lifetime
        return is_old or embedder.spec != self.embedder.spec
