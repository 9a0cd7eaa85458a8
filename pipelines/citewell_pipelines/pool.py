"""The worker pool: a process with everything imported, which forks workers as they are needed.

Workers are never asked to finish. They are killed, and their work is resumed, so stopping takes
the same path as a crash.
"""

import gc
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from sqlalchemy import select

from citewell_core.ingestion import bells, indexing
from citewell_core.ingestion.bells import POOL, Bell
from citewell_core.ingestion.failures import is_disk_full, is_expected, is_passing
from citewell_core.ingestion.queue import IS_OPEN
from citewell_core.ingestion.records import Revision
from citewell_core.ingestion.rereading import announce_reading
from citewell_core.ingestion.reserve import keep_reserve, spend_reserve
from citewell_core.installation import Installation
from citewell_pipelines.lanes import Lane, lanes
from citewell_pipelines.runner import Runner

logger = logging.getLogger(__name__)

_IDLE_POLL_SECONDS = 2  # Finds work that was queued on another machine, and expired leases.
_BUSY_POLL_SECONDS = 0.25
_LEAST_PAUSE_SECONDS = 0.1
_PAUSE_AFTER_DEATH_SECONDS = 0.5
_PAUSE_AFTER_ERROR_SECONDS = 5


@dataclass(frozen=True, slots=True)
class _Worker:
    lane: Lane
    process: BaseProcess


def run_pool(installation: Installation, *, keep_warm: bool) -> None:
    """Runs until the process is interrupted."""
    indexing.adopt_configured_model(installation)
    announce_reading(installation)
    with closing(Runner(installation)) as runner, closing(Bell(installation, POOL)) as bell:
        pool = _Pool(runner, bell, lanes(runner, keep_warm=keep_warm))
        gc.freeze()  # Workers then neither scan nor copy what is loaded so far.
        try:
            while True:
                pool.tend()
        finally:
            pool.stop()


class _Pool:
    def __init__(self, runner: Runner, bell: Bell, lanes: list[Lane]) -> None:
        self._runner = runner
        self._installation = runner.installation
        self._bell = bell
        self._lanes = lanes
        self._workers: list[_Worker] = []
        self._next_check: dict[str, float] = defaultdict(float)

    def tend(self) -> None:
        self._bury_dead()
        try:
            keep_reserve(self._installation.settings.home)
            self._runner.recover()
            is_busy = self._start_needed()
        except Exception as error:
            _pause_after(self._installation, error)
            return
        time.sleep(_LEAST_PAUSE_SECONDS)
        sentinels = [worker.process.sentinel for worker in self._workers]
        wait(
            [self._bell.fileno(), *sentinels], _BUSY_POLL_SECONDS if is_busy else _IDLE_POLL_SECONDS
        )
        self._bell.wait(0)

    def stop(self) -> None:
        for worker in self._workers:
            worker.process.kill()
        for worker in self._workers:
            worker.process.join()
        pids = {worker.process.pid for worker in self._workers}
        dead = bells.dead_listeners(self._installation)
        self._runner.recover(frozenset(name for name in dead if bells.pid_of(name) in pids))

    def _bury_dead(self) -> None:
        for worker in [worker for worker in self._workers if not worker.process.is_alive()]:
            self._workers.remove(worker)
            if code := worker.process.exitcode:
                logger.warning("A %s worker died (exit code %s).", worker.lane.name, code)
                self._next_check[worker.lane.name] = time.monotonic() + _PAUSE_AFTER_DEATH_SECONDS
            worker.process.close()

    def _start_needed(self) -> bool:
        """Tells whether to look again soon."""
        put_off = False
        needed = []
        with self._installation.transaction() as db:
            for lane in self._lanes:
                if sum(worker.lane is lane for worker in self._workers) >= lane.workers:
                    continue
                if time.monotonic() < self._next_check[lane.name]:
                    put_off = True
                    continue
                self._next_check[lane.name] = time.monotonic() + lane.check_seconds
                if lane.is_needed(db):
                    needed.append(lane)
            is_busy = put_off or bool(db.scalar(select(Revision.id).where(IS_OPEN).limit(1)))
        for lane in needed:
            self._runner.disconnect()
            process = multiprocessing.get_context("fork").Process(target=self._work, args=[lane])
            process.start()
            self._workers.append(_Worker(lane, process))
        return is_busy

    def _work(self, lane: Lane) -> None:
        """The life of a forked worker."""
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The pool decides what Ctrl-C means.
        os.close(self._bell.fileno())
        threading.Thread(target=_exit_with_pool, daemon=True).start()
        os.nice(lane.niceness)
        # Never closed: the pool takes a bell that nobody listens to as the sign of a dead worker.
        bell = Bell(self._installation, lane.name)
        with closing(self._installation):
            try:
                lane.prepare()
            except Exception as error:
                _pause_after(self._installation, error)
            worked = time.monotonic()
            while True:
                try:
                    if lane.work(bell.name):
                        worked = time.monotonic()
                        continue
                except Exception as error:
                    _pause_after(self._installation, error)
                    raise SystemExit(1) from None  # Whatever it holds is then recovered.
                left = worked + lane.idle_seconds - time.monotonic()
                if left <= 0:
                    return
                bell.wait(min(left, _IDLE_POLL_SECONDS))


def _exit_with_pool() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _pause_after(installation: Installation, error: Exception) -> None:
    logger.warning(
        "Ingestion pauses briefly: %s",
        error,
        exc_info=not is_expected(error) and not is_passing(error),
    )
    if not (is_disk_full(error) and spend_reserve(installation.settings.home)):
        time.sleep(_PAUSE_AFTER_ERROR_SECONDS)
