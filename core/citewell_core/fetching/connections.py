"""Connections that go only where the guard says, and end by a deadline."""

import asyncio
import ssl
import time
from collections.abc import Iterator
from typing import Any

import httpcore2

from citewell_core.fetching.guard import Guard

_LEAST_CONNECT_SECONDS = 2


class Deadline:
    """A limit on the whole job: a limit per read would let a dripping server hold on."""

    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def left(self, at_most: float | None = None) -> float:
        seconds = self._end - time.monotonic()
        if seconds <= 0:
            raise httpcore2.ReadTimeout("The time limit has passed.")
        return min(seconds, at_most or seconds)

    def shared_among(self, addresses: list[str]) -> Iterator[tuple[str, float]]:
        """So that one silent address, often the IPv6 one, leaves time for the others."""
        for tried, address in enumerate(addresses):
            share = self.left() / (len(addresses) - tried)
            yield address, self.left(max(share, _LEAST_CONNECT_SECONDS))


class GuardedBackend(httpcore2.NetworkBackend):
    def __init__(self, guard: Guard, deadline: Deadline) -> None:
        self._guard = guard
        self._deadline = deadline

    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore2.NetworkStream:
        addresses = self._guard.addresses(host, port, self._deadline.left())
        failure: Exception = httpcore2.ConnectError()
        for address, seconds in self._deadline.shared_among(addresses):
            try:
                stream = httpcore2.SyncBackend().connect_tcp(address, port, seconds)
                return _TimedStream(stream, self._deadline)
            except (httpcore2.ConnectError, httpcore2.ConnectTimeout) as error:
                failure = error
        raise failure


class AsyncGuardedBackend(httpcore2.AsyncNetworkBackend):
    def __init__(self, guard: Guard, deadline: Deadline) -> None:
        self._guard = guard
        self._deadline = deadline

    async def connect_tcp(
        self, host: str, port: int, *_: Any, **__: Any
    ) -> httpcore2.AsyncNetworkStream:
        found = await asyncio.to_thread(self._guard.addresses, host, port, self._deadline.left())
        failure: Exception = httpcore2.ConnectError()
        for address, seconds in self._deadline.shared_among(found):
            try:
                stream = await httpcore2.AnyIOBackend().connect_tcp(address, port, seconds)
                return _AsyncTimedStream(stream, self._deadline)
            except (httpcore2.ConnectError, httpcore2.ConnectTimeout) as error:
                failure = error
        raise failure


class _TimedStream(httpcore2.NetworkStream):
    def __init__(self, stream: httpcore2.NetworkStream, deadline: Deadline) -> None:
        self._stream = stream
        self._left = deadline.left

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, self._left(timeout))

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, self._left(timeout))

    def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> httpcore2.NetworkStream:
        self._stream = self._stream.start_tls(ssl_context, server_hostname, self._left(timeout))
        return self

    def close(self) -> None:
        self._stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)


class _AsyncTimedStream(httpcore2.AsyncNetworkStream):
    def __init__(self, stream: httpcore2.AsyncNetworkStream, deadline: Deadline) -> None:
        self._stream = stream
        self._left = deadline.left

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return await self._stream.read(max_bytes, self._left(timeout))

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        await self._stream.write(buffer, self._left(timeout))

    async def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> httpcore2.AsyncNetworkStream:
        seconds = self._left(timeout)
        self._stream = await self._stream.start_tls(ssl_context, server_hostname, seconds)
        return self

    async def aclose(self) -> None:
        await self._stream.aclose()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)
