"""One run's work on one source, under its lease: which revision, which build, how far along."""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import timedelta

from sqlalchemy import exists, select, update
from sqlalchemy.orm import Session

from citewell_core.database import now
from citewell_core.errors import NotFound
from citewell_core.ingestion import indexing, leases
from citewell_core.ingestion.failures import (
    Stopped,
    is_expected,
    reason_for,
    waits_in_queue,
)
from citewell_core.ingestion.queue import IS_OPEN, SOURCE_DELETED, SOURCE_IS_GONE, fail, lock_source
from citewell_core.ingestion.records import Build, Lease, Revision, SearchIndex, Stage
from citewell_core.ingestion.watchdog import Watchdog
from citewell_core.installation import Installation
from citewell_core.sources.records import Source

logger = logging.getLogger(__name__)

_REPORT_SECONDS = 0.25
_LEASE_POLL_SECONDS = 0.5
_INDEX_PAUSE = timedelta(seconds=10)
_INDEX_PATIENCE = timedelta(hours=24)


@dataclass
class Attempt:
    """The records are as they were when the attempt began."""

    installation: Installation
    lease: Lease
    source: Source
    revision: Revision
    build: Build
    previous: Build | None  # The build that searches see meanwhile.
    index: SearchIndex
    error: Exception | None = None
    _reported: float = field(default_factory=time.monotonic)

    @property
    def is_rebuild(self) -> bool:
        """Whether the revision is published already, and is only being processed again."""
        return self.lease.revision_id is None

    def report(self, stage: Stage, fraction: float) -> None:
        """Records progress now and then, and raises `Stopped` once the work is not wanted."""
        if time.monotonic() - self._reported < _REPORT_SECONDS:
            return
        self.installation.shared(Watchdog).note_progress()
        with self.installation.transaction() as db:
            self.require_wanted(db)
            running = update(Revision).where(Revision.id == self.lease.revision_id, IS_OPEN)
            running = running.filter_by(run_id=self.lease.run_id)
            db.execute(running.values(stage=stage, progress=round(fraction, 3), message=None))
        self._reported = time.monotonic()

    def require_wanted(self, db: Session) -> None:
        held = exists().where(Lease.run_id == self.lease.run_id)
        state = db.execute(
            select(SOURCE_IS_GONE, held, Revision.stage, Revision.message)
            .join_from(Revision, Source)
            .where(Revision.id == self.revision.id)
        ).first()
        gone, is_held, stage, message = state or (True, False, None, None)
        if gone:
            raise Stopped(SOURCE_DELETED)
        if stage is Stage.FAILED:
            raise Stopped(message)
        if not is_held:
            raise Stopped("The run lost its lease on the source.")


@contextmanager
def attempting(
    installation: Installation, ref: str, run_id: str, index_id: str | None = None
) -> Iterator[Attempt]:
    """Works under the lease that a worker took for this run, or else takes one itself."""
    with ExitStack() as stack:
        with installation.transaction() as db:
            lease = db.scalar(select(Lease).filter_by(subject=ref, run_id=run_id))
        if lease is None:
            lease = _wait_for_lease(installation, ref, run_id)
            stack.callback(leases.release, installation, lease)
            stack.enter_context(leases.renewing(installation, lease))
        attempt = _begin(installation, lease, index_id)
        try:
            yield attempt
        finally:
            if attempt.error:
                _record_failure(attempt, attempt.error)


def _wait_for_lease(installation: Installation, ref: str, run_id: str) -> Lease:
    while True:
        with installation.transaction() as db:
            expired = [lease for lease in leases.lost(db, []) if lease.subject == ref]
            waiting = db.scalar(leases.claimable(Revision.source_ref == ref))
            lease = Lease(
                subject=ref, run_id=run_id, revision_id=waiting and waiting.id, holder=run_id
            )
            if leases.take(installation, db, lease):
                return lease
            db.rollback()
        for lease in expired:
            leases.release(installation, lease, leases.WORKER_DIED)
        time.sleep(_LEASE_POLL_SECONDS)


def _begin(installation: Installation, lease: Lease, index_id: str | None) -> Attempt:
    with installation.transaction() as db:
        index = indexing.index_to_fill(installation, db, None if lease.revision_id else index_id)
        source = db.get(Source, lease.subject)
        if source is None:
            raise NotFound(SOURCE_DELETED)
        previous = db.get(Build, source.active_build_id) if source.active_build_id else None
        revision_id = lease.revision_id or (previous and previous.revision_id)
        if not revision_id:
            raise NotFound("This source was never published. Retry its ingestion instead.")
        revision = db.get_one(Revision, revision_id)
        build = Build(source_ref=source.ref, revision_id=revision.id, index_id=index.id)
        db.add(build)
    return Attempt(installation, lease, source, revision, build, previous, index)


def _record_failure(attempt: Attempt, error: Exception) -> None:
    if not is_expected(error):
        logger.error("The ingestion of source %s failed", attempt.source.ref, exc_info=error)
    elif attempt.is_rebuild:  # It is in no history, so only the log can say why.
        logger.warning("Source %s could not be processed again: %s", attempt.source.ref, error)
    if attempt.is_rebuild:
        return
    ours = Revision.id == attempt.revision.id, Revision.run_id == attempt.lease.run_id
    can_wait = now() - attempt.revision.created_at < _INDEX_PATIENCE
    with attempt.installation.transaction() as db:
        lock_source(db, attempt.source.ref)
        if not db.scalar(select(Lease.run_id).filter_by(run_id=attempt.lease.run_id)):
            return  # Whoever ended the lease has put the revision back in the queue.
        if can_wait and waits_in_queue(error):
            waiting = update(Revision).where(*ours, IS_OPEN).values(stage=Stage.INITIALIZING)
            message = str(error) if is_expected(error) else None
            db.execute(
                waiting.values(progress=None, message=message, not_before=now() + _INDEX_PAUSE)
            )
        else:
            fail(db, attempt.source.ref, reason_for(error), *ours)
