"""Ends a worker whose run has stopped making progress. Its work is then resumed as after a crash.

No thread of ours could do that: a hang inside a library may hold the interpreter's lock.
`faulthandler` needs none, and it logs where each thread was.
"""

import faulthandler
import time
from collections.abc import Iterator
from contextlib import contextmanager

from citewell_core.ingestion.settings import IngestionSettings
from citewell_core.installation import Installation

_STANDARD_ERROR = 2
_SLACK = (
    0.01  # Setting the timer starts a thread, so it is not set again for this share of its time.
)


class Watchdog:
    def __init__(self, installation: Installation) -> None:
        self._seconds = installation.settings_of(IngestionSettings).stall_seconds
        self._set_at: float | None = None

    @contextmanager
    def watching(self) -> Iterator[None]:
        self._set_timer()
        try:
            yield
        finally:
            self._set_at = None
            faulthandler.cancel_dump_traceback_later()

    def note_progress(self) -> None:
        if self._set_at is not None and time.monotonic() - self._set_at > self._seconds * _SLACK:
            self._set_timer()

    def _set_timer(self) -> None:
        self._set_at = time.monotonic()
        faulthandler.dump_traceback_later(self._seconds, file=_STANDARD_ERROR, exit=True)
