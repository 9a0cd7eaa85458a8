"""Hands the runs that Dagster launches (from its UI, backfills, schedules) to the warm workers."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

from dagster import DagsterInstance
from dagster._core.launcher import LaunchRunContext, RunLauncher
from dagster._serdes import ConfigurableClass, ConfigurableClassData
from sqlalchemy import delete, select

from citewell_assets.resources import PARTITION_TAG
from citewell_core.ingestion import bells, leases
from citewell_core.ingestion.failures import CANCELLED
from citewell_core.ingestion.queue import fail
from citewell_core.ingestion.records import Lease, RequestedRun, Revision
from citewell_core.installation import Installation


class WorkerRunLauncher(RunLauncher[DagsterInstance], ConfigurableClass):
    def __init__(self, inst_data: ConfigurableClassData | None = None) -> None:
        self._inst_data = inst_data
        super().__init__()  # type: ignore[no-untyped-call]

    @property
    def inst_data(self) -> ConfigurableClassData | None:
        return self._inst_data

    @classmethod
    def config_type(cls) -> dict[str, Any]:
        return {}

    @classmethod
    def from_config_value(
        cls, inst_data: ConfigurableClassData, config_value: Mapping[str, Any]
    ) -> Self:
        return cls(inst_data)

    @cached_property
    def _installation(self) -> Installation:
        return Installation.open()

    def launch_run(self, context: LaunchRunContext) -> None:
        run = context.dagster_run
        with self._installation.transaction() as db:
            db.add(RequestedRun(run_id=run.run_id, subject=run.tags.get(PARTITION_TAG, run.run_id)))
        bells.ring(self._installation)

    def terminate(self, run_id: str) -> bool:
        run = self._instance.get_run_by_id(run_id)
        if run is None or run.is_finished:
            return False
        with self._installation.transaction() as db:
            db.execute(delete(RequestedRun).filter_by(run_id=run_id))
            lease = db.scalar(select(Lease).filter_by(run_id=run_id))
            if lease and lease.revision_id:
                fail(db, lease.subject, CANCELLED, Revision.id == lease.revision_id)
        if lease and not lease.revision_id:
            leases.release(self._installation, lease)  # Its worker stops at its next report.
        self._instance.report_run_canceled(run)
        return True
