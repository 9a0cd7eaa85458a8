"""The tables of people, of what they may do, and of their credentials."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from citewell_core.database import CreatedAt, Id, Record


class DataScope(StrEnum):
    """Whose rows a role reaches among people, departments and logs."""

    ALL = "all"
    DEPARTMENT = "department"
    DEPARTMENT_AND_BELOW = "department_and_below"
    CHOSEN = "chosen"
    SELF = "self"


class EmailVerifier(StrEnum):
    ISSUER = "issuer"
    ADMINISTRATOR = "administrator"


class Department(Record):
    __tablename__ = "departments"

    id: Mapped[Id]
    name: Mapped[str]
    parent_id: Mapped[str | None] = mapped_column(ForeignKey("departments.id"), index=True)
    # No foreign key, which would make a cycle with users. Deleting a user clears it.
    leader_id: Mapped[str | None]
    enabled: Mapped[bool] = mapped_column(default=True)
    created_at: Mapped[CreatedAt]


class Role(Record):
    __tablename__ = "roles"

    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    description: Mapped[str] = mapped_column(default="")
    enabled: Mapped[bool] = mapped_column(default=True)
    permissions: Mapped[list[str]] = mapped_column(default=list)
    data_scope: Mapped[DataScope] = mapped_column(default=DataScope.SELF)
    department_ids: Mapped[list[str]] = mapped_column(default=list)
    menu_ids: Mapped[list[str]] = mapped_column(default=list)
    created_at: Mapped[CreatedAt]


class Menu(Record):
    __tablename__ = "menus"

    id: Mapped[Id]
    title: Mapped[str]
    path: Mapped[str]
    group: Mapped[str]
    position: Mapped[int]
    enabled: Mapped[bool] = mapped_column(default=True)
    built_in: Mapped[bool] = mapped_column(default=False)
    permission: Mapped[str | None]


class User(Record):
    __tablename__ = "users"
    __table_args__ = (UniqueConstraint("issuer", "subject"),)

    id: Mapped[Id]
    username: Mapped[str] = mapped_column(unique=True)
    display_name: Mapped[str]
    email: Mapped[str | None]
    email_verified_by: Mapped[EmailVerifier | None]
    """Without one the address is only a claim, and nobody may be matched by it."""
    enabled: Mapped[bool] = mapped_column(default=True)
    is_staff: Mapped[bool] = mapped_column(default=False)
    is_superuser: Mapped[bool] = mapped_column(default=False)
    department_id: Mapped[str | None] = mapped_column(ForeignKey(Department.id), index=True)
    password_hash: Mapped[str | None]
    # Who an OIDC issuer says this is.
    issuer: Mapped[str | None]
    subject: Mapped[str | None]
    sign_in_roles: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """The role claims of the last ID token and UserInfo, which access tokens may leave out."""
    last_sign_in_at: Mapped[datetime | None]
    created_at: Mapped[CreatedAt]

    roles: Mapped[list["UserRole"]] = relationship(cascade="all, delete-orphan")


def user_key() -> ForeignKey:
    """For rows that go when their user does."""
    return ForeignKey(User.id, ondelete="CASCADE")


class UserRole(Record):
    __tablename__ = "user_roles"

    user_id: Mapped[str] = mapped_column(user_key(), primary_key=True)
    role_id: Mapped[str] = mapped_column(ForeignKey(Role.id, ondelete="CASCADE"), primary_key=True)
    mapped: Mapped[bool] = mapped_column(default=False)
    """Granted by an issuer's claim, and so withdrawn with it."""


class Secret:
    """The columns of a secret that stands for a user. Only its hash is kept."""

    id: Mapped[Id]
    user_id: Mapped[str] = mapped_column(ForeignKey(User.id, ondelete="CASCADE"), index=True)
    token_hash: Mapped[str] = mapped_column(unique=True)
    expires_at: Mapped[datetime | None]
    created_at: Mapped[CreatedAt]


class ApiToken(Secret, Record):
    __tablename__ = "api_tokens"

    name: Mapped[str]


class BrowserSession(Secret, Record):
    __tablename__ = "browser_sessions"

    address: Mapped[str]
    user_agent: Mapped[str]


class PasswordLink(Secret, Record):
    """Lets its holder choose the user's password, once."""

    __tablename__ = "password_links"
