"""Dagster's UI and daemon, together in one process."""

import hmac
import socket
import threading

import uvicorn
from dagster._daemon.controller import DagsterDaemonController, create_daemons_from_instance
from dagster_webserver.app import create_app_from_workspace_process_context
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from citewell_core.ingestion.history import DAGSTER_PATH
from citewell_core.installation import Installation
from citewell_core.operations.dagster_secret import SECRET_HEADER, dagster_secret
from citewell_pipelines.instance import open_instance, open_workspace
from citewell_pipelines.reindexing import make_daemon_take_turns

_CHECK_SECONDS = 5
_REFUSAL = f"Sign in to Citewell as a superuser, and open {DAGSTER_PATH}/ there."


def run_dagster(installation: Installation, listener: socket.socket) -> None:
    instance = open_instance(installation)
    workspace = open_workspace(instance)
    app = create_app_from_workspace_process_context(workspace, DAGSTER_PATH)
    guarded = _requiring(dagster_secret(installation), app)
    server = uvicorn.Server(uvicorn.Config(guarded, log_config=None, access_log=False))
    ui = threading.Thread(target=server.run, args=[[listener]], name="ui", daemon=True)
    ui.start()
    make_daemon_take_turns(installation)
    controller = DagsterDaemonController(workspace, create_daemons_from_instance(instance))
    while ui.is_alive():
        controller.check_daemon_threads()
        ui.join(_CHECK_SECONDS)
    raise SystemExit(1)


def _requiring(secret: str, app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        given = dict(scope.get("headers", ())).get(SECRET_HEADER.encode(), b"")
        if scope["type"] == "lifespan" or hmac.compare_digest(given, secret.encode()):
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await PlainTextResponse(_REFUSAL, 401)(scope, receive, send)

    return guarded
