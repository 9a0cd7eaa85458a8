"""The kinds of worker: when each is needed, and what it does."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial

from sqlalchemy import ColumnElement, or_, true
from sqlalchemy.orm import Session

from citewell_core.database import now
from citewell_core.evaluations import queue as evaluations
from citewell_core.ingestion import describing, indexing, leases
from citewell_core.ingestion.leases import Appetite
from citewell_core.ingestion.records import Revision
from citewell_core.ingestion.settings import IngestionSettings
from citewell_core.installation import Installation
from citewell_core.suites.runs import next_queued
from citewell_core.sync.watching import SavedSyncs, any_saved
from citewell_knowledge.parsers.options import MEGABYTE
from citewell_pipelines.housekeeping import Housekeeping
from citewell_pipelines.judging import run_next_suite
from citewell_pipelines.runner import Runner

SMALL = Appetite(max_bytes=MEGABYTE)
TINY = Appetite(max_bytes=MEGABYTE // 4)
_PATIENCE = timedelta(seconds=0.4)  # How long an upload waits for the warm worker alone.
_BACKGROUND = 5  # The niceness that lets searches and small uploads go first.
_DESCRIPTIONS_AT_ONCE = 4


@dataclass(frozen=True, slots=True)
class Lane:
    name: str
    is_needed: Callable[[Session], bool]
    """Whether one more worker would find something to do."""
    work: Callable[[str], bool | None]
    """Does one piece of work under the holder's name, and tells whether there was any."""
    workers: int = 1
    idle_seconds: float = 5
    niceness: int = 0
    prepare: Callable[[], object] = lambda: None
    check_seconds: float = 0
    """The least time between two calls of `is_needed`."""


def lanes(runner: Runner, *, keep_warm: bool) -> list[Lane]:
    """`keep_warm` is for a server, where someone may upload or search at any moment."""
    installation = runner.installation
    housekeeping = Housekeeping(runner)
    saved_syncs = SavedSyncs(installation)
    niceness = _BACKGROUND if keep_warm else 0

    def has_waited() -> ColumnElement[bool]:
        return Revision.created_at < now() - _PATIENCE

    def general_work_waits(db: Session) -> bool:
        ours = or_(~SMALL.condition, has_waited()) if keep_warm else true()
        return bool(
            db.scalar(leases.claimable(ours).limit(1))
            or db.scalar(leases.claimable_runs().limit(1))
        )

    workers = installation.settings_of(IngestionSettings).workers
    general = Lane("general", general_work_waits, runner.run_next, workers, niceness=niceness)
    always = [
        *(_through_celery(runner, general) if installation.settings.redis_url else [general]),
        Lane(
            "describer",
            lambda db: bool(db.scalar(describing.due().limit(1))),
            lambda _: _describe_due(installation),
            niceness=niceness,
            check_seconds=0.2,
        ),
        Lane(
            "tester",
            lambda db: bool(db.scalar(next_queued())),
            partial(run_next_suite, runner),
            workers=2,
            niceness=niceness,
            check_seconds=0.2,
        ),
        Lane(
            "sweeper",
            housekeeping.is_due,
            lambda _: housekeeping.run(),
            idle_seconds=0,
            niceness=niceness,
            check_seconds=1,
        ),
    ]
    for_uploads = [
        Lane(
            "warm",
            lambda _: True,
            partial(runner.run_next, appetite=SMALL),
            idle_seconds=float("inf"),
            prepare=partial(_load_model, installation),
        ),
        # Even a small file can be slow, as a scan is, and must not hold up a smaller one.
        Lane(
            "spare",
            lambda db: bool(db.scalar(leases.claimable(TINY.condition, has_waited()).limit(1))),
            partial(runner.run_next, appetite=TINY),
        ),
        Lane(
            "evaluator",
            lambda db: bool(db.scalar(evaluations.next_due())),
            lambda _: evaluations.evaluate_next(installation),
            workers=2,
            idle_seconds=60,
            niceness=niceness,
            check_seconds=1,
        ),
        Lane(
            "syncer",
            any_saved,
            lambda _: saved_syncs.run_due(),
            idle_seconds=600,
            niceness=niceness,
            check_seconds=1,
        ),
    ]
    return for_uploads + always if keep_warm else always


def _through_celery(runner: Runner, general: Lane) -> list[Lane]:
    from citewell_pipelines.distributed import Distributed

    distributed = Distributed(runner)
    return [
        Lane("dispatcher", lambda _: True, distributed.dispatch_next, idle_seconds=float("inf")),
        replace(general, name="celery", is_needed=lambda _: True, work=distributed.consume),
    ]


def _load_model(installation: Installation) -> None:
    with installation.transaction() as db:
        indexing.serving(installation, db)


def _describe_due(installation: Installation) -> bool:
    def describe_all(_thread: int) -> bool:
        found = False
        while describing.describe_next(installation):
            found = True
        return found

    with ThreadPoolExecutor(_DESCRIPTIONS_AT_ONCE) as threads:
        return any(threads.map(describe_all, range(_DESCRIPTIONS_AT_ONCE)))
