"""Dagster's UI and daemon, together in one process."""

import threading

import uvicorn
from dagster._daemon.controller import DagsterDaemonController, create_daemons_from_instance
from dagster_webserver.app import create_app_from_workspace_process_context

from citewell_core.ingestion.history import DAGSTER_PATH
from citewell_core.installation import Installation
from citewell_pipelines.instance import open_instance, open_workspace
from citewell_pipelines.reindexing import make_daemon_take_turns

_CHECK_SECONDS = 5


def run_dagster(installation: Installation, host: str, port: int) -> None:
    instance = open_instance(installation)
    workspace = open_workspace(instance)
    app = create_app_from_workspace_process_context(workspace, DAGSTER_PATH)
    config = uvicorn.Config(app, host=host, port=port, log_config=None, access_log=False)
    ui = threading.Thread(target=uvicorn.Server(config).run, name="ui", daemon=True)
    ui.start()
    make_daemon_take_turns(installation)
    controller = DagsterDaemonController(workspace, create_daemons_from_instance(instance))
    while ui.is_alive():
        controller.check_daemon_threads()
        ui.join(_CHECK_SECONDS)
    raise SystemExit(1)
