import asyncio
import socket
from contextlib import ExitStack, suppress

import pytest
import uvicorn
from websockets.sync.client import connect

from citewell_api import slow_requests
from support.servers import http_client, running

WAIT_SECONDS = 0.5


@pytest.fixture(autouse=True)
def short_wait(monkeypatch):
    monkeypatch.setattr(slow_requests, "WAIT_SECONDS", WAIT_SECONDS)


def connect_to(url):
    return socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])), 30)


def read_until_closed(connection):
    answer = b""
    with suppress(ConnectionResetError):
        while piece := connection.recv(65536):
            answer += piece
    return answer


def test_a_half_sent_request_is_closed(api_url, token_of, admin_id):
    start = "POST /api/v1/departments HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\n"
    half, token = "Content-Length: 9000\r\n\r\n{", f"Authorization: Bearer {token_of(admin_id)}\r\n"
    with ExitStack() as stack:
        silent, in_headers, in_body = (stack.enter_context(connect_to(api_url)) for _ in range(3))
        in_headers.sendall(start.encode())
        in_body.sendall(f"{start}{token}{half}".encode())
        assert read_until_closed(silent) == read_until_closed(in_headers) == b""
        assert read_until_closed(in_body).startswith(b"HTTP/1.1 408")

        refused = stack.enter_context(connect_to(api_url))
        refused.sendall(f"{start}{half}".encode())
        refused.settimeout(WAIT_SECONDS / 10)
        with pytest.raises(ConnectionError):  # A byte now and then does not keep it open.
            for _ in range(600):
                refused.sendall(b" ")
                with suppress(TimeoutError):
                    refused.recv(65536)


def test_a_slow_server_a_steady_upload_and_a_socket_are_left_alone():
    async def app(scope, receive, send):
        if scope["type"] == "websocket":
            await receive()
            await send({"type": "websocket.accept"})
            await send({"type": "websocket.send", "text": (await receive())["text"]})
            return
        await asyncio.sleep(1.5 * WAIT_SECONDS)  # Meanwhile the client cannot send more.
        while (await receive())["more_body"]:
            await asyncio.sleep(WAIT_SECONDS / 5)
        await asyncio.sleep(1.5 * WAIT_SECONDS)
        await send({"type": "http.response.start", "status": 204})
        await send({"type": "http.response.body"})

    config = uvicorn.Config(
        app, http=slow_requests.TimedHttpProtocol, lifespan="off", log_config=None
    )
    with (
        running(uvicorn.Server(config)) as url,
        connect(url.replace("http", "ws"), proxy=None) as live,
        http_client(timeout=60) as client,
    ):
        assert client.post(url, content=bytes(2_000_000)).status_code == 204
        live.send("still here")
        assert live.recv(60) == "still here"
