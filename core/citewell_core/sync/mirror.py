"""One pass over a folder. Each file has a transaction of its own, so a pass can stop anywhere."""

import os
from contextlib import AbstractContextManager
from pathlib import Path

from sqlalchemy import delete, exists, func, select

from citewell_core.context import Context, acting_as
from citewell_core.errors import CitewellError, Denied, Invalid, TooLarge
from citewell_core.ingestion.queue import note_outdated
from citewell_core.ingestion.records import Revision
from citewell_core.ingestion.rereading import workers_reading
from citewell_core.installation import Installation
from citewell_core.locks import exclusive
from citewell_core.refusals import as_refusal
from citewell_core.sources.access import LISTED
from citewell_core.sources.inheriting import Limit, ProjectLimits, extend_to_folder, inherit
from citewell_core.sources.paths import ingest_path
from citewell_core.sources.records import RestrictedTombstone, Source, SourceState
from citewell_core.sync.changes import remember, rename_source, settle_missing
from citewell_core.sync.erased import by_path, is_erased
from citewell_core.sync.folders import missing_folders, trace_folders
from citewell_core.sync.records import Sync, SyncedFile
from citewell_core.sync.renames import pair_by_content, pair_by_folder
from citewell_core.sync.reports import Report, record_pass, record_problem
from citewell_core.sync.scan import Scan, SeenFile, scan_folder
from citewell_core.sync.successors import NEWEST_HASH, Predecessors
from citewell_core.sync.syncs import require_superuser

MOST_REMOVED_UNASKED = 10
_LEAST_FOR_A_SHARE = 3
_SETTLE_SECONDS = 2
_DELETED_BY_HAND = "its source was deleted; it is added again when the file changes"


def mirror(installation: Installation, sync: Sync, *, watching: bool) -> Report:
    """`watching` waits for files that are still being written, and does not retry failures."""
    with exclusive(installation, f"sync-{sync.project_id}"):
        try:
            return _Pass(installation, sync, watching).run()
        except CitewellError as error:
            record_problem(installation, sync, str(error))
            raise


def is_too_many(missing: int, mirrored: int) -> bool:
    """An unmounted drive or a folder moved by mistake looks just like many deletions."""
    is_most = missing >= _LEAST_FOR_A_SHARE and 2 * missing > mirrored
    return missing > MOST_REMOVED_UNASKED or is_most or missing == mirrored > 1


class _Pass:
    def __init__(self, installation: Installation, sync: Sync, watching: bool) -> None:
        self._installation, self._sync, self._watching = installation, sync, watching
        self._report = Report()
        prefix = sync.folder.rstrip("/") + "/"
        own = Revision.source_ref == Source.ref
        read_otherwise = Revision.unread_with != workers_reading(installation)
        is_behind = exists().where(
            own,
            (Revision.number > Source.revision)
            | ((Revision.number == Source.revision) & read_otherwise),
        )
        in_folder = select(Source, NEWEST_HASH, is_behind).where(
            Source.project_id == sync.project_id,
            func.substr(Source.origin, 1, len(prefix)) == prefix,
        )
        with self._acting() as ctx:
            require_superuser(ctx)
            rows = ctx.db.execute(in_folder).all()
            files = ctx.db.scalars(select(SyncedFile).filter_by(sync_id=sync.id))
            self._known = {file.origin: file for file in files}
            erased = select(SyncedFile.source_ref).filter_by(sync_id=sync.id)
            tombstones = select(RestrictedTombstone.source_ref)
            self._erased_restricted = set(ctx.db.scalars(erased.intersect(tombstones)))
            self._limits = ProjectLimits(ctx.db, sync.project_id)
            were_missing = select(Sync.missing_folders).filter_by(id=sync.id)
            self._were_missing = set(ctx.db.scalar(were_missing) or ())
        self._sources = {str(source.origin): source for source, _, _ in rows}
        self._hashes = {source.ref: content_hash for source, content_hash, _ in rows}
        self._behind = {source.ref for source, _, is_behind in rows if is_behind}
        self._missing: dict[str, Source] = {}
        self._predecessors = Predecessors(installation, sync, self._limits)
        self._is_waiting_for_writers = False

    def run(self) -> Report:
        scan = scan_folder(Path(self._sync.folder))
        self._known = by_path(self._known, scan)
        report = self._report
        report.skipped, report.failed = dict(scan.skipped), dict(scan.unreadable)
        mirrored = sum(map(self._is_mirrored, self._sources.values()))
        self._missing = {origin: s for origin, s in self._sources.items() if scan.lacks(origin)}
        renamed = self._follow_renames(scan)
        self._note_predecessors(scan)
        for origin, file in scan.files.items():
            if origin in renamed:
                self._queue(origin, file, "renamed")
            elif self._watching and file.age_seconds < _SETTLE_SECONDS:
                self._is_waiting_for_writers |= origin not in self._sources
            else:
                self._take_in(origin, file)
        self._remove(list(filter(self._is_mirrored, self._missing.values())), mirrored)
        if not (report.held or self._is_waiting_for_writers):  # They may yet turn up.
            self._forget_departed(scan)
        record_pass(self._installation, self._sync, scan, report, self._missing_folders(scan))
        return report

    def _acting(self) -> AbstractContextManager[Context]:
        if self._sync.user_id is None:
            raise Denied("The user who saved this sync was deleted. Save it again.")
        return acting_as(self._installation, self._sync.user_id)

    def _is_mirrored(self, source: Source) -> bool:
        known = self._known.get(str(source.origin))
        return source.state in LISTED and not (known and known.stamp is None)

    def _follow_renames(self, scan: Scan) -> set[str]:
        """Returns the new paths that are to be queued as renamed."""
        new = {
            origin: file
            for origin, file in scan.files.items()
            if origin not in self._sources
            and not (origin in self._known and self._known[origin].stamp == file.stamp)
        }
        from_elsewhere = {
            origin: source
            for origin, file in new.items()
            for source in self._predecessors.originals_of(file)
            if source.origin and not os.path.lexists(source.origin)
        }
        hashes = {origin: self._hashes[source.ref] for origin, source in self._missing.items()}
        pairs = pair_by_content(hashes, new)
        arrived = {origin: self._missing.pop(before) for origin, before in pairs.items()}
        self._follow_folders(scan, from_elsewhere | arrived)
        edited = pair_by_folder(self._missing, new.keys() - pairs, self._report.followed)
        for origin, before in edited.items():
            if self._missing.pop(before, None):
                pairs[origin] = before
        return {origin for origin in pairs if self._rename(pairs[origin], origin, new[origin])}

    def _follow_folders(self, scan: Scan, arrived: dict[str, Source]) -> None:
        just_gone = set(missing_folders(self._limits, self._sync, scan)) - self._were_missing
        if not (self._sources or self._sync.checked_at):  # No pass has seen them on disk.
            just_gone.clear()
        if not (arrived or just_gone):
            return
        placed = {origin: s for origin, s in self._sources.items() if origin in scan.files}
        lost = [*filter(self._is_mirrored, self._missing.values())]
        moves = trace_folders(self._limits, self._sync, scan, placed | arrived, lost, just_gone)
        self._report.followed = moves.renamed
        for limit in moves.untraced:
            self._predecessors.add_missing_folder(limit)
        with self._acting() as ctx:
            for limit in moves.limits:
                if extend_to_folder(ctx.db, self._sync.project_id, limit) and limit.unconfirmed:
                    self._report.hidden.append(str(limit.folder))

    def _rename(self, before: str, origin: str, file: SeenFile) -> bool:
        """False for a source that a person deleted: it follows its file, but stays in the trash."""
        source = self._sources[origin] = self._sources.pop(before)
        known = self._known.get(before)
        with self._acting() as ctx:
            rename_source(ctx, source.ref, file.path)
            if not (known and known.stamp and source.state is SourceState.TRASHED):
                return True
            self._known[origin] = SyncedFile(
                sync_id=known.sync_id,
                origin=origin,
                stamp=known.stamp,
                content_hash=known.content_hash,
                source_ref=source.ref,
            )
            remember(ctx.db, self._known[origin])
        return False

    def _note_predecessors(self, scan: Scan) -> None:
        for origin, source in self._missing.items():
            self._predecessors.add_missing(source, self._known.get(origin))
        for origin, known in self._known.items():
            if known.source_ref not in self._erased_restricted:
                continue
            if origin in scan.files:
                self._predecessors.add_erased(origin, is_gone=False)
            elif known.stamp and scan.lacks(origin):
                self._predecessors.add_erased(origin, is_gone=True)

    def _take_in(self, origin: str, file: SeenFile) -> None:
        known, source = self._known.get(origin), self._sources.get(origin)
        if not (known and self._is_as_before(known, file, source)):
            self._queue(origin, file, "changed" if source and source.state in LISTED else "added")
            return
        if known.stamp != file.stamp:
            known.stamp, known.inode = file.stamp, file.inode
            with self._installation.transaction() as db:
                remember(db, known)
        if known.problem:
            self._report.failed[origin] = known.problem
        elif source is None or source.state is SourceState.TRASHED:
            self._report.skipped[origin] = _DELETED_BY_HAND
        elif source.problem:
            self._report.failed[origin] = source.problem
        elif source.state is SourceState.FAILED:
            self._report.failed[origin] = "Its ingestion failed. The history says why."
        else:
            self._report.unchanged += 1

    def _is_as_before(self, known: SyncedFile, file: SeenFile, source: Source | None) -> bool:
        if known.stamp is None:
            return False
        if known.problem:
            return self._watching and known.stamp == file.stamp
        is_kept = source and source.state is not SourceState.TRASHED
        if source and is_kept and not self._watching and source.ref in self._behind:
            return False
        return known.stamp == file.stamp or known.content_hash == file.content_hash

    def _queue(self, origin: str, file: SeenFile, change: str) -> None:
        seen = SyncedFile(sync_id=self._sync.id, origin=origin, stamp=file.stamp, inode=file.inode)
        limits = [] if change == "renamed" else self._limits_in_doubt(origin, file)
        try:
            with self._acting() as ctx:
                revision = ingest_path(ctx, self._sync.project_id, file.path)
                own = select(Source).filter_by(project_id=self._sync.project_id, origin=origin)
                if source := ctx.db.scalar(own):
                    seen.source_ref = source.ref
                    if limits and inherit(ctx.db, source, limits):
                        self._report.hidden.append(origin)
                seen.content_hash = revision.content_hash if revision else file.content_hash
                remember(ctx.db, seen)
                if (known := self._known.get(origin)) and is_erased(known):
                    ctx.db.execute(
                        delete(SyncedFile).filter_by(sync_id=known.sync_id, origin=known.origin)
                    )
        except Exception as error:
            refusal = as_refusal(error)
            if not isinstance(refusal, Invalid | TooLarge):  # Not this file's fault.
                raise
            seen.problem = self._report.failed[origin] = str(refusal)
            with self._installation.transaction() as db:
                remember(db, seen)
                if before := self._sources.get(origin):
                    note_outdated(db, before.ref, seen.problem)
            return
        if revision:
            self._report.queued[revision.id] = origin
        if revision or change != "changed":
            self._report.counts[change] += 1
        else:
            self._report.unchanged += 1

    def _limits_in_doubt(self, origin: str, file: SeenFile) -> list[Limit]:
        before = self._sources.get(origin)
        if before and file.content_hash == self._hashes[before.ref]:
            return []
        is_new = before is None or not self._is_mirrored(before)
        return self._predecessors.limits_for(origin, file, is_new=is_new)

    def _remove(self, gone: list[Source], mirrored: int) -> None:
        if is_too_many(len(gone), mirrored):
            self._report.held = gone
        elif gone:
            with self._acting() as ctx:
                sources = ctx.db.scalars(select(Source).where(Source.ref.in_(s.ref for s in gone)))
                settle_missing(ctx, self._sync.id, sources.all(), remove=True)
            self._report.counts["removed"] = len(gone)

    def _forget_departed(self, scan: Scan) -> None:
        with self._installation.transaction() as db:
            for origin in filter(scan.lacks, self._known.keys() - self._sources.keys()):
                db.execute(delete(SyncedFile).filter_by(sync_id=self._sync.id, origin=origin))
            for origin, source in self._missing.items():
                known = self._known.get(origin)
                if source.state not in LISTED and known and known.stamp:
                    remember(db, SyncedFile(sync_id=self._sync.id, origin=origin))

    def _missing_folders(self, scan: Scan) -> set[str]:
        missing = set(missing_folders(self._limits, self._sync, scan))
        if self._is_waiting_for_writers:  # Their files may come from a folder that was not traced.
            missing &= self._were_missing | self._report.followed.keys()
        return missing
