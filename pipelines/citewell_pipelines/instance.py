"""The Dagster instance of an installation, and the code location that it shows."""

import sys
from typing import Any

import yaml
from dagster import DagsterInstance
from dagster._core.remote_origin import InProcessCodeLocationOrigin
from dagster._core.types.loadable_target_origin import LoadableTargetOrigin
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import InProcessWorkspaceLoadTarget

from citewell_core.database import postgres_url
from citewell_core.installation import Installation
from citewell_core.locks import exclusive
from citewell_pipelines import definitions, storage
from citewell_pipelines.storage import dagster_home

_TICK_DAYS = 7


def open_instance(installation: Installation) -> DagsterInstance:
    """Whatever `dagster/dagster.yaml` in the data folder sets takes the place of our defaults."""
    home = dagster_home(installation.settings)
    home.mkdir(exist_ok=True)
    own_file = home / "dagster.yaml"
    own = (yaml.safe_load(own_file.read_text()) if own_file.exists() else None) or {}
    with exclusive(installation, "dagster"):  # The first process to come creates the tables.
        storages = {} if "storage" in own else _storages(installation)
        return DagsterInstance.local_temp(str(home), {**default_config(), **storages, **own})


def _storages(installation: Installation) -> dict[str, Any]:
    if postgres_url(installation.settings):
        from citewell_pipelines import postgres

        postgres.create_schema(installation)
        return {
            "run_storage": _use(postgres.__name__, "RunStorage"),
            "event_log_storage": _use(postgres.__name__, "EventLogStorage"),
            "schedule_storage": _use(postgres.__name__, "ScheduleStorage"),
        }
    folder = str(dagster_home(installation.settings))
    return {
        "run_storage": _use(storage.__name__, "RunStorage", base_dir=folder),
        "event_log_storage": _use(storage.__name__, "EventLogStorage", base_dir=folder),
    }


def _use(module: str, name: str, **config: str) -> dict[str, Any]:
    return {"module": module, "class": name, "config": config}


def default_config() -> dict[str, Any]:
    ticks = {"purge_after_days": _TICK_DAYS}
    return {
        "telemetry": {"enabled": False},
        "nux": {"enabled": False},
        "compute_logs": _use(
            "dagster._core.storage.noop_compute_log_manager", "NoOpComputeLogManager"
        ),
        "retention": {"schedule": ticks, "sensor": ticks},
        # The workers are the queue and its limit, so Dagster hands runs over at once.
        "run_coordinator": _use("dagster._core.run_coordinator", "DefaultRunCoordinator"),
        "run_launcher": _use("citewell_pipelines.launcher", "WorkerRunLauncher"),
        "auto_materialize": {"enabled": False, "use_sensors": False},
        "freshness": {"enabled": False},
    }


def open_workspace(instance: DagsterInstance) -> WorkspaceProcessContext:
    """Loads the definitions in this process: a code server would cost as much memory again."""
    target = LoadableTargetOrigin(
        executable_path=sys.executable, module_name=definitions.__name__, attribute="defs"
    )
    origin = InProcessCodeLocationOrigin(target, location_name=definitions.LOCATION)
    return WorkspaceProcessContext(instance, InProcessWorkspaceLoadTarget(origin))
