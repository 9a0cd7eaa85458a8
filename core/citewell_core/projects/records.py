"""The tables of projects and their members."""

from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from citewell_core.database import CreatedAt, Id, Record
from citewell_core.people.records import User

DEFAULT_PROJECT = "default"


class ProjectRole(StrEnum):
    VIEWER = "viewer"
    EDITOR = "editor"
    OWNER = "owner"


class Project(Record):
    __tablename__ = "projects"

    id: Mapped[Id]
    name: Mapped[str]
    created_at: Mapped[CreatedAt]


class Member(Record):
    __tablename__ = "members"

    project_id: Mapped[str] = mapped_column(
        ForeignKey(Project.id, ondelete="CASCADE"), primary_key=True
    )
    user_id: Mapped[str] = mapped_column(ForeignKey(User.id, ondelete="CASCADE"), primary_key=True)
    role: Mapped[ProjectRole]
