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
from citewell_core.sources.schemas import normalise_folder
from citewell_core.sources.unconfirmed import AccessAnswer, answer_unconfirmed, list_unconfirmed
from citewell_core.sync.mirror import mirror
from citewell_core.sync.records import Sync
from citewell_core.sync.reports import Report
from citewell_core.sync.syncs import HeldDecision, decide_held, view_sync
from citewell_core.sync.watching import rest_after

_NAMED_HELD = 20
_QUESTION = "Keep it hidden? No opens {} source(s) to everyone who may read the folder around it."
_MAY_BE_RESTRICTED = "it may be a restricted file or folder under a new name"
_WHERE_TO_ANSWER = (
    "Say what stays hidden on the Knowledge page, or run `citewell sync` in a terminal."
)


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
        self._ask_about_hidden()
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
            for path in report.hidden:  # A question would stop the watching.
                tell("Hidden", path, f"{_MAY_BE_RESTRICTED}. {_WHERE_TO_ANSWER}")
            if report.counts:
                typer.echo(_summary(report))

    def _finish(self, report: Report) -> None:
        for what, paths in (("Skipped", report.skipped), ("Failed", report.failed)):
            for path, reason in paths.items():
                if self._is_news(path):
                    tell(what, path, reason)
        for old, new in report.followed.items():
            tell("Restricted", new, f"it is {old} under a new name")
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
        if report.failed:
            self._tell_outdated()

    def _tell_outdated(self) -> None:
        with acting_as(self.installation, self.user_id) as ctx:
            count = view_sync(ctx, self.sync).outdated_count
        if count and self._is_news(("outdated", count)):
            news = (
                f"{count} changed file(s) could not be read. Their earlier text is still searched."
            )
            typer.echo(news, err=True)

    def _ask_about_hidden(self) -> None:
        """Also about what earlier passes hid. `--yes` opens nothing."""
        project_id, root = self.sync.project_id, normalise_folder(self.sync.folder)
        with acting_as(self.installation, self.user_id) as ctx:
            hidden = list_unconfirmed(ctx, project_id, root)
        questions = [
            (each.folder, each.source_count, AccessAnswer(keep=True, folders=[each.folder]))
            for each in hidden.folders
        ] + [
            (each.folder + each.name, 1, AccessAnswer(keep=True, refs=[each.ref]))
            for each in hidden.sources
        ]
        is_asking = sys.stdin.isatty() and not self.removes_unasked
        for path, count, answer in questions:
            tell("Hidden", path, _MAY_BE_RESTRICTED)
            if is_asking:
                question = _QUESTION.format(count)
                answer.keep = typer.confirm(question, default=True, err=True)
                with acting_as(self.installation, self.user_id) as ctx:
                    answer_unconfirmed(ctx, project_id, answer)
        if questions and not is_asking:
            typer.echo(_WHERE_TO_ANSWER, err=True)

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
