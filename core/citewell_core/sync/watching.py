"""Keeps syncs running by polling, which also works on network drives, where no events arrive."""

import logging
import time

from sqlalchemy import select
from sqlalchemy.orm import Session

from citewell_core.errors import CitewellError
from citewell_core.installation import Installation
from citewell_core.sync.mirror import mirror
from citewell_core.sync.records import Sync

logger = logging.getLogger(__name__)

_LEAST_REST_SECONDS = 2
_MOST_REST_SECONDS = 60
_REST_PER_WORK = 20


def rest_after(work_seconds: float) -> float:
    """A large folder is looked at less often, so that watching stays cheap."""
    return min(max(_LEAST_REST_SECONDS, work_seconds * _REST_PER_WORK), _MOST_REST_SECONDS)


def any_saved(db: Session) -> bool:
    return db.scalar(select(Sync.id).where(Sync.saved).limit(1)) is not None


class SavedSyncs:
    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self._due: dict[str, float] = {}

    def run_due(self) -> None:
        with self._installation.transaction() as db:
            syncs = db.scalars(select(Sync).where(Sync.saved)).all()
        for sync in syncs:
            if time.monotonic() < self._due.get(sync.id, 0):
                continue
            started = time.thread_time()
            try:
                mirror(self._installation, sync, watching=True)
            except CitewellError as error:
                if str(error) != sync.problem:
                    logger.warning("The sync of %s is waiting: %s", sync.folder, error)
            self._due[sync.id] = time.monotonic() + rest_after(time.thread_time() - started)
