"""Lets a command rely on workers, whether or not a server is running."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeElapsedColumn,
)

from citewell_cli.processes import Child, exit_on_signals, stopping
from citewell_core.errors import Unavailable
from citewell_core.ingestion import bells
from citewell_core.ingestion.rereading import READING_SETTINGS, reading_label, workers_reading
from citewell_core.installation import Installation

_INTERRUPTED = 130
_MAX_FAILED_STARTS = 3


class Workers:
    """Starts a pool of its own whenever no other is alive on this machine."""

    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self.own = Child("worker", ["worker", "--no-keep-warm"])
        self.are_own = False

    def ensure(self) -> None:
        self.are_own = self.are_own or not bells.is_listening(self._installation, bells.POOL)
        if self.are_own:
            self.own.keep_running()
        if self.own.errors_in_a_row >= _MAX_FAILED_STARTS:
            raise Unavailable("The workers do not start; see above. The files stay in the queue.")


@contextmanager
def workers_for(installation: Installation) -> Iterator[Workers]:
    exit_on_signals(_INTERRUPTED)
    _warn_of_unused_settings(installation)
    workers = Workers(installation)
    with stopping([workers.own]):
        yield workers


def _warn_of_unused_settings(installation: Installation) -> None:
    settings = installation.settings
    is_chosen = not settings.model_fields_set.isdisjoint(READING_SETTINGS)
    if is_chosen and workers_reading(installation) != reading_label(settings):
        print(
            "Warning: The running server reads the files, with other OCR settings than these. "
            "Restart it with them, and then run this again.",
            file=sys.stderr,
        )


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float, int], None]]:
    """Yields a function to tell how many of how many are done. Shown on a terminal only."""
    console = Console(stderr=True)
    columns = TextColumn(label), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(
        *columns,
        console=console,
        transient=True,
        disable=not console.is_terminal,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
