"""The stages of an attempt as plain methods. Each computes once, and pulls in what it needs.

So any selection of the assets can run: a stage whose input was not made in this run gets the
stored document, and derives the rest again.
"""

import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

from sqlalchemy import update

from citewell_core import files
from citewell_core.errors import NotFound
from citewell_core.ingestion import builds, indexing
from citewell_core.ingestion.attempt import Attempt
from citewell_core.ingestion.failures import IndexAway
from citewell_core.ingestion.records import Revision, Stage
from citewell_core.ingestion.rereading import has_unread_pages, reading_label
from citewell_core.ingestion.switch import Outcome, switch
from citewell_core.parsing import isolated_parser
from citewell_core.sources.records import Source
from citewell_knowledge.chunker import chunk_document
from citewell_knowledge.document import Chunk, Document
from citewell_knowledge.embedders.base import Embedder, Vectors
from citewell_knowledge.embedders.chunks import embed_chunks
from citewell_knowledge.errors import PassingFault, UnreadableDocument
from citewell_knowledge.summary import detect_language, summarise

NO_CHUNKS = "No text was found in the file, apart from page headers and footers."


@dataclass(frozen=True, slots=True)
class Summary:
    description: str
    language: str


@dataclass(frozen=True, slots=True)
class Embedding:
    vectors: Vectors
    reused: int


class Stages:
    def __init__(self, attempt: Attempt) -> None:
        self.attempt = attempt
        self._installation = attempt.installation
        self._ref = attempt.source.ref
        self._summary: Summary | None = None

    def parse(self) -> Document:
        """Parses a published revision afresh. One that was interrupted takes up its stored work."""
        threading.Thread(target=self._load_model_meanwhile, daemon=True).start()
        if self.attempt.is_rebuild:
            self.document = self._parse_original()
        return self.document

    @cached_property
    def document(self) -> Document:
        with suppress(NotFound):
            return builds.read_document(self._installation, self._ref, self.attempt.revision.id)
        return self._parse_original()

    @cached_property
    def chunks(self) -> list[Chunk]:
        limit = self._installation.settings.max_chunk_characters
        chunks = chunk_document(self.document, self.embedder.window, limit)
        builds.write_chunks(self._installation, self._ref, self.attempt.build.id, chunks)
        return chunks

    def require_chunks(self) -> None:
        if not self.chunks:
            raise UnreadableDocument(" ".join([NO_CHUNKS, *self.document.warnings]))

    def describe(self) -> Summary:
        self._summary = Summary(summarise(self.chunks), detect_language(self.chunks))
        return self._summary

    @cached_property
    def embedding(self) -> Embedding:
        known = self._reusable_vectors()
        reused = sum(chunk.text in known for chunk in self.chunks)
        report = partial(self.attempt.report, Stage.INDEXING)
        vectors = embed_chunks(self.embedder, self.attempt.source.name, self.chunks, known, report)
        builds.write_vectors(self._installation, self._ref, self.attempt.build.id, vectors)
        return Embedding(vectors, reused)

    def publish(self) -> None:
        """Indexes the build, unseen, and then switches searches over to it."""
        self.require_chunks()
        attempt, build, vectors = self.attempt, self.attempt.build, self.embedding.vectors
        with self._installation.transaction() as db:
            attempt.require_wanted(db)
            source = db.get_one(Source, self._ref)
        outcome = self._outcome(source)
        source.filename = source.filename and attempt.revision.filename
        source.url = attempt.revision.url
        build.chunk_count = len(self.chunks)
        build.title = (self.document.title or "").replace("\0", "")
        build.embedded_name = attempt.source.name
        build.name = source.name
        build.description, build.language = outcome.labels_for(source)
        try:
            indexing.add_to_index(
                self._installation, attempt.index, source, build, self.chunks, vectors
            )
        except PassingFault as fault:
            raise IndexAway(str(fault)) from fault
        switch(attempt, outcome)
        attempt.error = None  # A retry got past it.

    @property
    def embedder(self) -> Embedder:
        return indexing.embedder_of(self._installation, self.attempt.index)

    def _load_model_meanwhile(self) -> None:
        with suppress(Exception):  # The next stage meets the same error, and reports it.
            indexing.embedder_of(self._installation, self.attempt.index)

    def _parse_original(self) -> Document:
        if not self.attempt.revision.content_hash:
            self._fetch_page()
        installation, revision = self._installation, self.attempt.revision
        with files.local_original(installation, self._ref, revision.content_hash) as path:
            parse = partial(
                installation.shared(isolated_parser).parse,
                path,
                revision.filename,
                installation.settings.parse_options,
                partial(self.attempt.report, Stage.PARSING),
            )
            try:
                document = parse()
            except UnreadableDocument as error:
                if not isinstance(error.__cause__, EOFError | OSError):
                    raise
                document = parse()  # The parser's process died, which need not be the file's fault.
        self._note_unread(document)
        builds.write_document(installation, self._ref, revision.id, document)
        return document

    def _note_unread(self, document: Document) -> None:
        is_partial = has_unread_pages(list(document.warnings))
        label = reading_label(self._installation.settings) if is_partial else None
        if label != self.attempt.revision.unread_with:
            with self._installation.transaction() as db:
                this = update(Revision).filter_by(id=self.attempt.revision.id)
                db.execute(this.values(unread_with=label))

    def _fetch_page(self) -> None:
        from citewell_core.web_pages.fetching import fetch_revision

        fetch_revision(self._installation, self.attempt.revision.id)
        with self._installation.transaction() as db:
            self.attempt.require_wanted(db)
            self.attempt.revision = db.get_one(Revision, self.attempt.revision.id)
            self.attempt.source = db.get_one(Source, self._ref)

    def _outcome(self, source: Source) -> Outcome:
        is_rebuild = self.attempt.is_rebuild
        same_text = is_rebuild or self._previous_texts == [chunk.text for chunk in self.chunks]
        # The same text keeps its description, which may be a chat model's.
        summary = None if same_text and source.description else self._summary or self.describe()
        return Outcome(
            description=summary.description.replace("\0", "") if summary else None,
            language=summary.language if summary else None,
            wants_description=self._summary is not None if is_rebuild else not same_text,
            page_count=self.document.page_count,
            warnings=list(self.document.warnings),
            same_text=same_text,
        )

    @cached_property
    def _previous_texts(self) -> list[str]:
        if previous := self.attempt.previous:
            with suppress(NotFound):
                chunks = builds.read_chunks(self._installation, self._ref, previous.id)
                return [chunk.text for chunk in chunks]
        return []

    def _reusable_vectors(self) -> dict[str, Vectors]:
        previous = self.attempt.previous
        made_alike = self.attempt.index.id, self.attempt.source.name
        if previous and (previous.index_id, previous.embedded_name) == made_alike:
            with suppress(NotFound):
                vectors = builds.read_vectors(self._installation, self._ref, previous.id)
                return dict(zip(self._previous_texts, vectors, strict=False))
        return {}
