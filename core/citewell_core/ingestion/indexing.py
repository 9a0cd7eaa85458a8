"""Which model and index serve searches, and putting builds into an index.

Each model has an index of its own. The database names the one that serves, so changing the model
in the settings changes nothing until `reindex` has filled the new index.
"""

import hashlib
import logging
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from sqlalchemy import exists, select, update
from sqlalchemy.orm import Session

from citewell_core.database import upsert
from citewell_core.ingestion import bells, builds
from citewell_core.ingestion.index_choice import connect_index
from citewell_core.ingestion.records import Build, IndexState, SearchIndex
from citewell_core.ingestion.settings import IngestionSettings
from citewell_core.installation import Installation
from citewell_core.settings import reveal
from citewell_core.sources.records import Source
from citewell_knowledge.document import Chunk
from citewell_knowledge.embedders import load_embedder
from citewell_knowledge.embedders.base import Embedder, EmbedderSpec, Vectors
from citewell_knowledge.index.base import ChunkIndex, model_label
from citewell_knowledge.index.types import IndexedBuild

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Serving:
    embedder: Embedder
    index: ChunkIndex


def serving(installation: Installation, db: Session) -> Serving:
    """The model and index that searches must use now."""
    record = serving_index(installation, db)
    return Serving(embedder_of(installation, record), open_index(installation, record))


def serving_index(installation: Installation, db: Session) -> SearchIndex:
    recorded = db.scalar(select(SearchIndex).filter_by(state=IndexState.SERVING))
    return recorded or configured_index(installation, IndexState.SERVING)


def configured_index(installation: Installation, state: IndexState) -> SearchIndex:
    """An unsaved record of the index for the model that the settings name."""
    spec = installation.settings.embedder_spec
    return SearchIndex(
        id=hashlib.sha256(model_label(spec).encode()).hexdigest()[:16],
        state=state,
        backend=spec.backend,
        model=spec.model,
        base_url=spec.base_url,
    )


def index_to_fill(installation: Installation, db: Session, index_id: str | None) -> SearchIndex:
    """The index named, or else the one that serves. The first build records the first index."""
    if index_id:
        return db.get_one(SearchIndex, index_id)
    record = serving_index(installation, db)
    if record not in db:
        save_index(db, record)
    return record


def save_index(db: Session, record: SearchIndex) -> None:
    values = {column.key: getattr(record, column.key) for column in SearchIndex.__table__.columns}
    insert = upsert(db, SearchIndex).values(values)
    db.execute(insert.on_conflict_do_update(index_elements=["id"], set_=values))


def adopt_configured_model(installation: Installation) -> None:
    """While nothing is published, the settings simply choose the model."""
    configured = configured_index(installation, IndexState.SERVING)
    with installation.transaction() as db:
        published = exists().where(Source.active_build_id.is_not(None))
        other = update(SearchIndex).where(SearchIndex.id != configured.id, ~published)
        db.execute(other.values(state=IndexState.RETIRED))
        current = serving_index(installation, db)
        if current.id == configured.id:
            save_index(db, configured)
        else:
            logger.warning(
                "The index holds vectors of %s, which goes on serving. "
                "Run `citewell reindex` to change to %s.",
                current.model,
                configured.model,
            )


def embedder_of(installation: Installation, record: SearchIndex) -> Embedder:
    return installation.shared(_Loaded).embedder(record)


def open_index(installation: Installation, record: SearchIndex) -> ChunkIndex:
    return installation.shared(_Loaded).index(record)


def add_to_index(
    installation: Installation,
    record: SearchIndex,
    source: Source,
    build: Build,
    chunks: Sequence[Chunk],
    vectors: Vectors,
) -> None:
    """Indexes the build under the labels that `build` carries."""
    origin = {"url": source.url} if source.url else {"filename": source.filename or ""}
    open_index(installation, record).add(
        IndexedBuild(
            id=build.id,
            project_ref=source.project_id,
            source_ref=source.ref,
            name=build.name,
            title=build.title,
            description=build.description,
            language=build.language,
            origin=origin,
            chunks=chunks,
            vectors=vectors,
        )
    )


def relabel(installation: Installation, ref: str) -> bool:
    """Gives the index the source's present name, description and language.

    Never raises: the sweep finds labels that still differ, and tries again.
    """
    try:
        while _relabel_once(installation, ref):
            pass
    except Exception as error:
        logger.warning("Could not update the index for source %s yet: %s", ref, error)
        bells.ring(installation)
        return False
    return True


def _relabel_once(installation: Installation, ref: str) -> bool:
    with installation.transaction() as db:
        active = select(Source, Build).join(Build, Build.id == Source.active_build_id)
        found = db.execute(active.where(Source.ref == ref)).first()
        if found is None:
            return False
        source, build = found
        labels = {name: getattr(source, name) for name in ("name", "description", "language")}
        if all(getattr(build, name) == label for name, label in labels.items()):
            return False
        record = db.get_one(SearchIndex, build.index_id)
    for name, label in labels.items():
        setattr(build, name, label)
    chunks = builds.read_chunks(installation, ref, build.id)
    vectors = builds.read_vectors(installation, ref, build.id)
    add_to_index(installation, record, source, build, chunks, vectors)
    with installation.transaction() as db:
        db.execute(update(Build).filter_by(id=build.id).values(labels))
    return True  # Another edit may have come meanwhile.


class _Loaded:
    """The model and the index that this process used last. Others are let go."""

    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self._loading = threading.Lock()
        self._opening = threading.Lock()
        self._embedder: tuple[str, Embedder] | None = None
        self._index: tuple[str, ChunkIndex] | None = None

    def embedder(self, record: SearchIndex) -> Embedder:
        with self._loading:
            if self._embedder is None or self._embedder[0] != record.id:
                spec = self._spec(record)
                self._embedder = record.id, load_embedder(spec, self._api_key(spec))
            return self._embedder[1]

    def index(self, record: SearchIndex) -> ChunkIndex:
        with self._opening:
            if self._index is None or self._index[0] != record.id:
                index = connect_index(self._installation, record.id, self._spec(record))
                self._index = record.id, index
            return self._index[1]

    def _spec(self, record: SearchIndex) -> EmbedderSpec:
        recorded = EmbedderSpec(cast(Any, record.backend), record.model, record.base_url)
        configured = self._installation.settings.embedder_spec
        # An endpoint may move without changing its vectors.
        return configured if model_label(configured) == model_label(recorded) else recorded

    def _api_key(self, spec: EmbedderSpec) -> str | None:
        """A key goes only to the endpoint that it was set for."""
        settings = self._installation.settings
        if (spec.backend, spec.base_url) == (
            settings.embedding_backend,
            settings.embedding_base_url,
        ):
            return reveal(settings.embedding_api_key)
        return reveal(self._installation.settings_of(IngestionSettings).previous_embedding_api_key)
