"""Child processes that are restarted when they die, and that never outlive their parent."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from types import FrameType

logger = logging.getLogger(__name__)

_SUPERVISED = "CITEWELL_SUPERVISED"
# glibc keeps a heap for each new thread, and each commit to the index starts threads.
_FEW_HEAPS = {"MALLOC_ARENA_MAX": "2"}
_STOP_SECONDS = 6
_FIRST_PAUSE_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 30
_HEALTHY_SECONDS = 10


class Child:
    """A `citewell` command. Its standard input is a pipe that closes when this process ends."""

    def __init__(
        self, name: str, arguments: Sequence[str], environment: Mapping[str, str] | None = None
    ) -> None:
        self.name = name
        # -P keeps the working folder, which may hold anyone's files, off the import path.
        self._command = [sys.executable, "-P", "-m", __package__, *arguments]
        self._environment = {**_FEW_HEAPS, **os.environ, **(environment or {}), _SUPERVISED: "1"}
        self._process: subprocess.Popen[bytes] | None = None
        self._started = 0.0
        self._start_at: float | None = 0.0
        self.errors_in_a_row = 0
        """How often it has just ended with an error of its own, as opposed to being killed."""

    def keep_running(self) -> None:
        """Starts it if it is not running, with a growing pause while it keeps failing."""
        now = time.monotonic()
        if self._start_at is None and self._process and self._process.poll() is not None:
            self._note_exit(self._process, now)
        if self._start_at is not None and now >= self._start_at:
            # A group of its own keeps Ctrl-C for the parent, which stops its children in order.
            self._process = subprocess.Popen(
                self._command, stdin=subprocess.PIPE, env=self._environment, process_group=0
            )
            self._started, self._start_at = now, None

    def terminate(self) -> None:
        if self._process:
            self._process.terminate()

    def reap(self, deadline: float) -> None:
        if self._process:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(max(0, deadline - time.monotonic()))
            self._process.kill()
            self._process.communicate()

    def _note_exit(self, process: subprocess.Popen[bytes], now: float) -> None:
        process.communicate()
        failed_early = process.returncode > 0 and now - self._started < _HEALTHY_SECONDS
        self.errors_in_a_row = self.errors_in_a_row + 1 if failed_early else 0
        pause = min(
            _FIRST_PAUSE_SECONDS * 2 ** min(self.errors_in_a_row, 10), _LONGEST_PAUSE_SECONDS
        )
        self._start_at = now + pause
        logger.warning("The %s process ended (exit code %s).", self.name, process.returncode)


@contextmanager
def stopping(children: Iterable[Child]) -> Iterator[None]:
    try:
        yield
    finally:
        for child in children:
            child.terminate()
        deadline = time.monotonic() + _STOP_SECONDS
        for child in children:
            child.reap(deadline)


def run_until_stopped() -> None:
    """Sets this process up to log, and to end tidily on a signal or with its supervisor."""
    from citewell_core.operations.logs import set_up_logging

    set_up_logging()
    exit_on_signals(0)
    if os.environ.pop(_SUPERVISED, None):
        threading.Thread(target=_stop_with_parent, daemon=True).start()


def exit_on_signals(code: int) -> None:
    """Turns the first signal to stop into an exception, so that `finally` blocks run."""
    signals = (signal.SIGTERM, signal.SIGINT)

    def stop(_signal: int, _frame: FrameType | None) -> None:
        for each in signals:
            signal.signal(each, signal.SIG_IGN)
        raise SystemExit(code)

    for each in signals:
        signal.signal(each, stop)


def _stop_with_parent() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_STOP_SECONDS)
    os._exit(1)
