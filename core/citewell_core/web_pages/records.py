"""When each web page is fetched again, and how that last went."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from citewell_core.database import Record
from citewell_core.sources.records import Source


class ProblemKind(StrEnum):
    SHRUNK = "shrunk"  # It lost most of its text.
    GONE = "gone"  # 404 or 410.
    FAILING = "failing"  # Any other reason why it could not be read.


class WebPage(Record):
    __tablename__ = "web_pages"

    source_ref: Mapped[str] = mapped_column(
        ForeignKey(Source.ref, ondelete="CASCADE"), primary_key=True
    )
    schedule: Mapped[str]
    next_fetch_at: Mapped[datetime | None] = mapped_column(index=True)
    checked_at: Mapped[datetime | None]

    etag: Mapped[str | None]
    last_modified: Mapped[str | None]
    validated_hash: Mapped[str | None]
    """The stored content that the two above vouch for. They are sent only while it is kept."""

    problem: Mapped[str | None]
    problem_kind: Mapped[ProblemKind | None]
    problem_since: Mapped[datetime | None]
    held_excerpt: Mapped[str | None]
    held_html: Mapped[bytes | None] = mapped_column(deferred=True)
    """The shrunken page, so that accepting it publishes what the person was shown."""
