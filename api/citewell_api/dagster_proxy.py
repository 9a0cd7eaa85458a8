"""Serves the Dagster UI, which has no sign-in of its own, to superusers."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from http.cookiejar import CookieJar, DefaultCookiePolicy
from urllib.parse import urlencode, urlsplit

import httpx2
from anyio import to_thread
from fastapi import APIRouter, FastAPI, Request, Response, WebSocket, WebSocketDisconnect
from fastapi.requests import HTTPConnection
from fastapi.responses import RedirectResponse, StreamingResponse
from starlette.background import BackgroundTask
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException
from websockets.typing import Subprotocol

from citewell_api.credentials import presented_token
from citewell_api.dependencies import ThisInstallation
from citewell_api.handshake import actor_of
from citewell_core.errors import CitewellError, Denied, NotSignedIn, Unavailable
from citewell_core.installation import Installation
from citewell_core.operations.dagster_secret import SECRET_HEADER, WRONG_SECRET, dagster_secret
from citewell_core.people.permissions import Permission
from citewell_core.settings import EnvironmentSettings

RECHECK_SECONDS = 5.0
# Lists of what may pass, so that no cookie or token reaches Dagster.
_REQUEST_HEADERS = {"accept", "accept-encoding", "content-type", "if-none-match"}
_RESPONSE_HEADERS = {
    "cache-control",
    "content-disposition",
    "content-encoding",
    "content-length",
    "content-security-policy",
    "content-type",
    "etag",
    "referrer-policy",
}
_POLICY_VIOLATION = 1008


class DagsterSettings(EnvironmentSettings):
    dagster_url: str | None = None


@asynccontextmanager
async def _keep_a_client(app: FastAPI) -> AsyncIterator[None]:
    no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))
    timeout = httpx2.Timeout(120, connect=5)
    async with httpx2.AsyncClient(timeout=timeout, trust_env=False, cookies=no_cookies) as client:
        app.state.dagster_client = client
        yield


router = APIRouter(prefix="/dagster", include_in_schema=False, lifespan=_keep_a_client)


@router.api_route("", methods=["GET"])
@router.api_route("/{path:path}", methods=["GET", "POST"])
async def forward_to_dagster(installation: ThisInstallation, request: Request) -> Response:
    try:
        await _authorise(installation, request)
    except NotSignedIn:
        if "text/html" not in request.headers.get("accept", ""):
            raise
        return RedirectResponse(f"/sign-in?{urlencode({'next': _target(request)})}", 303)
    if request.url.path == router.prefix:
        return RedirectResponse(f"{router.prefix}/", 303)
    if request.method != "POST" and "graphql" in request.url.path.split("/"):
        # Dagster would run a mutation from a query string, which a link on any site can hold.
        raise Denied("Send GraphQL requests with POST.")
    client: httpx2.AsyncClient = request.app.state.dagster_client
    headers = {name: value for name, value in request.headers.items() if name in _REQUEST_HEADERS}
    outgoing = client.build_request(
        request.method,
        _upstream(installation, request),
        headers={"accept-encoding": "identity"} | headers | secret_header(installation),
        content=await request.body(),
    )
    try:
        answer = await client.send(outgoing, stream=True)
    except httpx2.TransportError:
        raise Unavailable("The Dagster UI is still starting, or has stopped. Try again.") from None
    if answer.status_code == 401:
        await answer.aclose()
        raise Unavailable(WRONG_SECRET)
    headers = {name: value for name, value in answer.headers.items() if name in _RESPONSE_HEADERS}
    if location := answer.headers.get("location"):
        headers["location"] = urlsplit(location)._replace(scheme="", netloc="").geturl()
    headers.setdefault("cache-control", "private, no-cache")
    headers["x-frame-options"] = "SAMEORIGIN"
    return StreamingResponse(
        answer.aiter_raw(), answer.status_code, headers, background=BackgroundTask(answer.aclose)
    )


@router.websocket("/{path:path}")
async def relay_to_dagster(installation: ThisInstallation, browser: WebSocket) -> None:
    """Carries live updates for as long as the user may see them."""
    with suppress(CitewellError, OSError, WebSocketException):
        await _authorise(installation, browser)
        address = _upstream(installation, browser).replace("http", "ws", 1)
        offered = [Subprotocol(name) for name in browser.scope["subprotocols"]] or None
        secret = secret_header(installation)
        async with connect(
            address, additional_headers=secret, subprotocols=offered, proxy=None, max_size=None
        ) as dagster:
            await browser.accept(dagster.subprotocol)
            await _relay(installation, browser, dagster)
    with suppress(RuntimeError, WebSocketDisconnect):  # The browser may have gone first.
        await browser.close(_POLICY_VIOLATION)


async def _relay(installation: Installation, browser: WebSocket, dagster: ClientConnection) -> None:
    async def inward() -> None:
        async for message in browser.iter_text():
            await _authorise(installation, browser)  # A message can be a mutation.
            await dagster.send(message)

    async def outward() -> None:
        while True:
            await browser.send_text(await dagster.recv(decode=True))

    async def watch() -> None:
        while True:
            await asyncio.sleep(RECHECK_SECONDS)
            await _authorise(installation, browser)

    tasks = [asyncio.create_task(part()) for part in (inward, outward, watch)]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _authorise(installation: Installation, connection: HTTPConnection) -> None:
    token = presented_token(installation, connection)
    actor = await to_thread.run_sync(actor_of, installation, token)
    actor.require(Permission.DAGSTER)


def secret_header(installation: Installation) -> dict[str, str]:
    return {SECRET_HEADER: installation.shared(dagster_secret)}


def _upstream(installation: Installation, connection: HTTPConnection) -> str:
    address = installation.settings_of(DagsterSettings).dagster_url
    if not address:
        raise Unavailable("The Dagster UI is not running here. `citewell serve` starts it.")
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc}{_target(connection)}"


def _target(connection: HTTPConnection) -> str:
    path, query = connection.scope["raw_path"], connection.scope["query_string"]
    target: bytes = path + b"?" + query if query else path
    return target.decode("latin-1")
