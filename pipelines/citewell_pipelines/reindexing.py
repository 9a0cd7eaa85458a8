"""Rebuilds the index from stored data, as a Dagster backfill that the workers execute."""

import logging
import time
from collections.abc import Callable, Sequence
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import Any

from dagster import DagsterRun, DagsterRunStatus, RunsFilter
from dagster._core.execution.backfill import BulkActionStatus, PartitionBackfill
from dagster._core.execution.job_backfill import execute_job_backfill_iteration
from dagster._core.storage.dagster_run import FINISHED_STATUSES, NOT_FINISHED_STATUSES
from dagster._core.utils import make_new_backfill_id
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._daemon import backfill as backfill_daemon

from citewell_assets.resources import INDEX_TAG, PARTITION_TAG, SOURCES
from citewell_core.errors import Conflict
from citewell_core.ingestion import rebuilding
from citewell_core.installation import Installation
from citewell_core.locks import exclusive
from citewell_pipelines.definitions import LOCATION, REINDEX
from citewell_pipelines.instance import open_instance, open_workspace

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.5
_MAX_ROUNDS = 20
_MAX_FAILURES = 2

Report = Callable[[int, int], None]
"""Told how many of how many sources are done."""


def reindex(installation: Installation, report: Report) -> int:
    """Returns the number of sources. Searches change to a new model only once it has them all."""
    index_id, refs = rebuilding.begin(installation)
    total, failed_rounds = len(refs), 0
    with open_instance(installation) as instance, open_workspace(instance) as workspace:
        for _ in range(_MAX_ROUNDS):
            failed = _backfill(installation, workspace, index_id, refs, report) if refs else []
            # Sources that were added or replaced meanwhile need another round.
            refs = rebuilding.finish(installation, index_id, failed)
            if not refs:
                return total
            failed_rounds += bool(set(failed) & set(refs))
            if failed_rounds >= _MAX_FAILURES:
                break
    raise Conflict(
        f"{len(refs)} source(s) could not be indexed again, such as {refs[0]}. Their runs in "
        "Dagster say why. Searches go on as before; run the command again to finish."
    )


def make_daemon_take_turns(installation: Installation) -> None:
    """Has this process's daemon advance backfills under the lock that `reindex` takes."""
    vars(backfill_daemon)["execute_job_backfill_iteration"] = partial(_advance, installation)


def _advance(installation: Installation, *arguments: Any) -> None:
    """Submits the runs that are missing, or notes the end. Two at once would submit them twice."""
    with exclusive(installation, "backfill"):
        execute_job_backfill_iteration(*arguments)


def _backfill(
    installation: Installation,
    workspace: WorkspaceProcessContext,
    index_id: str,
    refs: Sequence[str],
    report: Report,
) -> list[str]:
    """Runs one backfill to its end, and returns the sources that failed."""
    instance = workspace.instance
    backfill_id = _request(workspace, index_id, refs)
    tags = DagsterRun.tags_for_backfill_id(backfill_id)
    ended = RunsFilter(tags=tags, statuses=FINISHED_STATUSES)
    under_way = RunsFilter(tags=tags, statuses=NOT_FINISHED_STATUSES)
    # Submitting many runs takes minutes. This pool's thread does not hold up an interrupt.
    with ThreadPool(1) as thread:
        step = None
        while True:
            backfill = instance.get_backfill(backfill_id)
            if backfill is None or backfill.status is not BulkActionStatus.REQUESTED:
                break
            report(instance.get_runs_count(ended), len(refs))
            if step and step.ready():
                step.get()  # Raises what went wrong.
                step = None
            if step is None and not instance.get_runs_count(under_way):
                arguments = installation, backfill, logger, workspace, None, instance
                step = thread.apply_async(_advance, arguments)
            time.sleep(_POLL_SECONDS)
    if backfill is None or backfill.status in (
        BulkActionStatus.CANCELING,
        BulkActionStatus.CANCELED,
    ):
        raise Conflict("The backfill was cancelled in Dagster. Searches go on as before.")
    succeeded = instance.get_runs(RunsFilter(tags=tags, statuses=[DagsterRunStatus.SUCCESS]))
    return sorted(set(refs) - {run.tags[PARTITION_TAG] for run in succeeded})


def _request(workspace: WorkspaceProcessContext, index_id: str, refs: Sequence[str]) -> str:
    instance = workspace.instance
    known = set(instance.get_dynamic_partitions(str(SOURCES.name)))
    for ref in set(refs) - known:
        instance.add_dynamic_partitions(str(SOURCES.name), [ref])
    location = workspace.create_request_context().get_code_location(LOCATION)
    [repository] = location.get_repositories().values()
    [partitions] = [s for s in repository.get_partition_sets() if s.job_name == REINDEX.name]
    backfill = PartitionBackfill(
        backfill_id=make_new_backfill_id(),
        status=BulkActionStatus.REQUESTED,
        from_failure=False,
        tags={INDEX_TAG: index_id},
        backfill_timestamp=time.time(),
        title="citewell reindex",
        partition_set_origin=partitions.get_remote_origin(),
        partition_names=list(refs),
    )
    instance.add_backfill(backfill)
    return backfill.backfill_id
