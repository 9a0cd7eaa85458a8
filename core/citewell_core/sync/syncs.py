"""Saves, lists and stops syncs. They read the server's disk, so all of it is for superusers."""

from datetime import datetime
from pathlib import Path

from pydantic import Field
from sqlalchemy import select

from citewell_core.context import Context
from citewell_core.errors import Conflict, Denied, Invalid, NotFound
from citewell_core.ingestion.queue import wake_workers
from citewell_core.projects.access import require_project
from citewell_core.projects.records import ProjectRole
from citewell_core.schema import Schema, ShortText
from citewell_core.sources.access import LISTED, inside
from citewell_core.sources.records import Source
from citewell_core.sources.restrictions import FolderReaders, restrict_folder
from citewell_core.sources.schemas import Readers, normalise_folder
from citewell_core.sources.unconfirmed import list_unconfirmed
from citewell_core.sources.uploads import storable
from citewell_core.sync.changes import settle_missing
from citewell_core.sync.records import Sync

_NAMED_HELD = 50
_REFS_PER_QUERY = 5000


class NewSync(Schema):
    folder: ShortText = Field(description="A full path on the server.")
    readers: Readers = []


class HeldDecision(Schema):
    remove: bool = Field(description="Move them to the trash, or else keep them.")
    count: int = Field(description="How many were shown, so that no more than those are removed.")


class SkippedFile(Schema):
    path: str
    reason: str


class SyncView(Schema):
    id: str
    folder: str
    checked_at: datetime | None
    problem: str | None
    file_count: int
    skipped_count: int
    skipped: list[SkippedFile] = Field(description="The first 200.")
    held_count: int = Field(description="Sources whose files are gone, too many to remove unasked.")
    held_names: list[str] = Field(description="The first 50.")
    outdated_count: int = Field(description="Sources whose changed files could not be read.")
    outdated: list[SkippedFile] = Field(description="The first 50.")
    unconfirmed_count: int = Field(description="Files and folders hidden until someone answers.")


def require_superuser(ctx: Context) -> None:
    if not ctx.actor.is_superuser:
        raise Denied("Only a superuser may work with folders on the server.")


def open_sync(ctx: Context, project_id: str, details: NewSync) -> Sync:
    """The folder's record, made on first use. Its restriction holds before any file is read."""
    require_superuser(ctx)
    require_project(ctx, project_id, ProjectRole.EDITOR)
    folder = str(_existing_folder(details.folder))
    sync = ctx.db.scalar(select(Sync).filter_by(project_id=project_id, folder=folder))
    sync = sync or Sync(project_id=project_id, folder=folder)
    sync.user_id = ctx.actor.id
    ctx.db.add(sync)
    if details.readers:
        restrict_folder(ctx, project_id, FolderReaders(folder=folder, readers=details.readers))
    ctx.db.flush()
    return sync


def save_sync(ctx: Context, project_id: str, details: NewSync) -> SyncView:
    sync = open_sync(ctx, project_id, details)
    sync.saved = True
    wake_workers(ctx.installation, ctx.db)
    return view_sync(ctx, sync)


def list_syncs(ctx: Context, project_id: str) -> list[SyncView]:
    require_superuser(ctx)
    require_project(ctx, project_id, ProjectRole.VIEWER)
    saved = select(Sync).filter_by(project_id=project_id, saved=True).order_by(Sync.folder)
    return [view_sync(ctx, sync) for sync in ctx.db.scalars(saved)]


def stop_sync(ctx: Context, project_id: str, sync_id: str) -> None:
    """Its sources stay."""
    _require_sync(ctx, project_id, sync_id).saved = False


def decide_held(ctx: Context, project_id: str, sync_id: str, decision: HeldDecision) -> SyncView:
    sync = _require_sync(ctx, project_id, sync_id)
    refs = sync.held_refs
    if decision.count != len(refs):
        raise Conflict(f"The folder has changed: {len(refs)} files are missing now.")
    for start in range(0, len(refs), _REFS_PER_QUERY):
        some = select(Source).where(Source.ref.in_(refs[start : start + _REFS_PER_QUERY]))
        settle_missing(ctx, sync.id, ctx.db.scalars(some).all(), remove=decision.remove)
    sync.held_refs = []
    return view_sync(ctx, sync)


def _existing_folder(text: str) -> Path:
    folder = Path(text)
    if not folder.is_absolute():
        raise Invalid("Give the folder's full path, such as /srv/handbook.")
    try:
        folder = folder.resolve(strict=True)
    except (OSError, RuntimeError) as error:
        raise Invalid(f"The folder {text} is missing or cannot be read.") from error
    if not folder.is_dir():
        raise Invalid(f"{text} is not a folder.")
    if storable(str(folder)) != str(folder):
        raise Invalid("The folder's own path must be valid UTF-8.")
    return folder


def _require_sync(ctx: Context, project_id: str, sync_id: str) -> Sync:
    require_superuser(ctx)
    sync = ctx.db.scalar(select(Sync).filter_by(id=sync_id, project_id=project_id))
    if sync is None:
        raise NotFound(f"There is no sync {sync_id!r} in this project.")
    return sync


def view_sync(ctx: Context, sync: Sync) -> SyncView:
    names = select(Source.name).where(Source.ref.in_(sync.held_refs[:_NAMED_HELD]))
    root = normalise_folder(sync.folder)
    mirrored = Source.project_id == sync.project_id, inside(root), Source.state.in_(LISTED)
    troubled = select(Source.origin, Source.problem).where(*mirrored, Source.problem != "")
    outdated = ctx.db.execute(troubled.order_by(Source.origin)).all()
    return SyncView(
        id=sync.id,
        folder=sync.folder,
        checked_at=sync.checked_at,
        problem=sync.problem,
        file_count=sync.file_count,
        skipped_count=sync.skipped_count,
        skipped=[SkippedFile(**entry) for entry in sync.skipped],
        held_count=len(sync.held_refs),
        held_names=sorted(ctx.db.scalars(names)),
        outdated_count=len(outdated),
        outdated=[
            SkippedFile(path=str(origin).removeprefix(root), reason=str(problem))
            for origin, problem in outdated[:_NAMED_HELD]
        ],
        unconfirmed_count=list_unconfirmed(ctx, sync.project_id, root).count,
    )
