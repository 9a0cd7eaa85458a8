"""Guarded HTTP clients. Make one per job: its time limit runs from the moment that it is made."""

import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from http.client import responses
from typing import Any

import httpcore2
import httpx2

from citewell_core.fetching.connections import AsyncGuardedBackend, Deadline, GuardedBackend
from citewell_core.fetching.errors import AddressRefused, FetchFailed
from citewell_core.fetching.guard import Guard
from citewell_core.fetching.settings import FetchSettings
from citewell_core.installation import Installation
from citewell_knowledge.parsers.options import MEGABYTE

MAX_REDIRECTS = 10
USER_AGENT = "Mozilla/5.0 (compatible; Citewell)"


def guarded_client(
    installation: Installation,
    *,
    seconds: float | None = None,
    megabytes: float | None = None,
    **options: Any,
) -> httpx2.Client:
    """`megabytes` bounds each response, once unpacked. `options` go to `httpx2.Client`."""
    deadline, megabytes = _limits(installation, seconds, megabytes)
    pool = httpcore2.ConnectionPool(
        installation.shared(_tls),
        network_backend=GuardedBackend(installation.shared(Guard), deadline),
    )
    transport = _Transport(pool, megabytes)
    return httpx2.Client(transport=transport, trust_env=False, **_with_defaults(options))


def guarded_async_client(
    installation: Installation,
    *,
    seconds: float | None = None,
    megabytes: float | None = None,
    **options: Any,
) -> httpx2.AsyncClient:
    deadline, megabytes = _limits(installation, seconds, megabytes)
    pool = httpcore2.AsyncConnectionPool(
        installation.shared(_tls),
        network_backend=AsyncGuardedBackend(installation.shared(Guard), deadline),
    )
    transport = _AsyncTransport(pool, megabytes)
    return httpx2.AsyncClient(transport=transport, trust_env=False, **_with_defaults(options))


@contextmanager
def explained() -> Iterator[None]:
    """Turns what a client raises, `raise_for_status` included, into a `FetchFailed` for people."""
    try:
        yield
    except httpx2.HTTPStatusError as error:
        status = error.response.status_code
        answer = f"{status} {responses.get(status, '')}".strip()
        raise FetchFailed(f"The server answered {answer}.", status) from error
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        raise FetchFailed(_reason(error)) from error


def _reason(error: Exception) -> str:
    match error:
        case httpx2.TimeoutException():
            return "The server did not answer in time."
        case httpx2.TooManyRedirects():
            return f"The address redirects more than {MAX_REDIRECTS} times."
        case httpx2.ConnectError() if "certificate" in str(error).lower():
            return "The server's TLS certificate could not be verified."
        case httpx2.ConnectError():
            return "The server could not be reached."
    return "The server's answer was cut off or malformed."


def _limits(
    installation: Installation, seconds: float | None, megabytes: float | None
) -> tuple[Deadline, float]:
    settings = installation.settings_of(FetchSettings)
    return Deadline(seconds or settings.fetch_seconds), megabytes or settings.fetch_max_megabytes


def _with_defaults(options: dict[str, Any]) -> dict[str, Any]:
    headers = {"User-Agent": USER_AGENT, **options.get("headers", {})}
    return {"timeout": None, "max_redirects": MAX_REDIRECTS, **options, "headers": headers}


def _tls(_installation: Installation) -> ssl.SSLContext:
    return httpx2.create_ssl_context()


# httpx2 takes no network back end. Its own constructors are skipped, so that if it ever renames
# `_pool`, requests fail instead of going out unguarded.
class _Transport(httpx2.HTTPTransport):
    def __init__(self, pool: httpcore2.ConnectionPool, megabytes: float) -> None:
        self._pool = pool
        self._megabytes = megabytes

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        _check_address(request.url)
        return _Unpacked(super().handle_request(request), self._megabytes).response()


class _AsyncTransport(httpx2.AsyncHTTPTransport):
    def __init__(self, pool: httpcore2.AsyncConnectionPool, megabytes: float) -> None:
        self._pool = pool
        self._megabytes = megabytes

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        _check_address(request.url)
        return _Unpacked(await super().handle_async_request(request), self._megabytes).response()


def _check_address(url: httpx2.URL) -> None:
    if url.scheme not in ("http", "https") or (url.port or 0) >= 2**16:
        raise AddressRefused("Only http and https addresses can be fetched.")


class _Unpacked(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    """Unpacks a response below the client, where every way of reading it meets the limit."""

    def __init__(self, packed: httpx2.Response, megabytes: float) -> None:
        self._packed = packed
        self._megabytes = megabytes
        self._size = 0

    def response(self) -> httpx2.Response:
        packed, headers = self._packed, self._packed.headers.copy()
        if headers.pop("Content-Encoding", None):
            headers.pop("Content-Length", None)
        return httpx2.Response(
            packed.status_code, headers=headers, stream=self, extensions=packed.extensions
        )

    def __iter__(self) -> Iterator[bytes]:
        yield from map(self._counted, self._packed.iter_bytes())

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for piece in self._packed.aiter_bytes():
            yield self._counted(piece)

    def close(self) -> None:
        self._packed.close()

    async def aclose(self) -> None:
        await self._packed.aclose()

    def _counted(self, piece: bytes) -> bytes:
        self._size += len(piece)
        if self._size > self._megabytes * MEGABYTE:
            raise FetchFailed(f"The answer is larger than the limit of {self._megabytes:g} MB.")
        return piece
