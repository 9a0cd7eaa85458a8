"""The tables of the logs. Entries have no foreign keys, since they outlive their users."""

from datetime import datetime
from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from citewell_core.database import Record, now


class Entry:
    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[str | None] = mapped_column(index=True)
    username: Mapped[str]
    succeeded: Mapped[bool]
    address: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now, index=True)


class LoginEntry(Entry, Record):
    __tablename__ = "login_log"

    method: Mapped[str]
    message: Mapped[str]
    user_agent: Mapped[str]


class OperationEntry(Entry, Record):
    __tablename__ = "operation_log"

    operation: Mapped[str]
    method: Mapped[str]
    path: Mapped[str]
    arguments: Mapped[dict[str, Any]]
    status: Mapped[int]
    duration_ms: Mapped[int]
