"""The tables of MCP credentials and of upload links."""

from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from citewell_core.database import CreatedAt, Id, Record
from citewell_core.people.records import Secret, User
from citewell_core.projects.records import Project

ANYONE = "*"


class McpCredential(Record):
    __tablename__ = "mcp_credentials"

    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    token_hash: Mapped[str] = mapped_column(unique=True)
    enabled: Mapped[bool] = mapped_column(default=True)
    act_as: Mapped[list[str]]
    """User ids, or `ANYONE`. A username could pass to someone else."""
    allow_superuser: Mapped[bool]
    allow_write: Mapped[bool]
    tools: Mapped[list[str] | None] = mapped_column(JSON(none_as_null=True))
    requests_per_minute: Mapped[int]
    issuer_id: Mapped[str | None] = mapped_column(ForeignKey(User.id, ondelete="SET NULL"))
    """Who was shown the token. It never reaches further than they do."""
    created_at: Mapped[CreatedAt]


class UploadLink(Secret, Record):
    """Lets its holder add one file as the user, once."""

    __tablename__ = "upload_links"

    credential_id: Mapped[str] = mapped_column(ForeignKey(McpCredential.id, ondelete="CASCADE"))
    project_id: Mapped[str] = mapped_column(ForeignKey(Project.id, ondelete="CASCADE"))
    filename: Mapped[str]
    details: Mapped[dict[str, Any]]
