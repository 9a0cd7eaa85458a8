"""When the sweep runs, and its Dagster half: removing partitions and run history."""

import time
from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import cast

from dagster import DagsterInstance, DagsterRunStatus, RunsFilter
from dagster._core.storage.dagster_run import FINISHED_STATUSES
from dagster._core.storage.event_log import SqlEventLogStorage
from dagster._core.storage.event_log.schema import AssetCheckExecutionsTable, AssetKeyTable
from sqlalchemy import delete, or_, select, update
from sqlalchemy.orm import Session

from citewell_assets.resources import PARTITION_TAG, SOURCES
from citewell_core.database import now
from citewell_core.ingestion import sweep
from citewell_core.ingestion.records import Revision
from citewell_core.ingestion.settings import IngestionSettings
from citewell_core.installation import Installation
from citewell_pipelines.runner import Runner

_PRUNE_SECONDS = 24 * 3600
_LABEL_CHECK_SECONDS = 30
_RUNS_AT_ONCE = 500


class Housekeeping:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._labels_checked = 0.0

    def is_due(self, db: Session) -> bool:
        if db.scalar(sweep.gone_sources().limit(1)) or db.scalar(sweep.retired_builds().limit(1)):
            return True
        if time.monotonic() - self._labels_checked < _LABEL_CHECK_SECONDS:
            return False
        self._labels_checked = time.monotonic()
        untidy = sweep.mislabelled_sources(), sweep.exposed_sources()
        return self._prune_is_due() or any(db.scalar(sources.limit(1)) for sources in untidy)

    def run(self) -> None:
        installation, instance = self._runner.installation, self._runner.instance
        with sweep.paused(installation):
            sweep.sweep(installation, partial(forget_sources, instance))
            sweep.hide_exposed(installation, partial(_forget_runs, instance, FINISHED_STATUSES))
            if self._prune_is_due():
                self._pruned_marker.touch()
                sweep.prune(installation)
                prune_runs(installation, instance)

    @property
    def _pruned_marker(self) -> Path:
        return self._runner.installation.settings.home / "last-pruned"

    def _prune_is_due(self) -> bool:
        marker = self._pruned_marker
        return not marker.exists() or time.time() - marker.stat().st_mtime > _PRUNE_SECONDS


def forget_sources(instance: DagsterInstance, refs: Sequence[str]) -> None:
    for ref in refs:
        instance.delete_dynamic_partition(str(SOURCES.name), ref)
    _forget_runs(instance, None, refs)


def _forget_runs(
    instance: DagsterInstance, statuses: Sequence[DagsterRunStatus] | None, refs: Sequence[str]
) -> None:
    runs = RunsFilter(tags={PARTITION_TAG: refs}, statuses=statuses)
    _delete_runs(instance, instance.get_run_ids(runs))
    # Dagster keeps a copy of each asset's latest event, with its preview.
    copy = AssetKeyTable.c.last_materialization
    with _event_log(instance).index_connection() as connection:
        of_sources = or_(*(copy.contains(f'"{ref}"') for ref in refs))
        connection.execute(update(AssetKeyTable).where(of_sources).values({copy: None}))
        connection.execute(update(AssetKeyTable).values(cached_status_data=None))


def prune_runs(installation: Installation, instance: DagsterInstance) -> None:
    """Deletes old runs, except each kept revision's latest, which the history links to."""
    days = installation.settings_of(IngestionSettings).run_history_days
    old = RunsFilter(created_before=now() - timedelta(days=days), statuses=FINISHED_STATUSES)
    run_ids = set(instance.get_run_ids(old))
    with installation.transaction() as db:
        run_ids.difference_update(db.scalars(select(Revision.run_id)))
    _delete_runs(instance, list(run_ids))


def _delete_runs(instance: DagsterInstance, run_ids: Sequence[str]) -> None:
    checks = AssetCheckExecutionsTable
    for start in range(0, len(run_ids), _RUNS_AT_ONCE):
        batch = run_ids[start : start + _RUNS_AT_ONCE]
        with _event_log(instance).index_connection() as connection:
            connection.execute(delete(checks).where(checks.c.run_id.in_(batch)))
        for run_id in batch:
            # Events first: after a crash, they could not be found without their run.
            instance.event_log_storage.delete_events(run_id)
            instance.run_storage.delete_run(run_id)


def _event_log(instance: DagsterInstance) -> SqlEventLogStorage:
    return cast(SqlEventLogStorage, instance.event_log_storage)
