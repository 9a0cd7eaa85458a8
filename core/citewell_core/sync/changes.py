"""What a renamed or removed file does to its source."""

from collections.abc import Iterable
from pathlib import Path, PurePath

from sqlalchemy import update
from sqlalchemy.orm import Session

from citewell_core.context import Context
from citewell_core.database import upsert
from citewell_core.ingestion.queue import lock_source
from citewell_core.ingestion.records import Revision
from citewell_core.sources.editing import apply_changes, trash_source
from citewell_core.sources.inheriting import move_source
from citewell_core.sources.paths import origin_of
from citewell_core.sources.records import Source, SourceState
from citewell_core.sources.schemas import SourceChanges, normalise_folder
from citewell_core.sources.uploads import accepted_filename
from citewell_core.sync.records import SyncedFile


def rename_source(ctx: Context, ref: str, path: Path) -> None:
    """Keeps its content, settings and restrictions, and a name that someone gave it."""
    if lock_source(ctx.db, ref) in (None, SourceState.DELETED):
        return
    source = ctx.db.get_one(Source, ref)
    before, filename = source.filename, accepted_filename(path.name)
    source.origin, source.filename = origin_of(path), filename
    move_source(ctx.db, source, normalise_folder(str(PurePath(source.origin).parent)))
    renamed = update(Revision).filter_by(source_ref=ref, filename=before)
    ctx.db.execute(renamed.values(filename=filename))
    if source.name == before:
        apply_changes(ctx, source, SourceChanges(name=filename))


def settle_missing(ctx: Context, sync_id: str, sources: Iterable[Source], *, remove: bool) -> None:
    """Either way, the sync leaves these sources alone until their files are back."""
    for source in sources:
        if source.origin:
            remember(ctx.db, SyncedFile(sync_id=sync_id, origin=source.origin))
            if remove:
                trash_source(ctx, source)


def remember(db: Session, file: SyncedFile) -> None:
    state = {"stamp": file.stamp, "content_hash": file.content_hash, "problem": file.problem}
    # These outlast a file's absence or failure, so that its restrictions can follow it.
    lasting = {"inode": file.inode, "source_ref": file.source_ref}
    state |= {name: value for name, value in lasting.items() if value}
    insert = upsert(db, SyncedFile).values(sync_id=file.sync_id, origin=file.origin, **state)
    db.execute(insert.on_conflict_do_update(index_elements=["sync_id", "origin"], set_=state))
