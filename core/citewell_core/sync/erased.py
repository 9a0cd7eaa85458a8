"""A synced file whose source was erased is known only by a digest of its path.

That is enough to keep the source from coming back, and leaves no name in the database.
"""

import hashlib
from collections.abc import Iterable
from pathlib import PurePath

from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from citewell_core.ingestion.queue import SOURCE_IS_GONE
from citewell_core.sources.records import Source
from citewell_core.sync.records import Sync, SyncedFile
from citewell_core.sync.scan import Scan

_PREFIX = "erased:"


def forget_paths(db: Session) -> None:
    """Of every file whose source is gone."""
    has_source = exists().where(Source.ref == SyncedFile.source_ref, ~SOURCE_IS_GONE)
    named = select(SyncedFile, Sync).join(Sync).where(~SyncedFile.origin.startswith(_PREFIX))
    for file, sync in db.execute(named.where(SyncedFile.source_ref != "", ~has_source)).all():
        path = PurePath(file.origin)
        sync.skipped = [
            each for each in sync.skipped if PurePath(sync.folder, each["path"]) != path
        ]
        db.execute(delete(SyncedFile).filter_by(sync_id=sync.id, origin=_digest(file.origin)))
        file.origin, file.problem = _digest(file.origin), None


def is_erased(file: SyncedFile | None) -> bool:
    return file is not None and file.origin.startswith(_PREFIX)


def without_erased(db: Session, sync_id: str, paths: Iterable[str]) -> list[str]:
    """Read afresh, since a source may have been erased during the pass that found these."""
    erased = select(SyncedFile.origin).where(SyncedFile.origin.startswith(_PREFIX))
    digests = set(db.scalars(erased.filter_by(sync_id=sync_id)))
    return [path for path in paths if _digest(path) not in digests]


def by_path(known: dict[str, SyncedFile], scan: Scan) -> dict[str, SyncedFile]:
    """Puts erased files that the scan found under their paths. The others keep their digests."""
    erased = {origin for origin, file in known.items() if is_erased(file)}
    paths = {_digest(path): path for path in scan.files.keys() - known.keys()} if erased else {}
    # One that was not found may be in a folder that could not be read, and must not be forgotten.
    unsure = erased - paths.keys() if scan.unreadable else set()
    return {paths.get(key, key): file for key, file in known.items() if key not in unsure}


def _digest(origin: str) -> str:
    return _PREFIX + hashlib.sha256(origin.encode(errors="surrogateescape")).hexdigest()
