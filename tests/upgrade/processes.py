"""Citewell's parts, started one by one so that a test decides when queued work is done."""

from contextlib import contextmanager, suppress

import psutil

from support.servers import free_port, http_client
from support.serving import Server, start
from support.waiting import wait_for


@contextmanager
def api(home, environment):
    """Yields a client for paths under /api/v1, and the server's log."""
    port = free_port()
    with _running(home, environment, "api", f"--port={port}") as (process, log):
        server = Server(home, f"http://127.0.0.1:{port}", process, log)
        wait_for(server.is_healthy, 180)
        with http_client(base_url=f"{server.url}/api/v1", timeout=180) as client:
            yield client, log


def workers(home, environment):
    return _running(home, environment, "workers")


@contextmanager
def _running(home, environment, part, *options):
    """The part is killed at the end, so it has no chance to tidy up."""
    log = home.with_name(f"{home.name}-{part}.log")
    process = start(home, log, "serve", f"--only={part}", *options, **environment)
    try:
        yield process, log
    finally:
        if process.poll() is None:
            process.suspend()  # So that it starts no more children.
            children = process.children(recursive=True)
            process.kill()
            wait_for(lambda: not any(map(_is_alive, children)))
        process.wait()
        print(f"{log.name}:\n{log.read_text()}")  # Shown if the test fails.
    assert "Traceback" not in log.read_text()


def _is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
