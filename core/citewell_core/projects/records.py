"""The tables of accounts, their projects, and who belongs to each or is invited to."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from citewell_core.database import CreatedAt, Id, Record
from citewell_core.people.records import Department, User, user_key

DEFAULT_ACCOUNT = "default"
DEFAULT_PROJECT = "default"


class ProjectRole(StrEnum):
    """From least to most."""

    VIEWER = "viewer"
    EDITOR = "editor"
    OWNER = "owner"

    @property
    def rank(self) -> int:
        return list(ProjectRole).index(self)


class Account(Record):
    __tablename__ = "accounts"

    id: Mapped[Id]
    name: Mapped[str]
    owner_id: Mapped[str | None] = mapped_column(ForeignKey(User.id, ondelete="SET NULL"))
    created_at: Mapped[CreatedAt]


class Project(Record):
    __tablename__ = "projects"

    id: Mapped[Id]
    account_id: Mapped[str] = mapped_column(ForeignKey(Account.id), default=DEFAULT_ACCOUNT)
    name: Mapped[str]
    description: Mapped[str] = mapped_column(default="")
    created_at: Mapped[CreatedAt]


class Member(Record):
    __tablename__ = "members"

    project_id: Mapped[str] = mapped_column(
        ForeignKey(Project.id, ondelete="CASCADE"), primary_key=True
    )
    user_id: Mapped[str] = mapped_column(user_key(), primary_key=True, index=True)
    role: Mapped[ProjectRole]
    mapped: Mapped[bool] = mapped_column(default=False)
    """Granted by an issuer's claim, and so withdrawn with it."""


class Invitation(Record):
    __tablename__ = "invitations"

    id: Mapped[Id]
    token_hash: Mapped[str] = mapped_column(unique=True)
    note: Mapped[str]
    project_id: Mapped[str] = mapped_column(ForeignKey(Project.id, ondelete="CASCADE"))
    role: Mapped[ProjectRole]
    role_ids: Mapped[list[str]]
    department_id: Mapped[str | None] = mapped_column(
        ForeignKey(Department.id, ondelete="SET NULL")
    )
    invited_by: Mapped[str] = mapped_column(user_key())
    expires_at: Mapped[datetime]
    created_at: Mapped[CreatedAt]
