"""Executes Dagster runs in this process, with the jobs resolved once."""

import logging
from contextlib import nullcontext

from dagster import DagsterInstance, DagsterRun, JobDefinition, ResourceDefinition
from dagster._core.definitions.job_base import InMemoryJob
from dagster._core.execution.api import create_execution_plan, execute_run
from dagster._core.execution.plan.plan import ExecutionPlan

from citewell_assets.resources import PARTITION_TAG, SOURCES
from citewell_core.ingestion import bells, leases
from citewell_core.ingestion.failures import reason_for
from citewell_core.ingestion.leases import ANYTHING, Appetite
from citewell_core.ingestion.records import Lease
from citewell_core.ingestion.watchdog import Watchdog
from citewell_core.installation import Installation
from citewell_pipelines.definitions import INGEST, LOCATION, QUIET, definitions
from citewell_pipelines.instance import open_instance
from citewell_pipelines.suites import suite_job

logger = logging.getLogger(__name__)

_REPOSITORY_TAG = ".dagster/repository"  # Without it, the job's page in the UI omits the run.
_NO_RESULT = "Its Dagster run ended without a result each time. The run's log has details."


class Runner:
    """One run at a time per process: Dagster's in-process execution is not thread-safe."""

    def __init__(self, installation: Installation) -> None:
        self.installation = installation
        self.instance: DagsterInstance = open_instance(installation)
        resource = ResourceDefinition.hardcoded_resource(installation)
        self._repository = definitions(resource).get_repository_def()
        self._tags = {_REPOSITORY_TAG: f"{self._repository.name}@{LOCATION}"}
        self._ingest: JobDefinition = self._repository.get_job(INGEST.name)
        self._plan: ExecutionPlan = create_execution_plan(self._ingest)
        self._ingest.get_job_snapshot_id()  # Cached from here on, for forked workers too.

    def run_next(self, holder: str, appetite: Appetite = ANYTHING) -> bool:
        """Takes the most urgent work to its end, and tells whether there was any."""
        lease = leases.claim(self.installation, holder, appetite)
        if lease:
            self.run(lease)
        return lease is not None

    def run(self, lease: Lease) -> None:
        try:
            with leases.renewing(self.installation, lease):
                self._execute(lease)
        except Exception as error:
            logger.exception("Run %s could not be executed", lease.run_id)
            self.abandon(lease, reason_for(error))
        else:
            leases.release(self.installation, lease, _NO_RESULT)

    def run_job(self, name: str, lease: Lease) -> None:
        """Runs a job that concerns no source, under a lease that was taken for it."""
        job = self._repository.get_job(name)
        self.instance.create_run_for_job(job, run_id=lease.run_id, tags=self._tags)
        self.run(lease)

    def run_of(self, lease: Lease) -> DagsterRun | None:
        """The lease's run, made now if it has none yet. None if it is over."""
        run = self.instance.get_run_by_id(lease.run_id)
        if run is None:
            return self._create_run(lease) if lease.revision_id else None
        return None if run.is_finished else run

    def recover(self, stopped: frozenset[str] = frozenset()) -> None:
        """Frees the work of dead workers. Those in `stopped` were ended on purpose."""
        dead = bells.dead_listeners(self.installation)
        with self.installation.transaction() as db:
            lost = leases.lost(db, dead)
        for lease in lost:
            is_blameless = lease.holder in stopped or lease.holder == leases.QUEUED
            self.abandon(lease, None if is_blameless else leases.WORKER_DIED)
        for name in dead:
            bells.forget(self.installation, name)
        if lost:
            bells.ring(self.installation)

    def abandon(self, lease: Lease, crash: str | None) -> None:
        try:
            run = self.instance.get_run_by_id(lease.run_id)
            if run and not run.is_finished:
                self.instance.report_run_failed(run, "The run's worker stopped before its end.")
        finally:
            leases.release(self.installation, lease, crash)

    def disconnect(self) -> None:
        """Closes the pooled connections, which must not cross a fork. They reopen on use."""
        self.installation.engine.dispose()
        self.instance.run_storage.dispose()
        self.instance.event_log_storage.dispose()

    def close(self) -> None:
        self.instance.dispose()

    def _execute(self, lease: Lease) -> None:
        if run := self.run_of(lease):
            job = InMemoryJob(self._repository.get_job(run.job_name))
            quiet = run._replace(run_config={**run.run_config, **QUIET})
            is_suite = run.job_name == suite_job.name  # It is long, and each answer has a limit.
            with nullcontext() if is_suite else self.installation.shared(Watchdog).watching():
                execute_run(job, quiet, self.instance)

    def _create_run(self, lease: Lease) -> DagsterRun:
        self.instance.add_dynamic_partitions(str(SOURCES.name), [lease.subject])
        return self.instance.create_run_for_job(
            self._ingest,
            self._plan,
            run_id=lease.run_id,
            tags={PARTITION_TAG: lease.subject, **self._tags},
        )
