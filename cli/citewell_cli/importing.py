"""What `citewell ingest` does: queue the files, watch them to their end, and sum up."""

import sys
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from sqlalchemy import func, select

from citewell_cli.restrictions import tell_widening
from citewell_cli.terminal import plain
from citewell_cli.workers import Workers, progress_bar
from citewell_core.context import Context, acting_as
from citewell_core.ingestion.progress import ENDS, states_of
from citewell_core.ingestion.queue import UNCHANGED
from citewell_core.ingestion.records import Revision, Stage
from citewell_core.installation import Installation
from citewell_core.refusals import as_refusal
from citewell_core.sources.access_preview import sources_in
from citewell_core.sources.paths import files_in, ingest_path, origin_of
from citewell_core.sources.records import Source, SourceState
from citewell_core.sources.uploads import storable
from citewell_core.sync.ingesting import refuse_moved_restricted
from citewell_core.web_pages.pages import ingest_url

_POLL_SECONDS = 0.1
_REST_PER_WORK = 50
_DESCRIPTION_PATIENCE_SECONDS = 8
_SHOWN_SKIPS = 20


@dataclass
class Import:
    installation: Installation
    workers: Workers
    user_id: str
    project_id: str
    readers: list[str]

    ingested: int = 0
    unchanged: int = 0
    skipped: int = 0
    failures: dict[str, str] = field(default_factory=dict)  # What the user named, and why.
    _waiting: dict[str, str] = field(default_factory=dict)  # Revision id to what the user named.

    def add_paths(self, paths: Iterable[Path]) -> None:
        found = {origin_of(file): file for path in paths for file in self._files_at(path)}
        self._tell_widening(found)
        if found and not self.readers:
            with acting_as(self.installation, self.user_id) as ctx:
                refuse_moved_restricted(ctx, self.project_id, found)
        trashed = self._trashed_origins()
        # Workers take the largest first, and begin before all are queued.
        largest_first = sorted(found.items(), key=lambda each: _size(each[1]), reverse=True)
        with progress_bar("Reading") as show:
            for done, (origin, file) in enumerate(largest_first):
                show(done, len(found))
                enqueue = partial(
                    ingest_path, project_id=self.project_id, path=file, readers=self.readers
                )
                self._add(str(file), enqueue, is_restored=origin in trashed)

    def add_urls(self, urls: Iterable[str]) -> None:
        distinct = dict.fromkeys(urls)
        self._tell_widening(distinct)
        for url in distinct:
            enqueue = partial(ingest_url, project_id=self.project_id, url=url, readers=self.readers)
            self._add(url, enqueue)

    def follow(self, names: Mapping[str, str]) -> None:
        """Takes on revisions that are queued already, by their ids."""
        self._waiting.update(names)

    def wait(self) -> None:
        total = len(self._waiting)
        with progress_bar("Ingesting") as show:
            while self._waiting:
                self.workers.ensure()
                started = time.process_time()
                running = self._collect_ended()
                show(total - len(self._waiting) + running, total)
                time.sleep(max(_POLL_SECONDS, (time.process_time() - started) * _REST_PER_WORK))
        if self.workers.are_own:
            self._wait_for_descriptions()

    def summary(self, seconds: float) -> str:
        counts = {
            "ingested": self.ingested,
            "unchanged": self.unchanged,
            "skipped": self.skipped,
            "failed": len(self.failures),
        }
        return (
            f"{', '.join(f'{count} {what}' for what, count in counts.items())} in {seconds:.1f} s"
        )

    def _tell_widening(self, places: Collection[str]) -> None:
        """The readers that were given replace those of the sources that are there already."""
        if self.readers and places:
            with acting_as(self.installation, self.user_id) as ctx:
                listed = sources_in(ctx, self.project_id, "/")
                again = [source for source in listed if (source.origin or source.url) in places]
                tell_widening(ctx, self.project_id, again, self.readers)

    def _trashed_origins(self) -> set[str | None]:
        trashed = select(Source.origin).where(Source.state == SourceState.TRASHED)
        with self.installation.transaction() as db:
            return set(db.scalars(trashed.filter_by(project_id=self.project_id)))

    def _files_at(self, path: Path) -> list[Path]:
        if path.is_file():
            return [path]
        if not path.is_dir():
            self._fail(str(path), "There is no such file or folder.")
            return []
        contents = files_in(path)
        for skipped, reason in contents.skipped.items():
            self.skipped += 1
            if self.skipped <= _SHOWN_SKIPS:
                tell("Skipped", str(skipped), reason)
        for folder, reason in contents.unreadable.items():
            self._fail(str(folder), reason)
        return contents.files

    def _add(
        self, name: str, enqueue: Callable[[Context], Revision | None], *, is_restored: bool = False
    ) -> None:
        try:
            with acting_as(self.installation, self.user_id) as ctx:
                revision = enqueue(ctx)
        except Exception as error:
            reason = as_refusal(error)
            if reason is None:
                raise
            self._fail(name, str(reason))
            return
        if revision:
            self._waiting[revision.id] = name
            self.workers.ensure()
        elif is_restored:
            self.ingested += 1
        else:
            self.unchanged += 1

    def _collect_ended(self) -> float:
        """Counts the revisions that have ended, and returns the work done on the others."""
        with self.installation.transaction() as db:
            states = states_of(db, self._waiting)
        running = 0.0
        for revision_id, (stage, _, fraction, message) in states.items():
            if stage not in ENDS:
                running += (fraction or 0) * 0.99 if stage is Stage.INDEXING else 0
            elif stage is Stage.FAILED:
                self._fail(self._waiting.pop(revision_id), message or "")
            elif message == UNCHANGED:
                del self._waiting[revision_id]
                self.unchanged += 1
            else:
                name = self._waiting.pop(revision_id)
                self.ingested += 1
                if message:
                    tell("Warning", name, message)
        return running

    def _wait_for_descriptions(self) -> None:
        """Waits while the chat model keeps answering. A slow one is left to the next workers."""
        left, deadline = None, 0.0
        while left is None or (left and time.monotonic() < deadline):
            with self.installation.transaction() as db:
                first_try = Revision.describe_at.is_not(None), Revision.describe_tries <= 1
                count = db.scalar(select(func.count()).where(*first_try))
            if count != left:
                left, deadline = count, time.monotonic() + _DESCRIPTION_PATIENCE_SECONDS
            time.sleep(_POLL_SECONDS if left else 0)

    def _fail(self, name: str, reason: str) -> None:
        self.failures[name] = reason
        tell("Failed", name, reason)


def tell(what: str, name: str, reason: str) -> None:
    # Through `sys.stderr`, which Rich redirects to above the bar.
    print(plain(f"{what}: {storable(name)}: {reason}"), file=sys.stderr)


def _size(file: Path) -> int:
    try:
        return file.stat().st_size
    except OSError:
        return 0  # Reading it will give the reason.
