"""Following ingestions. One thread polls the database for all followers of a process."""

import asyncio
import logging
import threading
import time
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from citewell_core.ingestion.queue import SOURCE_DELETED
from citewell_core.ingestion.records import Revision, Stage
from citewell_core.installation import Installation
from citewell_core.schema import Schema

logger = logging.getLogger(__name__)

ENDS = (Stage.FINISHED, Stage.FAILED)
_STAGES = list(Stage)
_POLL_SECONDS = 0.04
_REST_PER_WORK = 20  # With many followers, polling still takes a twentieth of a core at most.
_REPEAT_SECONDS = 20  # Proxies close a response that stays silent.
_IDS_PER_QUERY = 5000


class Progress(Schema):
    stage: Stage
    ref: str
    progress: float | None = None
    message: str | None = None


State = tuple[Stage, str, float | None, str | None]
_DELETED: State = (Stage.FAILED, "", None, SOURCE_DELETED)
_Listener = Callable[[State], object]


async def follow(installation: Installation, revision_id: str) -> AsyncIterator[Progress]:
    """Every stage that the revision passes, however quickly, up to Finished or Failed."""
    loop = asyncio.get_running_loop()
    states: asyncio.Queue[State] = asyncio.Queue()
    told, ref = 0, ""
    with installation.shared(_Poller).listening(
        revision_id, lambda state: loop.call_soon_threadsafe(states.put_nowait, state)
    ):
        state = await states.get()
        while True:
            stage, ref, fraction, message = state[0], state[1] or ref, state[2], state[3]
            reached = _STAGES.index(Stage.PARSING if stage is Stage.FAILED else stage)
            for passed in _STAGES[told:reached]:
                done = 1.0 if passed is Stage.INDEXING else None
                yield Progress(stage=passed, ref=ref, progress=done)
            if stage in ENDS or reached >= told - 1:  # A resumed ingestion never steps back.
                yield Progress(stage=stage, ref=ref, progress=fraction, message=message)
            if stage in ENDS:
                return
            told = max(told, reached + 1)
            with suppress(TimeoutError):
                state = await asyncio.wait_for(states.get(), _REPEAT_SECONDS)


def states_of(db: Session, revision_ids: Collection[str]) -> dict[str, State]:
    ids = list(revision_ids)
    states = dict.fromkeys(ids, _DELETED)
    columns = select(
        Revision.id, Revision.stage, Revision.source_ref, Revision.progress, Revision.message
    )
    for start in range(0, len(ids), _IDS_PER_QUERY):
        rows = db.execute(columns.where(Revision.id.in_(ids[start : start + _IDS_PER_QUERY])))
        states.update({id: (stage, ref, done, message) for id, stage, ref, done, message in rows})
    return states


class _Poller:
    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self._lock = threading.Lock()
        self._listeners: dict[_Listener, str] = {}
        self._polling = False

    @contextmanager
    def listening(self, revision_id: str, listener: _Listener) -> Iterator[None]:
        with self._lock:
            self._listeners[listener] = revision_id
            if not self._polling:
                self._polling = True
                threading.Thread(target=self._poll, name="progress", daemon=True).start()
        try:
            yield
        finally:
            with self._lock:
                del self._listeners[listener]

    def _poll(self) -> None:
        told: dict[_Listener, State] = {}
        while listeners := self._current_listeners():
            started = time.thread_time()
            try:
                with self._installation.transaction() as db:
                    states = states_of(db, set(listeners.values()))
            except SQLAlchemyError as error:
                logger.warning("Could not read the progress of ingestions: %s", error)
                time.sleep(1)
                continue
            for listener, revision_id in listeners.items():
                if told.get(listener) != states[revision_id]:
                    with suppress(RuntimeError):  # Its event loop has closed.
                        listener(states[revision_id])
            told = {listener: states[id] for listener, id in listeners.items()}
            time.sleep(max(_POLL_SECONDS, (time.thread_time() - started) * _REST_PER_WORK))

    def _current_listeners(self) -> dict[_Listener, str]:
        with self._lock:
            self._polling = bool(self._listeners)
            return dict(self._listeners)
