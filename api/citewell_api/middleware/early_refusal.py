"""Turns strangers away before their body is read. FastAPI alone would store it all first."""

from anyio import to_thread
from fastapi import HTTPException
from fastapi.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from citewell_api.credentials import presented_token
from citewell_api.dependencies import needs_token
from citewell_api.errors import refusal_headers
from citewell_api.handshake import actor_of
from citewell_core.installation import Installation
from citewell_core.refusals import REFUSAL_TYPES, as_refusal

SMALL_BODY_BYTES = 64 * 1024  # Up to here, reading costs less than checking the token twice.


class EarlyRefusal:
    def __init__(self, app: ASGIApp, installation: Installation) -> None:
        self.app = app
        self.installation = installation

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        checked = scope["type"] != "http"

        async def receive_once_checked() -> Message:
            # By the first read, the router has put the matching route into the scope.
            nonlocal checked
            if not checked:
                checked = True
                await self._check(HTTPConnection(scope))
            return await receive()

        await self.app(scope, receive_once_checked, send)

    async def _check(self, connection: HTTPConnection) -> None:
        length = int(connection.headers.get("content-length", 0))
        is_large = length > SMALL_BODY_BYTES or "transfer-encoding" in connection.headers
        dependant = getattr(connection.scope.get("route"), "dependant", None)
        if not ((length or is_large) and dependant and needs_token(dependant)):
            return
        try:
            token = presented_token(self.installation, connection)
            if is_large:
                await to_thread.run_sync(actor_of, self.installation, token)
        except REFUSAL_TYPES as error:
            # While it reads a body, FastAPI turns any other exception into a 400.
            refusal = as_refusal(error)
            assert refusal
            raise HTTPException(refusal.status, str(refusal), refusal_headers(refusal)) from None
