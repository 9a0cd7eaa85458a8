"""The folders that are mirrored, and what each of their files was like when last seen."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from citewell_core.database import CreatedAt, Id, Record
from citewell_core.people.records import User
from citewell_core.projects.records import Project


class Sync(Record):
    __tablename__ = "syncs"
    __table_args__ = (UniqueConstraint("project_id", "folder"),)

    id: Mapped[Id]
    project_id: Mapped[str] = mapped_column(ForeignKey(Project.id, ondelete="CASCADE"))
    folder: Mapped[str]
    saved: Mapped[bool] = mapped_column(default=False)
    """Whether the server keeps it running."""
    user_id: Mapped[str | None] = mapped_column(ForeignKey(User.id, ondelete="SET NULL"))
    """Whom it acts as."""
    created_at: Mapped[CreatedAt]

    checked_at: Mapped[datetime | None]
    problem: Mapped[str | None]
    file_count: Mapped[int] = mapped_column(default=0)
    skipped_count: Mapped[int] = mapped_column(default=0)
    skipped: Mapped[list[dict[str, Any]]] = mapped_column(default=list)
    held_refs: Mapped[list[str]] = mapped_column(default=list)
    """Sources whose files are gone, but too many to remove unasked."""
    missing_folders: Mapped[list[str]] = mapped_column(default=list)
    """Restricted folders that the last pass did not find, so that each is looked for only once."""


class SyncedFile(Record):
    """Outlives the file's source, so that a source that someone deleted does not come back."""

    __tablename__ = "synced_files"

    sync_id: Mapped[str] = mapped_column(ForeignKey(Sync.id, ondelete="CASCADE"), primary_key=True)
    origin: Mapped[str] = mapped_column(primary_key=True)
    stamp: Mapped[str | None]
    """Its size and times. None once its absence is dealt with, so a restored source stays."""
    content_hash: Mapped[str | None]
    inode: Mapped[str | None]
    source_ref: Mapped[str | None]
    problem: Mapped[str | None]
    """Why it could not be queued."""
