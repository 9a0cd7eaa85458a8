"""A project's ingestions as its members see them, and cancelling, retrying and restoring."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ColumnElement, Select, func, select

from citewell_core import files
from citewell_core.context import Context
from citewell_core.errors import Conflict, NotFound
from citewell_core.ingestion.failures import CANCELLED
from citewell_core.ingestion.queue import IS_OPEN, enqueue, fail, latest_revision
from citewell_core.ingestion.records import Revision, Stage
from citewell_core.people.permissions import Permission
from citewell_core.people.records import User
from citewell_core.projects.access import require_project
from citewell_core.projects.records import ProjectRole
from citewell_core.schema import Name, Page, Paging, Schema
from citewell_core.sources.access import readable
from citewell_core.sources.paths import bring_back
from citewell_core.sources.records import Source, SourceState

DAGSTER_PATH = "/dagster"

_STATES: dict[str, ColumnElement[bool]] = {
    "active": IS_OPEN,
    "finished": Revision.stage == Stage.FINISHED,
    "failed": Revision.stage == Stage.FAILED,
}


class IngestionQuery(Paging):
    ref: Name | None = None
    state: Literal["active", "finished", "failed"] | None = None
    """Active is waiting or running."""


class IngestionView(Schema):
    id: str
    ref: str
    name: str
    folder: str
    filename: str
    url: str | None
    revision: int
    size: int
    stage: Stage
    progress: float | None
    message: str | None
    """Why it failed or waits."""
    warnings: list[str]
    page_count: int | None
    current: bool
    """Whether searches see this revision."""
    can_cancel: bool
    can_retry: bool
    can_restore: bool
    run_id: str | None
    run_url: str | None
    """The run's page in Dagster, for those who may open it."""
    created_by: str | None
    created_at: datetime
    finished_at: datetime | None


def list_ingestions(ctx: Context, project_id: str, query: IngestionQuery) -> Page[IngestionView]:
    """Newest first, except that of the active ones, those that run come first."""
    require_project(ctx, project_id, ProjectRole.VIEWER)
    rows = _visible(ctx, project_id).where(Revision.number > 0)
    if query.ref:
        rows = rows.where(Revision.source_ref == query.ref)
    if query.state:
        rows = rows.where(_STATES[query.state])
    total = ctx.db.execute(rows.with_only_columns(func.count())).scalar_one()
    if query.state == "active":
        rows = rows.order_by(Revision.stage == Stage.INITIALIZING)
    newest = rows.order_by(Revision.created_at.desc(), Revision.id)
    found = ctx.db.execute(newest.offset(query.offset).limit(query.limit))
    return Page(items=[_view(ctx, *row) for row in found], total=total)


def get_ingestion(ctx: Context, project_id: str, ingestion_id: str) -> IngestionView:
    return _view(ctx, *_require(ctx, project_id, ingestion_id, ProjectRole.VIEWER))


def cancel_ingestion(ctx: Context, project_id: str, ingestion_id: str) -> IngestionView:
    revision, source, _ = _require(ctx, project_id, ingestion_id, ProjectRole.EDITOR)
    if not fail(ctx.db, source.ref, CANCELLED, Revision.id == revision.id):
        raise Conflict("This ingestion has already ended.")
    return get_ingestion(ctx, project_id, ingestion_id)


def retry_ingestion(ctx: Context, project_id: str, ingestion_id: str) -> IngestionView:
    """Ingests a failed revision's file again, as the source's next revision."""
    revision, source, _ = _require(ctx, project_id, ingestion_id, ProjectRole.EDITOR)
    if revision.stage is not Stage.FAILED:
        raise Conflict("Only a failed ingestion can be retried.")
    if source.revision > revision.number:
        raise Conflict("A later revision of this source has been published since.")
    return _ingest_again(ctx, source, revision)


def restore_ingestion(ctx: Context, project_id: str, ingestion_id: str) -> IngestionView:
    """Publishes an earlier revision's file again, as the source's next revision."""
    revision, source, _ = _require(ctx, project_id, ingestion_id, ProjectRole.EDITOR)
    if revision.stage is not Stage.FINISHED or revision.number == source.revision:
        raise Conflict("Only an earlier, finished revision can be restored.")
    return _ingest_again(ctx, source, revision)


def _ingest_again(ctx: Context, source: Source, revision: Revision) -> IngestionView:
    again = latest_revision(ctx.db, source.ref) or revision
    if again.finished_at or again.content_hash != revision.content_hash:  # Not a double click.
        original = _stored_afresh(ctx, revision)
        bring_back(ctx, source)
        again = enqueue(ctx, source, original, revision.filename, url=revision.url)
    return get_ingestion(ctx, source.project_id, again.id)


def _stored_afresh(ctx: Context, revision: Revision) -> files.Original:
    """A new copy, which the sweep cannot take along with the old revision."""
    ref = revision.source_ref
    if revision.url and revision.stage is Stage.FAILED:
        return files.UNFETCHED  # A page that failed is fetched again.
    with files.open_original(ctx.installation, ref, revision.content_hash) as content:
        return files.store_original(ctx.installation, ref, content)


def _visible(ctx: Context, project_id: str) -> Select[Revision, Source, str]:
    return (
        select(Revision, Source, User.display_name)
        .join_from(Revision, Source)
        .outerjoin(User, User.id == Revision.created_by)
        .where(readable(ctx.actor, project_id), Source.state != SourceState.TRASHED)
    )


def _require(
    ctx: Context, project_id: str, ingestion_id: str, least: ProjectRole
) -> tuple[Revision, Source, str | None]:
    require_project(ctx, project_id, least)
    row = ctx.db.execute(_visible(ctx, project_id).where(Revision.id == ingestion_id)).first()
    if row is None:
        raise NotFound(f"There is no ingestion {ingestion_id!r} in this project.")
    revision, source, creator = row
    return revision, source, creator


def _view(ctx: Context, revision: Revision, source: Source, creator: str | None) -> IngestionView:
    number = revision.number if revision.number > 0 else source.revision
    current = number == source.revision
    sees_run = revision.run_id and ctx.actor.can(Permission.DAGSTER)
    return IngestionView(
        id=revision.id,
        ref=source.ref,
        name=source.name,
        folder=source.folder,
        filename=revision.filename,
        url=revision.url,
        revision=number,
        size=revision.size,
        stage=revision.stage,
        progress=revision.progress,
        message=None if revision.stage is Stage.FINISHED else revision.message,
        warnings=revision.warnings,
        page_count=revision.page_count,
        current=current,
        can_cancel=revision.finished_at is None,
        can_retry=revision.stage is Stage.FAILED and revision.number > source.revision,
        can_restore=revision.stage is Stage.FINISHED and not current,
        run_id=revision.run_id,
        run_url=f"{DAGSTER_PATH}/runs/{revision.run_id}" if sees_run else None,
        created_by=creator,
        created_at=revision.created_at,
        finished_at=revision.finished_at,
    )
