"""The table of rate limits' counters."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from citewell_core.database import Record


class RateWindow(Record):
    __tablename__ = "rate_windows"

    key: Mapped[str] = mapped_column(primary_key=True)
    taken: Mapped[int]
    ends_at: Mapped[datetime] = mapped_column(index=True)
