"""The parts that `citewell serve` runs, each in a process of its own."""

import gc
import socket
import threading
import time
from contextlib import closing, nullcontext, suppress
from enum import StrEnum

import typer

from citewell_cli.processes import Child, stopping

_LOOPBACK = "127.0.0.1"
_STARTING_POLL_SECONDS = 0.05
_POLL_SECONDS = 0.25


class Part(StrEnum):
    API = "api"
    WORKERS = "workers"
    DAGSTER = "dagster"


def supervise(parts: list[Part], host: str, port: int, dagster_port: int) -> None:
    has_dagster = Part.DAGSTER in parts
    dagster_port = free_port(_LOOPBACK, dagster_port) if has_dagster else 0
    environment = {"CITEWELL_DAGSTER_URL": f"http://{_LOOPBACK}:{dagster_port}"}
    options = ["--host", host, "--port", str(port), "--dagster-port", str(dagster_port)]
    children = {
        part: Child(part, ["serve", "--only", part, *options], environment if has_dagster else None)
        for part in parts
    }
    # Held here too, so that no other user can take the port and pose as Dagster while it starts.
    held = _bound(_LOOPBACK, dagster_port) if has_dagster else nullcontext()
    with held, stopping(children.values()):
        # Nothing waits for Dagster's UI, so it starts once the API has had the processor.
        while Part.API in children and not _accepts(host, port):
            for part in children.keys() - {Part.DAGSTER}:
                children[part].keep_running()
            if children[Part.API].errors_in_a_row:
                raise typer.Exit(1)
            time.sleep(_STARTING_POLL_SECONDS)
        while True:
            for child in children.values():
                child.keep_running()
            time.sleep(_POLL_SECONDS)


def run_api(host: str, port: int) -> None:
    from citewell_api.server import configure_server
    from citewell_core import links
    from citewell_core.installation import Installation
    from citewell_core.people.setup import setup_link
    from citewell_core.sources.reranking import reranker
    from citewell_knowledge.errors import KnowledgeError

    with closing(Installation.open()) as installation:
        url = f"http://{_reachable(host)}:{port}"
        links.remember_local_url(installation, url)
        link = setup_link(installation, links.public_url(installation))
        server = configure_server(installation, host, port)

        def announce() -> None:
            while not server.started:
                time.sleep(_STARTING_POLL_SECONDS)
            typer.echo(f"Citewell is running at {url}")
            if link:
                typer.echo(f"Choose the administrator's password at {link}")
            with suppress(KnowledgeError):  # The first search reports it.
                installation.shared(reranker)

        threading.Thread(target=announce, daemon=True).start()
        gc.freeze()  # Or each full collection would stall every chat to walk the imported code.
        server.run()


def run_workers(*, keep_warm: bool = True) -> None:
    from citewell_core.installation import Installation
    from citewell_pipelines.pool import run_pool

    with closing(Installation.open()) as installation:
        run_pool(installation, keep_warm=keep_warm)


def run_dagster(host: str, port: int) -> None:
    from citewell_core.installation import Installation
    from citewell_pipelines import services

    if not port:
        port = free_port(_LOOPBACK, 0)
        typer.echo(
            f"Dagster is starting. Give the API CITEWELL_DAGSTER_URL=http://{_LOOPBACK}:{port}"
        )
    with closing(Installation.open()) as installation, _bound(host, port) as listener:
        services.run_dagster(installation, listener)


def free_port(host: str, port: int) -> int:
    """The port itself if it is free, or any free one for 0."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0]
        raise SystemExit(
            f"citewell: Cannot listen on {host} port {port}: {reason}. Choose another with --port."
        ) from None


def _bound(host: str, port: int) -> socket.socket:
    """A socket whose port only processes of the same user can share."""
    bound = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
    bound.bind((host, port))
    return bound


def _reachable(host: str) -> str:
    if host in ("0.0.0.0", ""):
        return _LOOPBACK
    return "[::1]" if host == "::" else f"[{host}]" if ":" in host else host


def _accepts(host: str, port: int) -> bool:
    try:
        socket.create_connection((_reachable(host).strip("[]"), port), timeout=1).close()
    except OSError:
        return False
    return True
