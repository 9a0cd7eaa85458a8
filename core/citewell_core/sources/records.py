"""The tables of sources and of who may read them."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from citewell_core.database import CreatedAt, Id, Record
from citewell_core.people.records import User
from citewell_core.projects.records import Project


class SourceType(StrEnum):
    FILE = "file"
    URL = "url"


class SourceState(StrEnum):
    PENDING = "pending"  # Its first ingestion is under way.
    READY = "ready"
    FAILED = "failed"  # Its first ingestion failed: it shows only in the history, for a retry.
    TRASHED = "trashed"  # Deleted by a person or a sync, and restorable for a while.
    DELETED = "deleted"  # Shows nowhere, and waits for the sweep to remove its data.


class Source(Record):
    __tablename__ = "sources"
    __table_args__ = (
        UniqueConstraint("project_id", "origin"),
        Index(None, "project_id", "state", "created_at"),
    )

    ref: Mapped[Id]
    # No cascade: the sweep must see a deleted project's sources to remove their stored data.
    project_id: Mapped[str]
    type: Mapped[SourceType]
    state: Mapped[SourceState] = mapped_column(default=SourceState.PENDING)
    name: Mapped[str]
    folder: Mapped[str] = mapped_column(default="/")
    """Starts and ends with a slash, so that "inside a folder" is a prefix test."""
    origin: Mapped[str | None]
    """The full path or address by which `ingest` and sync know it again; none for an upload."""
    filename: Mapped[str | None]
    url: Mapped[str | None]
    live: Mapped[bool] = mapped_column(default=False)
    problem: Mapped[str | None]
    """Why the file at `origin` could not be read, while its earlier content is still searched."""

    description: Mapped[str] = mapped_column(default="")
    description_by_user: Mapped[bool] = mapped_column(default=False)
    language: Mapped[str] = mapped_column(default="")
    language_by_user: Mapped[bool] = mapped_column(default=False)
    tags: Mapped[list[str]] = mapped_column(default=list)
    top_k: Mapped[int] = mapped_column(default=5)
    similarity: Mapped[float] = mapped_column(default=0.0)
    is_global: Mapped[bool] = mapped_column(default=True)

    # What searches see. The switch sets these together.
    active_build_id: Mapped[str | None] = mapped_column(unique=True)
    revision: Mapped[int] = mapped_column(default=0)
    chunk_count: Mapped[int] = mapped_column(default=0)
    page_count: Mapped[int | None]
    updated_at: Mapped[CreatedAt]

    created_by: Mapped[str | None] = mapped_column(ForeignKey(User.id, ondelete="SET NULL"))
    created_at: Mapped[CreatedAt]
    removed_at: Mapped[datetime | None]


class CatalogueVersion(Record):
    """Changes with whatever a project's searches may see, so that scopes can be cached."""

    __tablename__ = "catalogue_versions"

    project_id: Mapped[str] = mapped_column(
        ForeignKey(Project.id, ondelete="CASCADE"), primary_key=True
    )
    version: Mapped[str]


class Restriction(Record):
    """Hides one source, or everything inside a folder, from all but its readers.

    With both a source and a folder, it is that folder's restriction, kept by a source that left.
    """

    __tablename__ = "restrictions"
    __table_args__ = (Index(None, "project_id", "source_ref"),)

    id: Mapped[Id]
    project_id: Mapped[str] = mapped_column(ForeignKey(Project.id, ondelete="CASCADE"))
    source_ref: Mapped[str | None] = mapped_column(
        ForeignKey(Source.ref, ondelete="CASCADE"), index=True
    )
    folder: Mapped[str | None]
    unconfirmed: Mapped[bool] = mapped_column(default=False)
    """A sync set it because it could not tell, and nobody has said yet whether it should stay."""
    readers: Mapped[list["Reader"]] = relationship(cascade="all, delete-orphan")


class Reader(Record):
    __tablename__ = "restriction_readers"

    restriction_id: Mapped[str] = mapped_column(
        ForeignKey(Restriction.id, ondelete="CASCADE"), primary_key=True
    )
    principal: Mapped[str] = mapped_column(primary_key=True)
    """No foreign key: a restriction whose readers are all gone must go on hiding its source."""


class RestrictedTombstone(Record):
    """A source that was restricted when it was deleted. What was derived from it stays hidden."""

    __tablename__ = "restricted_tombstones"

    source_ref: Mapped[str] = mapped_column(primary_key=True)
