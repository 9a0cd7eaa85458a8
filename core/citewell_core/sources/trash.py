"""Sources that a person deleted or a sync removed. They can be restored for a while."""

from datetime import datetime, timedelta

from sqlalchemy import select

from citewell_core.context import Context
from citewell_core.database import now
from citewell_core.errors import Conflict
from citewell_core.files import Original
from citewell_core.ingestion.queue import enqueue, latest_revision, lock_source
from citewell_core.ingestion.settings import IngestionSettings
from citewell_core.projects.access import require_project
from citewell_core.projects.records import ProjectRole
from citewell_core.schema import Page, Paging, Schema, paginate
from citewell_core.sources.access import readable, require_source
from citewell_core.sources.editing import Selection, erase_sources
from citewell_core.sources.paths import bring_back
from citewell_core.sources.records import Source, SourceState, SourceType

TRASHED = (SourceState.TRASHED,)


class TrashedSource(Schema):
    ref: str
    name: str
    type: SourceType
    folder: str
    removed_at: datetime
    restorable_until: datetime


def list_trash(ctx: Context, project_id: str, paging: Paging) -> Page[TrashedSource]:
    """Latest first."""
    require_project(ctx, project_id, ProjectRole.VIEWER)
    kept = timedelta(days=ctx.installation.settings_of(IngestionSettings).history_days)
    trashed = (
        select(Source)
        .where(readable(ctx.actor, project_id), Source.state == SourceState.TRASHED)
        .order_by(Source.removed_at.desc(), Source.ref)
    )

    def view(source: Source) -> TrashedSource:
        removed_at = source.removed_at or now()
        return TrashedSource(
            ref=source.ref,
            name=source.name,
            type=source.type,
            folder=source.folder,
            removed_at=removed_at,
            restorable_until=removed_at + kept,
        )

    return paginate(ctx.db, trashed, paging, view)


def restore_sources(ctx: Context, project_id: str, selection: Selection) -> None:
    """They are searchable again at once, with their settings and restrictions."""
    for ref in dict.fromkeys(selection.refs):
        source = require_source(ctx, project_id, ref, ProjectRole.EDITOR, TRASHED)
        if lock_source(ctx.db, ref) is not SourceState.TRASHED:
            raise Conflict(f"The source {source.name!r} has just left the trash.")
        bring_back(ctx, source)
        if source.state is SourceState.PENDING:  # It was removed during its first ingestion.
            last = latest_revision(ctx.db, ref)
            if last is None:
                raise Conflict(f"The content of {source.name!r} is no longer stored.")
            enqueue(
                ctx, source, Original(last.content_hash, last.size), last.filename, url=last.url
            )


def delete_from_trash(ctx: Context, project_id: str, selection: Selection) -> None:
    erase_sources(ctx, project_id, selection, TRASHED)
