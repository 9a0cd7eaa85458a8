"""One pass over a folder. Each file has a transaction of its own, so a pass can stop anywhere."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import islice
from pathlib import Path, PurePath

from sqlalchemy import delete, exists, func, select

from citewell_core.context import Context, acting_as
from citewell_core.database import now
from citewell_core.editing import assign
from citewell_core.errors import CitewellError, Denied, Invalid, TooLarge
from citewell_core.ingestion.records import Revision
from citewell_core.ingestion.rereading import workers_reading
from citewell_core.installation import Installation
from citewell_core.locks import exclusive
from citewell_core.refusals import as_refusal
from citewell_core.sources.access import LISTED
from citewell_core.sources.derived import RESTRICTED
from citewell_core.sources.paths import ingest_path
from citewell_core.sources.records import RestrictedTombstone, Source, SourceState
from citewell_core.sources.restrictions import inherit_restrictions, restrict_source
from citewell_core.sync.changes import remember, rename_source, settle_missing
from citewell_core.sync.erased import by_path, is_erased
from citewell_core.sync.records import Sync, SyncedFile
from citewell_core.sync.scan import Scan, SeenFile, scan_folder
from citewell_core.sync.successors import Departed
from citewell_core.sync.syncs import require_superuser
from citewell_knowledge.parsers import extension_of

MOST_REMOVED_UNASKED = 10
_LEAST_FOR_A_SHARE = 3
_SETTLE_SECONDS = 2
_LISTED_SKIPS = 200
_HEARTBEAT = timedelta(minutes=1)
_JUST_GONE = timedelta(minutes=10)  # A file may be trashed while its successor is being written.
_WAS_RESTRICTED = "its deleted source was restricted, so only superusers can read it for now"
_DELETED_BY_HAND = "its source was deleted; it is added again when the file changes"


@dataclass
class Report:
    counts: Counter[str] = field(default_factory=Counter)  # Added, changed, renamed, removed.
    unchanged: int = 0
    queued: dict[str, str] = field(default_factory=dict)  # Revision id to path.
    skipped: dict[str, str] = field(default_factory=dict)  # Path to reason.
    failed: dict[str, str] = field(default_factory=dict)
    held: list[Source] = field(default_factory=list)
    restricted: dict[str, str] = field(default_factory=dict)  # Path to reason.


def mirror(installation: Installation, sync: Sync, *, watching: bool) -> Report:
    """`watching` waits for files that are still being written, and does not retry failures."""
    with exclusive(installation, f"sync-{sync.project_id}"):
        try:
            return _Pass(installation, sync, watching).run()
        except CitewellError as error:
            _record(installation, sync.id, {"problem": str(error), "held_refs": []})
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
        newest = select(Revision.content_hash).where(own).order_by(Revision.number.desc()).limit(1)
        read_otherwise = Revision.unread_with != workers_reading(installation)
        is_behind = exists().where(
            own,
            (Revision.number > Source.revision)
            | ((Revision.number == Source.revision) & read_otherwise),
        )
        in_folder = select(Source, newest.scalar_subquery(), is_behind).where(
            Source.project_id == sync.project_id,
            func.substr(Source.origin, 1, len(prefix)) == prefix,
        )
        with self._acting() as ctx:
            require_superuser(ctx)
            rows = ctx.db.execute(in_folder).all()
            files = ctx.db.scalars(select(SyncedFile).filter_by(sync_id=sync.id))
            self._known = {file.origin: file for file in files}
        self._sources = {str(source.origin): source for source, _, _ in rows}
        self._hashes = {source.ref: content_hash for source, content_hash, _ in rows}
        self._behind = {source.ref for source, _, is_behind in rows if is_behind}
        self._departed = Departed()

    def run(self) -> Report:
        scan = scan_folder(Path(self._sync.folder))
        self._known = by_path(self._known, scan)
        report = self._report
        report.skipped, report.failed = dict(scan.skipped), dict(scan.unreadable)
        mirrored = sum(map(self._is_mirrored, self._sources.values()))
        missing = {origin: s for origin, s in self._sources.items() if scan.lacks(origin)}
        renamed = set(self._follow_renames(scan, missing))
        self._note_departed(missing)
        for origin, file in scan.files.items():
            is_being_written = self._watching and file.age_seconds < _SETTLE_SECONDS
            if origin in renamed:
                self._queue(origin, file, "renamed")
            elif not is_being_written:
                self._take_in(origin, file)
        self._remove(list(filter(self._is_mirrored, missing.values())), mirrored)
        self._forget_departed(scan)
        self._record_outcome(scan)
        return report

    def _acting(self) -> AbstractContextManager[Context]:
        if self._sync.user_id is None:
            raise Denied("The user who saved this sync was deleted. Save it again.")
        return acting_as(self._installation, self._sync.user_id)

    def _is_mirrored(self, source: Source) -> bool:
        known = self._known.get(str(source.origin))
        return source.state in LISTED and not (known and known.stamp is None)

    def _follow_renames(self, scan: Scan, missing: dict[str, Source]) -> Iterator[str]:
        """A new file with the content and type of a missing one is that file."""
        by_content: dict[tuple[str | None, str], list[str]] = defaultdict(list)
        for origin, source in missing.items():
            by_content[self._hashes[source.ref], extension_of(origin)].append(origin)
        types = {extension for _, extension in by_content}
        for origin, file in scan.files.items():
            if origin in self._sources or extension_of(origin) not in types:
                continue
            known = self._known.get(origin)
            if known and known.stamp == file.stamp:
                continue
            if file.content_hash and (alike := by_content[file.content_hash, extension_of(origin)]):
                before = max(alike, key=lambda old: PurePath(old).name == file.path.name)
                alike.remove(before)
                source = missing.pop(before)
                with self._acting() as ctx:
                    rename_source(ctx, source.ref, file.path)
                self._sources[origin] = self._sources.pop(before)
                yield origin

    def _note_departed(self, missing: dict[str, Source]) -> None:
        just_gone = {
            origin: source
            for origin, source in missing.items()
            if self._is_mirrored(source)
            or (source.removed_at and now() - source.removed_at < _JUST_GONE)
        }
        if not just_gone:
            return
        with self._installation.transaction() as db:
            in_project = select(Source.ref).filter_by(project_id=self._sync.project_id)
            restricted = set(db.scalars(in_project.where(RESTRICTED)))
        for origin, source in just_gone.items():
            if source.ref in restricted:
                known = self._known.get(origin)
                self._departed.add(source, known.inode if known else None, self._hashes[source.ref])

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
        alike = self._departed.resembled_by(origin, file, is_new=origin not in self._sources)
        try:
            with self._acting() as ctx:
                revision = ingest_path(ctx, self._sync.project_id, file.path)
                own = select(Source).filter_by(project_id=self._sync.project_id, origin=origin)
                if source := ctx.db.scalar(own):
                    seen.source_ref = source.ref
                    self._keep_hidden(ctx, source, alike)
                seen.content_hash = revision.content_hash if revision else file.content_hash
                remember(ctx.db, seen)
        except Exception as error:
            refusal = as_refusal(error)
            if not isinstance(refusal, Invalid | TooLarge):  # Not this file's fault.
                raise
            seen.problem = self._report.failed[origin] = str(refusal)
            with self._installation.transaction() as db:
                remember(db, seen)
            return
        if revision:
            self._report.queued[revision.id] = origin
        if revision or change != "changed":
            self._report.counts[change] += 1
        else:
            self._report.unchanged += 1

    def _keep_hidden(self, ctx: Context, heir: Source, departed: list[Source]) -> None:
        origin = str(heir.origin)
        known = None if origin in self._sources else self._known.get(origin)
        if known and known.source_ref and ctx.db.get(RestrictedTombstone, known.source_ref):
            restrict_source(ctx, heir, [f"user:{ctx.actor.id}"])
            self._report.restricted[origin] = _WAS_RESTRICTED
        for source in departed:
            if inherit_restrictions(ctx.db, heir, source):
                self._report.restricted[origin] = (
                    f"it may be {source.origin} under a new name, so it has the same readers"
                )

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

    def _record_outcome(self, scan: Scan) -> None:
        left_out = {**self._report.failed, **self._report.skipped}
        listed = [
            {"path": str(PurePath(path).relative_to(self._sync.folder)), "reason": reason}
            for path, reason in islice(left_out.items(), _LISTED_SKIPS)
            if not is_erased(self._known.get(path))
        ]
        outcome: dict[str, object] = {
            "problem": None,
            "file_count": len(scan.files.keys() - left_out.keys()),
            "skipped_count": len(left_out),
            "skipped": listed,
            "held_refs": sorted(source.ref for source in self._report.held),
        }
        _record(self._installation, self._sync.id, outcome)


def _record(installation: Installation, sync_id: str, outcome: dict[str, object]) -> None:
    """Passes come every few seconds, so one that has no news is only noted now and then."""
    with installation.transaction() as db:
        if sync := db.get(Sync, sync_id):
            assign(sync, outcome)
            if db.is_modified(sync) or not sync.checked_at or now() - sync.checked_at > _HEARTBEAT:
                sync.checked_at = now()
