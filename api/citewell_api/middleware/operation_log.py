"""Records each change that a signed-in user makes, or is refused, through a route."""

import json
import logging
import time
from typing import Any

from anyio import to_thread
from fastapi import Depends, Request
from fastapi.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from citewell_api.credentials import SAFE_METHODS, client_of
from citewell_core.installation import Installation
from citewell_core.logs.recording import record
from citewell_core.logs.records import OperationEntry
from citewell_core.redaction import redact

logger = logging.getLogger(__name__)

_ONLY_ASKING = (
    "/search",
    "/ai/chat",
    "/chat/completions",
    "/transcribe",
    "/access/summary",
    "/access/preview",
)
_MAX_ARGUMENT_BYTES = 16 * 1024
_MAX_PATH_CHARACTERS = 500


async def _keep_arguments(request: Request) -> None:
    if request.method not in SAFE_METHODS:
        request.state.body = await request.body()


LOGS_ARGUMENTS = [Depends(_keep_arguments)]
"""A router's dependencies, if its bodies may be logged. Those about sources or chats may not."""


class OperationLog:
    def __init__(self, app: ASGIApp, installation: Installation) -> None:
        self.app = app
        self.installation = installation

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        method = scope.get("method", "GET")
        if method in SAFE_METHODS or (method == "POST" and scope["path"].endswith(_ONLY_ASKING)):
            await self.app(scope, receive, send)
            return
        connection, started, logged = HTTPConnection(scope), time.perf_counter(), False

        async def log(status: int) -> None:
            nonlocal logged
            if not logged and hasattr(connection.state, "actor"):
                logged = True
                seconds = time.perf_counter() - started
                await to_thread.run_sync(self._record, connection, status, seconds)

        async def send_once_logged(message: Message) -> None:
            if message["type"] == "http.response.start":
                await log(message["status"])
            await send(message)

        try:
            await self.app(scope, receive, send_once_logged)
        except Exception:
            await log(500)
            raise

    def _record(self, connection: HTTPConnection, status: int, seconds: float) -> None:
        actor, scope = connection.state.actor, connection.scope
        entry = OperationEntry(
            user_id=actor.id,
            username=actor.username,
            address=client_of(connection).address,
            operation=scope["route"].name,
            method=scope["method"],
            path=redact(scope["raw_path"].decode("latin-1")[:_MAX_PATH_CHARACTERS]),
            # A body that failed validation could hold a secret under a mistyped name.
            arguments=_arguments(connection) if status != 422 else {},
            status=status,
            succeeded=status < 400,
            duration_ms=round(seconds * 1000),
        )
        try:
            with self.installation.transaction() as db:
                record(self.installation, db, entry)
        except Exception:  # The change is committed, so its answer must still go out.
            logger.exception("Could not write to the operation log")


def _arguments(connection: HTTPConnection) -> dict[str, Any]:
    body: bytes = getattr(connection.state, "body", b"")
    try:
        fields = json.loads(body) if len(body) <= _MAX_ARGUMENT_BYTES else None
        arguments: dict[str, Any] = redact(fields) if isinstance(fields, dict) else {}
        json.dumps(arguments, ensure_ascii=False, allow_nan=False).encode()  # Can be sent again.
    except (ValueError, RecursionError):
        return {}
    return arguments
