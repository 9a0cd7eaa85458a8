"""Ingestion through dagster-celery. Redis carries only a run's id; its lease is still the judge.

A dispatcher leases the most urgent work in the name of the queue, and launches its run. The Celery
worker that receives the run takes that lease over. So a repeated message finds no lease, and a
lost message leaves one that expires, after which the work is dispatched again.
"""

import logging
import ssl
import warnings
from functools import cached_property
from typing import Any

from dagster import DagsterRun
from dagster._core.definitions.reconstruct import ReconstructableRepository
from dagster._core.launcher import LaunchRunContext
from dagster._grpc.types import ExecuteRunArgs
from dagster._serdes import unpack_value
from dagster_celery.config import TASK_EXECUTE_JOB_NAME
from dagster_celery.launcher import CeleryRunLauncher
from redis import Redis

from citewell_core.ingestion import bells, leases
from citewell_core.ingestion.settings import IngestionSettings
from citewell_core.operations.relay import reaching_redis, redis_client
from citewell_core.settings import reveal
from citewell_pipelines import definitions
from citewell_pipelines.runner import Runner

logger = logging.getLogger(__name__)

QUEUE = "dagster"
_CELERY_CONFIG = {
    "task_ignore_result": True,
    "task_acks_late": True,  # Or a busy worker would keep the next message from an idle one.
    "worker_enable_remote_control": False,
    "broker_connection_retry_on_startup": True,
    "broker_connection_max_retries": None,
    "broker_transport_options": {
        # Leases see to lost work. And an acknowledgement that failed would stall the worker.
        "ack_emulation": False,
        "priority_steps": [0],  # One list. The database has put the work in order already.
        "socket_connect_timeout": 3,
        "socket_timeout": 10,
        "max_retries": 1,
    },
}
# Given none, Celery accepts any certificate. Options in the address replace these.
_TLS_OPTIONS = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}


def celery_launcher(broker: str) -> CeleryRunLauncher:
    tls = {"broker_use_ssl": _TLS_OPTIONS} if broker.startswith("rediss://") else {}
    return CeleryRunLauncher(QUEUE, broker, config_source=_CELERY_CONFIG | tls)


class Distributed:
    """Made in the pool. Its connections are opened later, in each forked worker."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._installation = runner.installation

    def dispatch_next(self, _holder: str) -> bool:
        """Keeps Celery's queue short, so that an urgent upload never waits behind an import."""
        installation = self._installation
        with reaching_redis():
            messages = self._redis.llen(QUEUE)
        queued = leases.keep_queued(installation, messages)
        if queued >= installation.settings_of(IngestionSettings).workers:
            return False
        lease = leases.claim(installation, leases.QUEUED)
        if lease is None:
            return False
        try:
            if run := self._runner.run_of(lease):
                self._launch(run)
            else:
                leases.release(installation, lease)
        except Exception:
            self._runner.abandon(lease, None)
            raise
        return True

    def consume(self, holder: str) -> None:
        """Is a Celery worker from here on. Dagster's own task would load the model for each run."""
        app = self._launcher.celery

        def execute(execute_job_args_packed: Any) -> None:
            run_id = unpack_value(execute_job_args_packed, ExecuteRunArgs).run_id
            try:
                if lease := leases.take_over(self._installation, run_id, holder):
                    bells.ring(self._installation)  # There is room in the queue.
                    self._runner.run(lease)
            except Exception as error:
                # Its lease expires, or is found to have lost its message.
                logger.warning("Run %s will be dispatched again: %s", run_id, error)

        app.task(execute, name=TASK_EXECUTE_JOB_NAME, shared=False)
        app.WorkController(
            hostname=holder,
            pool_cls="solo",
            concurrency=1,
            queues=[QUEUE],
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()
        raise SystemExit(1)

    def _launch(self, run: DagsterRun) -> None:
        code = ReconstructableRepository.for_module(definitions.__name__, "defs")
        origin = code.get_reconstructable_job(run.job_name).get_python_origin()
        with reaching_redis():
            self._launcher.launch_run(LaunchRunContext(run._replace(job_code_origin=origin), None))

    @cached_property
    def _redis(self) -> Redis:
        return redis_client(self._installation)

    @cached_property
    def _launcher(self) -> CeleryRunLauncher:
        # Dagster declares its task anew for each run, and Celery keeps the first.
        warnings.filterwarnings("ignore", "Task name .* is already registered")
        launcher = celery_launcher(reveal(self._installation.settings.redis_url) or "")
        launcher.register_instance(self._runner.instance)
        return launcher
