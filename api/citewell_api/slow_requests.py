"""Closes the connections of requests that are never finished. Uvicorn would keep them for ever."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

WAIT_SECONDS = 30
"""For a request's headers, and then for each step of its body."""
STEP_BYTES = 10 * 1024  # Or a byte now and then would keep a connection open.

_DETAIL = b'{"detail":"The rest of this request did not arrive in time."}'
_TIMED_OUT = (
    b"HTTP/1.1 408 Request Timeout\r\nconnection: close\r\ncontent-type: application/json\r\n"
    b"content-length: %d\r\n\r\n%b" % (len(_DETAIL), _DETAIL)
)


class TimedHttpProtocol(HttpToolsProtocol):
    """Middleware cannot do this: it sees neither unfinished headers nor a refused body."""

    _timer: asyncio.TimerHandle | None = None
    _received = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._restart_timer()

    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        self._restart_timer()

    def on_body(self, body: bytes) -> None:
        super().on_body(body)
        self._received += len(body)
        if self._received >= STEP_BYTES:
            self._restart_timer()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._restart_timer()

    def handle_websocket_upgrade(self) -> None:
        self._stop_timer()
        super().handle_websocket_upgrade()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_timer()
        super().connection_lost(exc)

    def _restart_timer(self) -> None:
        self._stop_timer()
        self._received = 0
        self._timer = self.loop.call_later(WAIT_SECONDS, self._time_out)

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _time_out(self) -> None:
        request = self.cycle
        if request and not request.response_complete:
            if not request.more_body or self.flow.read_paused or request.waiting_for_100_continue:
                self._restart_timer()  # It is the client that waits.
                return
            if not request.response_started:
                self.transport.write(_TIMED_OUT)
        self.transport.close()
