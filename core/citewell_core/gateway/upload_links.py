"""One-time links through which a program adds a file that its user has confirmed."""

from datetime import datetime, timedelta
from typing import BinaryIO

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from citewell_core.context import Context
from citewell_core.database import now
from citewell_core.errors import NotFound
from citewell_core.gateway.admission import acted_for
from citewell_core.gateway.records import McpCredential, UploadLink
from citewell_core.gateway.settings import GatewaySettings
from citewell_core.ingestion.records import Revision
from citewell_core.installation import Installation
from citewell_core.people.actor import Actor
from citewell_core.people.secrets import hash_token, matches, new_token
from citewell_core.projects.access import require_project
from citewell_core.projects.records import ProjectRole
from citewell_core.schema import Schema
from citewell_core.sources.schemas import NewSource
from citewell_core.sources.uploads import accepted_filename, add_file

_GONE = "This upload link has expired or has already been used. Ask for a new one."


class IssuedUploadLink(Schema):
    path: str
    expires_at: datetime


def create_upload_link(
    ctx: Context, credential_id: str, project_id: str, filename: str, details: NewSource
) -> IssuedUploadLink:
    require_project(ctx, project_id, ProjectRole.EDITOR)
    if ctx.db.get(McpCredential, credential_id) is None:
        raise NotFound("The credential that asked for this upload has been deleted.")
    seconds = ctx.installation.settings_of(GatewaySettings).mcp_upload_seconds
    token, expires_at = new_token("cwu"), now() + timedelta(seconds=seconds)
    ctx.db.execute(delete(UploadLink).where(UploadLink.expires_at <= now()))
    link = UploadLink(
        user_id=ctx.actor.id,
        token_hash=hash_token(token),
        expires_at=expires_at,
        credential_id=credential_id,
        project_id=project_id,
        filename=accepted_filename(filename),
        details=details.model_dump(mode="json"),
    )
    ctx.db.add(link)
    return IssuedUploadLink(path=f"/api/v1/ai/mcp/uploads/{token}", expires_at=expires_at)


def uploader(installation: Installation, token: str) -> Actor:
    """Whose link it is, so that a bad one can be refused before the file is read."""
    with installation.transaction() as db:
        return _open(installation, db, token)[1]


def use_upload_link(installation: Installation, token: str, content: BinaryIO) -> Revision:
    """A file that is refused does not use the link up."""
    with installation.transaction() as db:
        link, actor = _open(installation, db, token)
        ctx, details = Context(installation, db, actor), NewSource.model_validate(link.details)
        revision = add_file(ctx, link.project_id, content, link.filename, details)
        # Claimed last, since storing the file is too slow for a write transaction.
        if not db.scalar(delete(UploadLink).filter_by(id=link.id).returning(UploadLink.id)):
            raise NotFound(_GONE)
        return revision


def _open(installation: Installation, db: Session, token: str) -> tuple[UploadLink, Actor]:
    link = db.scalar(select(UploadLink).where(matches(UploadLink, token)))
    credential = db.get(McpCredential, link.credential_id) if link else None
    if link is None or credential is None or not credential.allow_write:
        raise NotFound(_GONE)
    return link, acted_for(installation, db, credential, link.user_id)
