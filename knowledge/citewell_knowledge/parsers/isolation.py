"""Parse in warm child processes, so that a hang, crash or memory spike fails one file only.

The children are plain subprocesses, because daemonic workers may not start `multiprocessing` ones.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import Self

import psutil

from citewell_knowledge.cores import usable_cores
from citewell_knowledge.document import Document
from citewell_knowledge.errors import CORRUPT_OR_LOCKED, PassingFault, UnreadableDocument
from citewell_knowledge.parsers import check_supported
from citewell_knowledge.parsers.limits import OUT_OF_MEMORY, SPLIT_IT
from citewell_knowledge.parsers.options import Limits, ParseOptions, Progress

_WATCH_SECONDS = 0.1
_REPEAT_PROGRESS_SECONDS = 1.0


class IsolatedParser:
    """Thread-safe. Each call in progress has a child of its own, up to `processes` at once."""

    def __init__(self, processes: int | None = None, idle_seconds: float = 120) -> None:
        self._turns = threading.BoundedSemaphore(processes or usable_cores())
        self._idle_seconds = idle_seconds
        self._lock = threading.Lock()
        self._idle: dict[_Child, threading.Timer] = {}
        self._busy: set[_Child] = set()

    def parse(
        self, path: Path, filename: str, options: ParseOptions, report: Progress | None = None
    ) -> Document:
        """As `parsers.parse`. `report` is called at least once a second, so it can cancel."""
        check_supported(filename)
        with self._turns:
            child = self._take()
            try:
                child.connection.send((path.absolute(), filename, options))
                outcome = child.wait(options.limits, report)
            except BaseException:
                child.stop()
                raise
            finally:
                self._give_back(child)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def close(self) -> None:
        """End the children. A later `parse` starts a new one."""
        with self._lock:
            idle = list(self._idle)
            for child in self._busy:
                child.interrupt()
        for child in idle:
            self._retire(child)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _take(self) -> "_Child":
        with self._lock:
            while self._idle:
                child, timer = self._idle.popitem()
                timer.cancel()
                if child.alive:
                    break
                child.stop()
            else:
                child = _Child()
            self._busy.add(child)
            return child

    def _give_back(self, child: "_Child") -> None:
        with self._lock:
            self._busy.remove(child)
            if child.alive:
                timer = threading.Timer(self._idle_seconds, self._retire, [child])
                timer.daemon = True
                self._idle[child] = timer
                timer.start()

    def _retire(self, child: "_Child") -> None:
        with self._lock:
            timer = self._idle.pop(child, None)
        if timer:
            timer.cancel()
            child.stop()


class _Child:
    def __init__(self) -> None:
        self.connection, theirs = Pipe()
        with theirs:
            # -P keeps the working folder, which may hold anyone's files, off the import path.
            command = [sys.executable, "-P", "-m", f"{__package__}.child", str(theirs.fileno())]
            self._process = psutil.Popen(
                command,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )
        self._interrupted = False

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def wait(self, limits: Limits, report: Progress | None) -> Document | Exception:
        fraction = 0.0
        heard = reported = time.monotonic()
        while True:
            message = self._receive()
            if isinstance(message, Document | Exception):
                return message
            now = time.monotonic()
            if message is not None:
                fraction, heard = message, now
            if report and (message is not None or now - reported > _REPEAT_PROGRESS_SECONDS):
                report(fraction)
                reported = now
            self._enforce(limits, silence=now - heard)

    def interrupt(self) -> None:
        self._interrupted = True
        if self.alive:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)  # The group includes Tesseract.

    def stop(self) -> None:
        self.interrupt()
        self._process.wait()
        self.connection.close()

    def _receive(self) -> Document | Exception | float | None:
        try:
            return self.connection.recv() if self.connection.poll(_WATCH_SECONDS) else None
        except (EOFError, OSError) as error:
            if self._interrupted:
                raise PassingFault("Reading the file was interrupted by a shutdown.") from error
            raise UnreadableDocument(f"{CORRUPT_OR_LOCKED} (The parser crashed.)") from error

    def _enforce(self, limits: Limits, silence: float) -> None:
        if silence > limits.stall_seconds:
            raise UnreadableDocument(
                f"Reading the file made no progress for {limits.stall_seconds:g} seconds, "
                f"so it was stopped. It may be damaged or too complex. {SPLIT_IT}"
            )
        with suppress(psutil.NoSuchProcess):  # The next receive reports the crash.
            if self._process.memory_info().rss > limits.memory_bytes:
                raise UnreadableDocument(OUT_OF_MEMORY)
