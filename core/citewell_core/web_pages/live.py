"""Reads live pages. Nothing of them is stored; a process only remembers what it last read."""

import logging
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace

from cachetools import LRUCache
from sqlalchemy import update
from sqlalchemy.exc import SQLAlchemyError

from citewell_core.database import now
from citewell_core.fetching.errors import FetchFailed
from citewell_core.ingestion.indexing import serving
from citewell_core.installation import Installation
from citewell_core.sources.records import Source
from citewell_core.web_pages.download import Validators, download, read_html, title_of
from citewell_core.web_pages.fetching import name_after_title
from citewell_core.web_pages.problems import clear_problem, note_problem
from citewell_core.web_pages.records import WebPage
from citewell_core.web_pages.settings import WebPageSettings
from citewell_knowledge.chunker import chunk_document
from citewell_knowledge.document import Chunk
from citewell_knowledge.embedders.base import Embedder, Vectors
from citewell_knowledge.embedders.chunks import embed_chunks
from citewell_knowledge.summary import detect_language, summarise

logger = logging.getLogger(__name__)

MAX_CHUNKS = 2000
_AT_ONCE = 32
_REMEMBERED_CHUNKS = 20_000
_TOO_SLOW = "The page was not read within the time limit of a search."


@dataclass(frozen=True, slots=True)
class LivePage:
    validators: Validators
    title: str
    language: str
    chunks: list[Chunk]
    vectors: Vectors


class Visit:
    """A page on its way. Start all that a search needs, then wait for each."""

    def __init__(self, installation: Installation, source: Source, embedder: Embedder) -> None:
        self.source = source
        self._end = time.monotonic() + installation.settings_of(WebPageSettings).live_seconds
        self._reading = installation.shared(_Reader).start(source, embedder)

    def page(self) -> LivePage:
        """A page that is too slow is still read to its end, which speeds up the next search."""
        try:
            return self._reading.result(max(0, self._end - time.monotonic()))
        except TimeoutError:
            raise FetchFailed(_TOO_SLOW) from None


def visit(installation: Installation, source: Source) -> LivePage:
    with installation.transaction() as db:
        embedder = serving(installation, db).embedder
    return Visit(installation, source, embedder).page()


def try_out(installation: Installation, source: Source) -> None:
    """Reads a new live page once, so that it shows its title or else its problem."""
    try:
        visit(installation, source)
    except FetchFailed as failure:
        logger.info("The live page of source %s could not be read: %s", source.ref, failure)


class _Reader:
    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self._threads = ThreadPoolExecutor(_AT_ONCE, "live-page")
        self._lock = threading.Lock()
        self._under_way: dict[object, Future[LivePage]] = {}
        self._last_read: LRUCache[object, LivePage] = LRUCache(
            _REMEMBERED_CHUNKS, getsizeof=lambda page: len(page.chunks)
        )

    def start(self, source: Source, embedder: Embedder) -> Future[LivePage]:
        """Searches at the same moment share one request."""
        key = source.ref, source.url, embedder.spec
        with self._lock:
            if key not in self._under_way:
                self._under_way[key] = self._threads.submit(self._run, key, source, embedder)
            return self._under_way[key]

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    def _run(self, key: object, source: Source, embedder: Embedder) -> LivePage:
        try:
            with self._lock:
                last = self._last_read.get(key)
            page = self._read(source, embedder, last)
            with self._lock:
                self._last_read[key] = page
        except FetchFailed as failure:
            self._record(source, failure)
            raise
        except Exception as error:
            logger.exception("Could not read the live page of source %s", source.ref)
            raise FetchFailed("The page could not be read.") from error
        else:
            self._record(source, page)
            return page
        finally:
            with self._lock:
                del self._under_way[key]

    def _read(self, source: Source, embedder: Embedder, last: LivePage | None) -> LivePage:
        installation = self._installation
        seconds = installation.settings_of(WebPageSettings).live_seconds
        known = last.validators if last else Validators()
        answer = download(installation, str(source.url), known, seconds)
        if last and answer.html is None:
            return last
        document = read_html(installation, answer.html or b"")
        limit = installation.settings.max_chunk_characters
        chunks = chunk_document(document, embedder.window, limit)
        if not 0 < len(chunks) <= MAX_CHUNKS:
            raise FetchFailed(f"A live page must have from 1 to {MAX_CHUNKS:,} chunks of text.")
        if last and last.chunks == chunks:
            return replace(last, validators=answer.validators)
        title = title_of(document)
        reused = {c.text: v for c, v in zip(last.chunks, last.vectors, strict=True)} if last else {}
        name = title if source.name == source.url else source.name
        vectors = embed_chunks(embedder, name, chunks, reused)
        return LivePage(answer.validators, title, detect_language(chunks), chunks, vectors)

    def _record(self, source: Source, outcome: LivePage | FetchFailed) -> None:
        """Writes only what is news, since every search comes here."""
        problem = str(outcome) if isinstance(outcome, FetchFailed) else None
        try:
            with self._installation.transaction() as db:
                page = db.get(WebPage, source.ref)
                if page is None or (page.checked_at and page.problem == problem):
                    return
                page.checked_at = now()
                if isinstance(outcome, FetchFailed):
                    note_problem(page, outcome)
                    return
                clear_problem(page)
                name_after_title(db, source.ref, outcome.title)
                this = update(Source).filter_by(ref=source.ref)
                db.execute(this.filter_by(language="").values(language=outcome.language))
                summary = summarise(outcome.chunks)
                db.execute(this.filter_by(description="").values(description=summary))
        except SQLAlchemyError as error:
            logger.warning("Could not record the state of source %s: %s", source.ref, error)
