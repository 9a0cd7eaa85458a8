"""When the sweep and the erasure run, and their Dagster half: removing partitions and runs."""

import time
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import cast

from dagster import DagsterInstance, RunsFilter
from dagster._core.storage.dagster_run import FINISHED_STATUSES
from dagster._core.storage.event_log import SqlEventLogStorage
from dagster._core.storage.event_log.schema import AssetCheckExecutionsTable, AssetKeyTable
from sqlalchemy import delete, or_, select, update
from sqlalchemy.orm import Session

from citewell_assets.resources import PARTITION_TAG, SOURCES
from citewell_core.database import now
from citewell_core.ingestion import sweep
from citewell_core.ingestion.records import Revision
from citewell_core.ingestion.reserve import make_room
from citewell_core.ingestion.settings import IngestionSettings
from citewell_core.installation import Installation
from citewell_core.operations import erasing
from citewell_core.operations.traces import remove_traces
from citewell_core.sync.erased import forget_paths
from citewell_pipelines import previews
from citewell_pipelines.runner import Runner
from citewell_pipelines.storage import dagster_home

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
        if erasing.is_due(self._runner.installation):
            return True
        if time.monotonic() - self._labels_checked < _LABEL_CHECK_SECONDS:
            return False
        self._labels_checked = time.monotonic()
        return (
            self._prune_is_due()
            or bool(db.scalar(sweep.mislabelled_sources().limit(1)))
            or previews.may_hold_previews(self._runner.instance)
        )

    def run(self) -> None:
        installation, instance = self._runner.installation, self._runner.instance
        with sweep.paused(installation):
            make_room(installation.settings.home)
            sweep.sweep(installation, self._forget)
            if erasing.is_due(installation):
                erasing.erase(installation)
            if previews.may_hold_previews(instance):
                self._clean_earlier_history()
            if self._prune_is_due():
                self._pruned_marker.touch()
                sweep.prune(installation)
                prune_runs(installation, instance)

    def _forget(self, refs: Sequence[str]) -> None:
        installation = self._runner.installation
        erasing.request_erasure(installation)
        with installation.transaction() as db:
            remove_traces(db, refs)
        forget_sources(self._runner.instance, refs)

    def _clean_earlier_history(self) -> None:
        """Once for each installation. It also erases what an earlier version's deletions left."""
        installation, instance = self._runner.installation, self._runner.instance
        previews.remove_previews(instance)
        for database in dagster_home(installation.settings).glob("event_log.db"):
            erasing.rewrite_sqlite(database)
        with installation.transaction() as db:
            forget_paths(db)
        erasing.request_erasure(installation)
        previews.note_previews_removed(instance)

    @property
    def _pruned_marker(self) -> Path:
        return self._runner.installation.settings.home / "last-pruned"

    def _prune_is_due(self) -> bool:
        marker = self._pruned_marker
        return not marker.exists() or time.time() - marker.stat().st_mtime > _PRUNE_SECONDS


def forget_sources(instance: DagsterInstance, refs: Sequence[str]) -> None:
    for ref in refs:
        instance.delete_dynamic_partition(str(SOURCES.name), ref)
    runs = RunsFilter(tags={PARTITION_TAG: refs})
    _delete_runs(instance, instance.get_run_ids(runs))
    # Dagster keeps a copy of each asset's latest event.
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
