"""Putting revisions into the queue, and taking them out of it unfinished."""

from sqlalchemy import ColumnElement, exists, func, or_, select, update
from sqlalchemy.orm import Session

from citewell_core.context import Context
from citewell_core.database import now
from citewell_core.errors import NotFound
from citewell_core.files import Original
from citewell_core.ingestion import bells
from citewell_core.ingestion.records import Revision, Stage
from citewell_core.ingestion.reserve import make_room
from citewell_core.installation import Installation, after_commit
from citewell_core.projects.records import Project
from citewell_core.sources.records import Source, SourceState

SOURCE_DELETED = "The source was deleted."
UNCHANGED = "The page has not changed."
OUTDATED = "Its file has changed but could not be read, so its earlier text is still searched."

IS_OPEN = Revision.finished_at.is_(None)
SOURCE_IS_GONE = or_(
    Source.state == SourceState.DELETED, ~exists().where(Project.id == Source.project_id)
)


def enqueue(
    ctx: Context,
    source: Source,
    original: Original,
    filename: str,
    *,
    bulk: bool = False,
    url: str | None = None,
) -> Revision:
    """The caller has checked that the actor may change `source`."""
    return add_revision(
        ctx.installation,
        ctx.db,
        source,
        original,
        filename,
        created_by=ctx.actor.id,
        bulk=bulk,
        url=url,
    )


def add_revision(
    installation: Installation,
    db: Session,
    source: Source,
    original: Original,
    filename: str,
    *,
    created_by: str | None,
    bulk: bool = False,
    url: str | None = None,
) -> Revision:
    db.flush()
    state = lock_source(db, source.ref)
    if state in (None, SourceState.DELETED):
        raise NotFound(SOURCE_DELETED)
    if state is SourceState.FAILED:
        db.execute(update(Source).filter_by(ref=source.ref).values(state=SourceState.PENDING))
    latest = db.scalar(select(func.max(Revision.number)).filter_by(source_ref=source.ref))
    if latest and not bulk:  # Revisions run in order, so the earlier ones leave the import too.
        earlier = update(Revision).where(Revision.source_ref == source.ref, IS_OPEN)
        db.execute(earlier.values(bulk=False))
    revision = Revision(
        source_ref=source.ref,
        number=(latest or 0) + 1,
        content_hash=original.hash,
        size=original.size,
        filename=filename,
        bulk=bulk,
        url=url,
        created_by=created_by,
    )
    db.add(revision)
    db.flush()
    wake_workers(installation, db)
    return revision


def latest_revision(db: Session, ref: str) -> Revision | None:
    newest = select(Revision).filter_by(source_ref=ref).order_by(Revision.number.desc())
    return db.scalar(newest.limit(1))


def source_removed(ctx: Context, ref: str) -> None:
    """Ends the source's ingestions, and has its data swept away if its state is DELETED."""
    make_room(ctx.installation.settings.home)
    ctx.db.flush()
    fail(ctx.db, ref, SOURCE_DELETED)
    wake_workers(ctx.installation, ctx.db)


def wake_workers(installation: Installation, db: Session) -> None:
    after_commit(db, lambda: bells.ring(installation))


def lock_source(db: Session, ref: str) -> SourceState | None:
    """Makes other writers of this source and its revisions wait for the transaction."""
    touch = update(Source).filter_by(ref=ref).values(state=Source.state).returning(Source.state)
    return db.scalar(touch, execution_options={"synchronize_session": False})


def fail(db: Session, ref: str, reason: str, *which: ColumnElement[bool]) -> bool:
    """Ends the source's open revisions, or those that `which` picks. Tells if there were any."""
    lock_source(db, ref)
    ended = db.scalars(
        update(Revision)
        .where(Revision.source_ref == ref, IS_OPEN, *which)
        .values(stage=Stage.FAILED, progress=None, message=reason, finished_at=now())
        .returning(Revision.id)
    ).all()
    db.execute(
        update(Source)
        .filter_by(ref=ref, state=SourceState.PENDING)
        .where(~exists().where(Revision.source_ref == ref, IS_OPEN))
        .values(state=SourceState.FAILED)
    )
    if ended:
        note_outdated(db, ref, reason)
    return bool(ended)


def note_outdated(db: Session, ref: str, reason: str) -> None:
    """For a source that follows a file on disk: nobody may be watching when its ingestion fails."""
    follows_a_file = Source.origin.is_not(None), Source.revision > 0
    db.execute(
        update(Source)
        .filter_by(ref=ref)
        .where(*follows_a_file)
        .values(problem=f"{OUTDATED} {reason}")
    )
