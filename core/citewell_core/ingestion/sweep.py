"""Removes what nothing needs any more. Every step can be repeated, so a crash only delays it."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from datetime import timedelta

from sqlalchemy import Select, delete, exists, or_, select, update
from sqlalchemy.orm import Session

from citewell_core import files
from citewell_core.database import now
from citewell_core.ingestion import builds, indexing
from citewell_core.ingestion.queue import SOURCE_IS_GONE
from citewell_core.ingestion.records import Build, BuildState, Lease, Revision, SearchIndex, Stage
from citewell_core.ingestion.settings import IngestionSettings
from citewell_core.installation import Installation
from citewell_core.locks import exclusive
from citewell_core.sources.derived import leave_tombstones
from citewell_core.sources.records import Source, SourceState

_BATCH = 200
_FOLLOWED_FOR = timedelta(seconds=30)  # Until whoever waits for an ingestion has seen its end.
_NOT_HELD = ~exists().where(Lease.subject == Source.ref)
_UNSAVED_SECONDS = 3600  # A file is stored before its row is, so a young one may be in use.


def gone_sources() -> Select[str]:
    """A source that a worker still holds is swept once the worker has let go."""
    return select(Source.ref).where(SOURCE_IS_GONE, _NOT_HELD)


def retired_builds() -> Select[Build]:
    return select(Build).where(Build.state == BuildState.RETIRED, Build.sweep_at <= now())


def mislabelled_sources() -> Select[str]:
    differs = or_(
        Build.name != Source.name,
        Build.description != Source.description,
        Build.language != Source.language,
    )
    active = select(Source.ref).join(Build, Build.id == Source.active_build_id)
    return active.where(differs, Source.state == SourceState.READY)


def paused(installation: Installation) -> AbstractContextManager[None]:
    """Whoever removes stored files holds this lock, so while a backup holds it, none goes."""
    return exclusive(installation, "sweep")


def sweep(installation: Installation, forget: Callable[[Sequence[str]], None]) -> None:
    """`forget` is given the sources that are about to go, to remove what else holds their words."""
    while _sweep_gone_sources(installation, forget):
        pass
    while _sweep_retired_builds(installation):
        pass
    with installation.transaction() as db:
        refs = db.scalars(mislabelled_sources()).all()
    for ref in refs:
        indexing.relabel(installation, ref)


def prune(installation: Installation) -> None:
    """The slow, daily part: expired history, and what crashes left outside the database."""
    _expire_history(installation)
    with installation.transaction() as db:
        refs = set(db.scalars(select(Source.ref)))
        record = indexing.serving_index(installation, db)
    for folder in files.entries(files.storage_root(installation)):
        if folder.name in refs:
            _remove_unused_files(installation, folder.name)
        elif _is_abandoned_upload(installation, folder.name):
            files.remove(folder)
    index = indexing.open_index(installation, record)
    indexed = index.build_ids()  # Read first: a build has its row before it is indexed.
    with installation.transaction() as db:
        wanted = set(db.scalars(select(Build.id).where(Build.state != BuildState.KEPT)))
    index.remove(indexed - wanted)


def _sweep_gone_sources(
    installation: Installation, forget: Callable[[Sequence[str]], None]
) -> bool:
    with installation.transaction() as db:
        refs = db.scalars(gone_sources().limit(_BATCH)).all()
        if not refs:
            return False
        doomed = db.scalars(select(Build).where(Build.source_ref.in_(refs))).all()
    for ref in refs:  # Files first: on a full disk, they make room for the index's commit.
        files.remove(files.source_folder(installation, ref))
    unindex(installation, doomed)
    forget(refs)
    with installation.transaction() as db:
        db.execute(delete(Source).where(Source.ref.in_(refs)))
    return True


def _sweep_retired_builds(installation: Installation) -> bool:
    with installation.transaction() as db:
        retired = db.scalars(retired_builds().limit(_BATCH)).all()
    if not retired:
        return False
    unindex(installation, retired)
    refs = {build.source_ref for build in retired}
    with installation.transaction() as db:
        ids = [build.id for build in retired]
        db.execute(update(Build).where(Build.id.in_(ids)).values(state=BuildState.KEPT))
        for ref in refs:
            _drop_old_revisions(installation, db, ref)
    for ref in refs:
        _remove_unused_files(installation, ref)
    return True


def unindex(installation: Installation, doomed: Collection[Build]) -> None:
    by_index = defaultdict(list)
    for build in doomed:
        by_index[build.index_id].append(build.id)
    for index_id, build_ids in by_index.items():
        with installation.transaction() as db:
            record = db.get_one(SearchIndex, index_id)
        indexing.open_index(installation, record).remove(build_ids)


def _drop_old_revisions(installation: Installation, db: Session, ref: str) -> None:
    kept = installation.settings_of(IngestionSettings).kept_revisions
    own = Revision.source_ref == ref
    published = select(Revision.id, Revision.content_hash).where(
        own, Revision.build_id.is_not(None)
    )
    newest_first = db.execute(published.order_by(Revision.number.desc())).all()
    # The same file sent again and again must not push out the contents before it.
    by_content: dict[str, str] = {}
    for id_, content_hash in newest_first:
        by_content.setdefault(content_hash, id_)
    old = {id_ for id_, _ in newest_first[kept + 1 :]} - {*[*by_content.values()][: kept + 1]}
    unchanged = own & (Revision.number < 0) & (Revision.finished_at < now() - _FOLLOWED_FOR)
    db.execute(delete(Revision).where(Revision.id.in_(old) | unchanged))
    in_use = exists().where(Revision.build_id == Build.id)
    db.execute(delete(Build).filter_by(source_ref=ref, state=BuildState.KEPT).where(~in_use))


def _remove_unused_files(installation: Installation, ref: str) -> None:
    # Listed first: a stage has its row before it has its file.
    stages = files.entries(builds.stages_folder(installation, ref))
    originals = files.entries(files.originals_folder(installation, ref))
    with installation.transaction() as db:
        used = {
            name
            for column in (Build.id, Revision.id, Revision.content_hash)
            for name in db.scalars(select(column).filter_by(source_ref=ref))
        }
    for file in stages:
        if file.stem not in used and (file.suffix or _is_old(file)):  # A draft has no suffix.
            files.remove(file)
    for file in originals:
        if file.name not in used and _is_old(file):
            files.remove(file)


def _expire_history(installation: Installation) -> None:
    limit = now() - timedelta(days=installation.settings_of(IngestionSettings).history_days)
    with installation.transaction() as db:
        db.execute(
            delete(Revision).where(Revision.stage == Stage.FAILED, Revision.finished_at < limit)
        )
        has_history = exists().where(Revision.source_ref == Source.ref)
        expired = or_(
            (Source.state == SourceState.FAILED) & ~has_history & (Source.created_at < limit),
            (Source.state == SourceState.TRASHED) & (Source.removed_at < limit),
        )
        leave_tombstones(db, expired)
        db.execute(update(Source).where(expired).values(state=SourceState.DELETED, origin=None))


def _is_abandoned_upload(installation: Installation, name: str) -> bool:
    """Only a folder laid out by us counts: the storage may hold other people's files too."""
    originals = files.originals_folder(installation, name)
    if not (re.fullmatch("[0-9a-f]{16}", name) and originals.exists()):
        return False
    if builds.stages_folder(installation, name).exists():  # Another installation processed it.
        return False
    return all(map(_is_old, files.entries(originals) or [originals]))


def _is_old(file: files.Location) -> bool:
    try:
        return bool(time.time() - file.stat().st_mtime > _UNSAVED_SECONDS)
    except FileNotFoundError:
        return False
