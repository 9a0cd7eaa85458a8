import socket
import threading
from contextlib import contextmanager, suppress

import httpx2
import uvicorn

from support.waiting import wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def http_client(**options):
    """For plain HTTP, so it loads no certificates: that would take longer than most requests."""
    return httpx2.Client(verify=False, trust_env=False, **options)


def answers(url):
    """Whether a server is up and well at this address."""
    with suppress(httpx2.TransportError), http_client() as client:
        return client.get(url).is_success
    return False


@contextmanager
def running(server):
    """Runs a uvicorn server on a free loopback port in a thread, and yields its address."""
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        port = listener.getsockname()[1]
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        wait_for(lambda: server.started or not thread.is_alive())
        assert server.started, "the server did not start"
        try:
            yield f"http://127.0.0.1:{port}"
        finally:
            server.should_exit = True
            thread.join(30)


def loopback(app):
    """`with loopback(asgi_app) as url:` stands in for an outside service."""
    return running(
        uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
    )
