"""The tables of ingestion. They are the queue, and they alone decide what is visible."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import BigInteger, ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from citewell_core.database import CreatedAt, Id, Record
from citewell_core.people.records import User
from citewell_core.sources.records import Source


class Stage(StrEnum):
    INITIALIZING = "Initializing"  # Waiting for a worker.
    UPLOADING = "Uploading"
    PARSING = "Parsing"
    INDEXING = "Indexing"
    FINISHED = "Finished"
    FAILED = "Failed"


class Revision(Record):
    """One version of a source's content, and the state of its ingestion."""

    __tablename__ = "revisions"
    __table_args__ = (
        UniqueConstraint("source_ref", "number"),
        Index(None, "finished_at", "bulk", "size"),
    )

    id: Mapped[Id]
    source_ref: Mapped[str] = mapped_column(ForeignKey(Source.ref, ondelete="CASCADE"))
    number: Mapped[int]
    """Below 0 once a page turned out unchanged. Such a row stays briefly, for those who wait."""
    content_hash: Mapped[str]
    size: Mapped[int] = mapped_column(BigInteger)
    filename: Mapped[str]
    url: Mapped[str | None]
    """A web page waits unfetched, with an empty hash."""
    bulk: Mapped[bool] = mapped_column(default=False)
    """Part of an import, so it gives way to single uploads."""

    stage: Mapped[Stage] = mapped_column(default=Stage.INITIALIZING)
    progress: Mapped[float | None]
    message: Mapped[str | None]
    warnings: Mapped[list[str]] = mapped_column(default=list)
    unread_with: Mapped[str | None]
    """If pages were left unread, the label of the settings that it was read with."""
    build_id: Mapped[str | None] = mapped_column(index=True)
    """Set by the switch, so only a revision that was published has one."""
    page_count: Mapped[int | None]
    run_id: Mapped[str | None]
    crashes: Mapped[int] = mapped_column(default=0)
    not_before: Mapped[CreatedAt]

    describe_at: Mapped[datetime | None] = mapped_column(index=True)
    """When a chat model should next be asked for a description."""
    describe_tries: Mapped[int] = mapped_column(default=0)

    created_by: Mapped[str | None] = mapped_column(ForeignKey(User.id, ondelete="SET NULL"))
    created_at: Mapped[CreatedAt]
    finished_at: Mapped[datetime | None]


class IndexState(StrEnum):
    SERVING = "serving"
    BUILDING = "building"  # `reindex` is filling it.
    RETIRED = "retired"


class SearchIndex(Record):
    """An index and the one model whose vectors it holds."""

    __tablename__ = "search_indexes"

    id: Mapped[str] = mapped_column(primary_key=True)
    """Derived from the model's name."""
    state: Mapped[IndexState]
    backend: Mapped[str]
    model: Mapped[str]
    base_url: Mapped[str | None]


class BuildState(StrEnum):
    RUNNING = "running"
    STAGED = "staged"  # Complete, in an index that does not serve yet.
    ACTIVE = "active"
    RETIRED = "retired"  # Replaced or abandoned, and perhaps still in its index.
    KEPT = "kept"  # Out of the index, and stored for as long as its revision is.


class Build(Record):
    """One attempt to make chunks and vectors of a revision."""

    __tablename__ = "builds"
    __table_args__ = (Index(None, "state", "sweep_at"),)

    id: Mapped[Id]
    source_ref: Mapped[str] = mapped_column(ForeignKey(Source.ref, ondelete="CASCADE"), index=True)
    revision_id: Mapped[str] = mapped_column(index=True)
    index_id: Mapped[str]
    state: Mapped[BuildState] = mapped_column(default=BuildState.RUNNING)
    sweep_at: Mapped[datetime | None]
    chunk_count: Mapped[int] = mapped_column(default=0)
    title: Mapped[str] = mapped_column(default="")
    embedded_name: Mapped[str] = mapped_column(default="")
    """The source's name as it went into the vectors."""

    # The labels that the index holds. Where they differ from the source's, the sweep relabels.
    name: Mapped[str] = mapped_column(default="")
    description: Mapped[str] = mapped_column(default="")
    language: Mapped[str] = mapped_column(default="")


class Lease(Record):
    """The right to work on one source. It ends when its holder dies or stops renewing it."""

    __tablename__ = "leases"

    subject: Mapped[str] = mapped_column(primary_key=True)
    """A source's ref, or the id of a run that concerns no one source."""
    run_id: Mapped[str] = mapped_column(unique=True)
    revision_id: Mapped[str | None]
    """The waiting revision that it was taken for; none for a run that Dagster launched."""
    holder: Mapped[str]
    expires_at: Mapped[datetime]


class RequestedRun(Record):
    """A run that Dagster launched (from its UI, a backfill or a schedule) for a warm worker."""

    __tablename__ = "requested_runs"

    run_id: Mapped[str] = mapped_column(primary_key=True)
    subject: Mapped[str]
    created_at: Mapped[CreatedAt] = mapped_column(index=True)
