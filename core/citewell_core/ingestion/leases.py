"""Who works on what. One lease per source keeps its revisions in order."""

import logging
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Select,
    bindparam,
    delete,
    exists,
    func,
    or_,
    select,
    true,
    update,
)
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session, aliased

from citewell_core.database import now, upsert
from citewell_core.ingestion.queue import IS_OPEN, fail, lock_source
from citewell_core.ingestion.records import Build, BuildState, Lease, RequestedRun, Revision, Stage
from citewell_core.ingestion.settings import IngestionSettings
from citewell_core.installation import Installation

logger = logging.getLogger(__name__)

QUEUED = "queued"
"""The holder of a lease whose run waits for a Celery worker."""
MAX_CRASHES = 3
WORKER_DIED = (
    "Its worker died or hung each time, perhaps for lack of memory. Try splitting the file."
)
_RENEWALS_PER_LEASE = 6


@dataclass(frozen=True, slots=True)
class Appetite:
    """Which revisions a worker takes. One with a size limit is kept free for small uploads."""

    max_bytes: int | None = None

    @property
    def condition(self) -> ColumnElement[bool]:
        if self.max_bytes is None:
            return true()
        return Revision.bulk.is_(False) & (Revision.size <= self.max_bytes)


ANYTHING = Appetite()


def claimable(*conditions: ColumnElement[bool]) -> Select[Revision]:
    return _claimable().where(*conditions)


@cache
def _claimable() -> Select[Revision]:
    earlier = aliased(Revision)
    return select(Revision).where(
        IS_OPEN,
        Revision.not_before <= bindparam(None, callable_=now, type_=Revision.not_before.type),
        ~exists().where(Lease.subject == Revision.source_ref),
        ~exists().where(
            earlier.source_ref == Revision.source_ref,
            earlier.number < Revision.number,
            # Written so that the planner reads one source's revisions, not the whole queue.
            earlier.stage.not_in([Stage.FINISHED, Stage.FAILED]),
        ),
    )


@cache
def claimable_runs() -> Select[RequestedRun]:
    return select(RequestedRun).where(~exists().where(Lease.subject == RequestedRun.subject))


def claim(installation: Installation, holder: str, appetite: Appetite = ANYTHING) -> Lease | None:
    """Leases the most urgent work that nobody holds."""
    while True:
        with installation.transaction() as db:
            lease = _most_urgent(db, appetite)
            if lease is None:
                return None
            lease.holder = holder
            if take(installation, db, lease):
                return lease
            db.rollback()


def _most_urgent(db: Session, appetite: Appetite) -> Lease | None:
    for query in _in_order_of_urgency(appetite):
        match db.scalar(query):
            case Revision() as found:
                run_id = str(uuid.uuid4())
                return Lease(subject=found.source_ref, run_id=run_id, revision_id=found.id)
            case RequestedRun() as run:
                return Lease(subject=run.subject, run_id=run.run_id)
    return None


@cache
def _in_order_of_urgency(appetite: Appetite) -> list[Select[Any]]:
    """Built once, which costs more than running them."""
    if appetite.max_bytes is not None:
        # Newest first, so that one upload passes a flood of them. The other workers go in order.
        return [claimable(appetite.condition).order_by(Revision.created_at.desc()).limit(1)]
    return [
        claimable(Revision.bulk.is_(False)).order_by(Revision.created_at).limit(1),
        claimable_runs().order_by(RequestedRun.created_at).limit(1),
        # Largest first, so that no core is left alone with a large file at the end.
        claimable(Revision.bulk.is_(True)).order_by(Revision.size.desc()).limit(1),
    ]


def take(installation: Installation, db: Session, lease: Lease) -> bool:
    """Saves the lease unless its work is taken or over. If so, the caller rolls back."""
    insert = upsert(db, Lease).values(
        subject=lease.subject,
        run_id=lease.run_id,
        revision_id=lease.revision_id,
        holder=lease.holder,
        expires_at=_expiry(installation),
    )
    if db.scalar(insert.on_conflict_do_nothing().returning(Lease.subject)) is None:
        return False
    if lease.revision_id is None:
        return True
    started = update(Revision).where(Revision.id == lease.revision_id, IS_OPEN)
    started = started.values(stage=Stage.PARSING, progress=None, run_id=lease.run_id)
    return db.scalar(started.returning(Revision.id)) is not None


def take_over(installation: Installation, run_id: str, holder: str) -> Lease | None:
    """The run's lease, unless it has ended or another worker has it."""
    queued = update(Lease).filter_by(run_id=run_id, holder=QUEUED).returning(Lease)
    with installation.transaction() as db:
        return db.scalar(queued.values(holder=holder, expires_at=_expiry(installation)))


def keep_queued(installation: Installation, messages: int) -> int:
    """Counts the queued leases, and renews them unless a message has been lost."""
    with installation.transaction() as db:
        count = db.scalar(select(func.count()).where(Lease.holder == QUEUED)) or 0
        if 0 < count <= messages:
            queued = update(Lease).filter_by(holder=QUEUED)
            db.execute(queued.values(expires_at=_expiry(installation)))
    return count


@contextmanager
def renewing(installation: Installation, lease: Lease) -> Iterator[None]:
    pause = installation.settings_of(IngestionSettings).lease_seconds / _RENEWALS_PER_LEASE
    done = threading.Event()

    def renew() -> None:
        while not done.wait(pause):
            try:
                with installation.transaction() as db:
                    held = update(Lease).filter_by(run_id=lease.run_id)
                    db.execute(held.values(expires_at=_expiry(installation)))
            except SQLAlchemyError as error:
                logger.warning("Could not renew a lease: %s", error)

    threading.Thread(target=renew, name="lease", daemon=True).start()
    try:
        yield
    finally:
        done.set()


def lost(db: Session, dead_holders: list[str]) -> list[Lease]:
    ended = or_(Lease.expires_at < now(), Lease.holder.in_(dead_holders))
    return list(db.scalars(select(Lease).where(ended)))


def release(installation: Installation, lease: Lease, crash: str | None = None) -> None:
    """Ends the lease. An unfinished revision waits again, unless it has crashed too often."""
    with installation.transaction() as db:
        lock_source(db, lease.subject)
        if not db.scalar(delete(Lease).filter_by(run_id=lease.run_id).returning(Lease.run_id)):
            return
        db.execute(delete(RequestedRun).filter_by(run_id=lease.run_id))
        db.execute(
            update(Build)
            .filter_by(source_ref=lease.subject, state=BuildState.RUNNING)
            .values(state=BuildState.RETIRED, sweep_at=now())
        )
        crashes = db.scalar(
            update(Revision)
            .where(Revision.id == lease.revision_id, Revision.stage != Stage.INITIALIZING, IS_OPEN)
            .values(
                stage=Stage.INITIALIZING,
                progress=None,
                crashes=Revision.crashes + (1 if crash else 0),
            )
            .returning(Revision.crashes)
        )
        if crashes and crashes >= MAX_CRASHES:
            reason = f"Processing was given up after {MAX_CRASHES} tries. {crash}"
            fail(db, lease.subject, reason, Revision.id == lease.revision_id)


def _expiry(installation: Installation) -> datetime:
    return now() + timedelta(seconds=installation.settings_of(IngestionSettings).lease_seconds)
