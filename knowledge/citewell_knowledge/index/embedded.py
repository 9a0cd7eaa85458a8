"""The default index: Tantivy and an exact vector scan, in a folder that processes share.

Writers take turns under a file lock. A build's vectors are made durable first, and Tantivy's commit
then adds or replaces its chunks in one step, so a writer may be killed at any point.
"""

import shutil
import threading
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import tantivy
from filelock import FileLock

from citewell_knowledge.document import Chunk
from citewell_knowledge.embedders.base import EmbedderSpec, Vectors
from citewell_knowledge.errors import PassingFault
from citewell_knowledge.index.base import ChunkKey, Keywords, Scores, model_label, require_model
from citewell_knowledge.index.keywords import SCHEMA, WRITER_HEAP_BYTES, Snapshot, documents
from citewell_knowledge.index.purging import purge
from citewell_knowledge.index.types import IndexedBuild, Scope
from citewell_knowledge.index.vectors import VectorFiles, VectorScan


class EmbeddedIndex:
    def __init__(self, folder: Path, spec: EmbedderSpec) -> None:
        self._folder = folder
        self._spec = spec
        self._keywords = folder / "keywords"
        self._manifest = self._keywords / "meta.json"
        self._vectors = folder / "vectors"
        self._record = folder / "model.txt"
        self._files = VectorFiles(self._vectors)
        self._scan = VectorScan(self._files)
        self._reading = threading.Lock()
        self._latest: tuple[bytes, Snapshot] | None = None
        self._prepare()

    def add(self, build: IndexedBuild) -> None:
        self._prepare()
        with self._turn():
            if build.chunks:
                self._files.write(build.id, build.vectors)
            with self._commit() as writer:
                writer.delete_documents_by_term("build", build.id)
                for document in documents(build):
                    writer.add_document(document)

    def remove(self, build_ids: Collection[str]) -> None:
        if not build_ids:
            return
        self._prepare()
        with self._turn():
            with self._commit() as writer:
                for build_id in build_ids:
                    writer.delete_documents_by_term("build", build_id)
            # This also clears away what killed writers left behind.
            self._files.keep_only(self.build_ids())
            for leftover in self._keywords.glob(".tmp*"):
                leftover.unlink()

    def purge(self) -> None:
        """Rewrites the files that hold words of removed builds. It needs room for a copy."""
        self._prepare()
        with self._turn():
            purge(self._manifest, self._commit)

    def keyword_bytes(self) -> int:
        with self._turn():
            return sum(file.stat().st_size for file in self._keywords.iterdir())

    def build_ids(self) -> set[str]:
        return self._snapshot().build_ids()

    def matching(self, keywords: Keywords, scope: Scope, limit: int) -> Scores:
        return self._snapshot().matching(keywords, scope, limit)

    def nearest(
        self, vector: Vectors, scope: Scope, limit: int, also: Iterable[ChunkKey]
    ) -> Scores:
        return self._scan.nearest(vector, scope, limit, also)

    def chunks(self, keys: Sequence[ChunkKey]) -> dict[ChunkKey, Chunk]:
        return self._snapshot().chunks(keys)

    def _prepare(self) -> None:
        """Create the index if it is new or was deleted, and refuse one of another model."""
        if not self._is_whole():
            self._create()
        require_model(self._record.read_text(encoding="utf-8"), self._spec)

    def _is_whole(self) -> bool:
        return all(path.exists() for path in (self._record, self._manifest, self._vectors))

    def _create(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        with self._turn():
            if self._is_whole():
                return
            self._record.unlink(missing_ok=True)
            for part in (self._keywords, self._vectors):
                shutil.rmtree(part, ignore_errors=True)
                part.mkdir()
            tantivy.Index(SCHEMA, str(self._keywords))
            # Written last and whole: its presence says that the index is ready.
            partial = self._record.with_suffix(".partial")
            partial.write_text(model_label(self._spec), encoding="utf-8")
            partial.replace(self._record)

    def _turn(self) -> FileLock:
        return FileLock(self._folder / "writer.lock", poll_interval=0.005)

    def _open(self) -> tantivy.Index:
        index = tantivy.Index.open(str(self._keywords))
        index.config_reader("manual")  # Or it would reload itself, unasked, after each commit.
        return index

    @contextmanager
    def _commit(self) -> Iterator[tantivy.IndexWriter]:
        # Opened anew each time: an open index would not know the files of other processes' commits.
        writer = self._open().writer(WRITER_HEAP_BYTES, 1)
        try:
            # A killed writer's files would collide with ours, which get the same names.
            writer.garbage_collect_files()
            yield writer
            writer.commit()
        finally:
            writer.wait_merging_threads()  # Merges keep segments few; this also frees the writer.

    def _snapshot(self) -> Snapshot:
        """The latest commit. Its manifest is far cheaper to compare than the index is to reopen."""
        with self._reading:
            try:
                manifest = self._manifest.read_bytes()
            except FileNotFoundError as error:
                raise PassingFault("The index was deleted. Run `citewell reindex`.") from error
            if self._latest is None or self._latest[0] != manifest:
                snapshot = Snapshot(self._open().searcher())
                # Listing the builds is slow, so it waits until there is much to free.
                if self._scan.rows > 1.25 * snapshot.chunk_count:
                    self._scan.keep_only(snapshot.build_ids())
                self._latest = manifest, snapshot
            return self._latest[1]
