"""Ends a worker whose run has stopped making progress. Its work is then resumed as after a crash.

No thread of ours could do that: a hang inside a library may hold the interpreter's lock.
`faulthandler` needs none, and it logs where each thread was.
"""

import faulthandler
from collections.abc import Iterator
from contextlib import contextmanager

from citewell_core.ingestion.settings import IngestionSettings
from citewell_core.installation import Installation

_STANDARD_ERROR = 2


class Watchdog:
    def __init__(self, installation: Installation) -> None:
        self._seconds = installation.settings_of(IngestionSettings).stall_seconds
        self._is_watching = False

    @contextmanager
    def watching(self) -> Iterator[None]:
        self._is_watching = True
        self.note_progress()
        try:
            yield
        finally:
            self._is_watching = False
            faulthandler.cancel_dump_traceback_later()

    def note_progress(self) -> None:
        if self._is_watching:
            faulthandler.dump_traceback_later(self._seconds, file=_STANDARD_ERROR, exit=True)
