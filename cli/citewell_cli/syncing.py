"""What `citewell sync` does around each pass: it tells, asks, and waits for the ingestions."""

import sys
import time
from dataclasses import dataclass, field
from typing import NoReturn

import typer

from citewell_cli.importing import Import, tell
from citewell_cli.terminal import plain
from citewell_cli.workers import Workers
from citewell_core.context import acting_as
from citewell_core.errors import Invalid
from citewell_core.installation import Installation
from citewell_core.sync.mirror import Report, mirror
from citewell_core.sync.records import Sync
from citewell_core.sync.syncs import HeldDecision, decide_held
from citewell_core.sync.watching import rest_after

_NAMED_HELD = 20


@dataclass
class SyncCommand:
    installation: Installation
    workers: Workers
    sync: Sync
    user_id: str
    removes_unasked: bool

    _told: set[object] = field(default_factory=set)

    def run_once(self) -> bool:
        """Tells whether the project now mirrors the folder."""
        report = mirror(self.installation, self.sync, watching=False)
        self._finish(report)
        typer.echo(_summary(report))
        return not (report.failed or report.held)

    def watch(self) -> NoReturn:
        typer.echo(f"Watching {self.sync.folder}. Press Ctrl-C to stop.")
        worked, problem = 0.0, None
        while True:
            time.sleep(rest_after(worked))
            started = time.thread_time()
            try:
                report = mirror(self.installation, self.sync, watching=True)
            except Invalid as error:
                if problem != str(error):
                    typer.echo(plain(problem := str(error)), err=True)
                continue
            worked, problem = time.thread_time() - started, None
            self._finish(report)
            if report.counts:
                typer.echo(_summary(report))

    def _finish(self, report: Report) -> None:
        for what, paths in (("Skipped", report.skipped), ("Failed", report.failed)):
            for path, reason in paths.items():
                if self._is_news(path):
                    tell(what, path, reason)
        for path, reason in report.restricted.items():
            tell("Restricted", path, reason)
        if report.held and self._may_remove(report):
            with acting_as(self.installation, self.user_id) as ctx:
                decision = HeldDecision(remove=True, count=len(report.held))
                decide_held(ctx, self.sync.project_id, self.sync.id, decision)
            report.counts["removed"], report.held = len(report.held), []
        if report.queued:
            run = Import(self.installation, self.workers, self.user_id, self.sync.project_id, [])
            run.follow(report.queued)
            run.wait()
            report.failed |= run.failures
            self._told |= run.failures.keys()

    def _may_remove(self, report: Report) -> bool:
        if self.removes_unasked:
            return True
        if not self._is_news(frozenset(source.ref for source in report.held)):
            return False
        for source in report.held[:_NAMED_HELD]:
            tell("Missing", str(source.origin), "its source is kept for now")
        question = f"{len(report.held)} files are gone. Move their sources to the trash?"
        if sys.stdin.isatty():
            return typer.confirm(question, err=True)
        typer.echo(f"{question} Run again with --yes to do so.", err=True)
        return False

    def _is_news(self, subject: object) -> bool:
        is_news = subject not in self._told
        self._told.add(subject)
        return is_news


def _summary(report: Report) -> str:
    counts = {what: report.counts[what] for what in ("added", "changed", "renamed", "removed")}
    counts |= {"unchanged": report.unchanged, "skipped": len(report.skipped)}
    summary = ", ".join(f"{count} {what}" for what, count in counts.items())
    return f"{summary}; {len(report.failed)} failed" if report.failed else summary
