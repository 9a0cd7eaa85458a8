"""The real `citewell` command, in processes of its own."""

import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from support.servers import answers, free_port, http_client
from support.waiting import wait_for

COMMAND = [sys.executable, "-m", "citewell_cli"]


def citewell(home, *arguments, **environment):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        env=_variables(home, environment),
        capture_output=True,
        text=True,
        timeout=240,
    )


def start(home, log, *arguments, **environment):
    with log.open("w") as output:
        return psutil.Popen(
            [*COMMAND, *arguments], env=_variables(home, environment), stdout=output, stderr=output
        )


def _variables(home, environment):
    return {**os.environ, "CITEWELL_HOME": str(home), **environment}


@dataclass
class Server:
    home: Path
    url: str
    process: psutil.Popen
    log: Path
    token: str = ""

    def client(self):
        """Calls paths under /api/v1 as the administrator."""
        headers = {"Authorization": f"Bearer {self.token}"}
        return http_client(base_url=f"{self.url}/api/v1", headers=headers, timeout=180)

    def is_healthy(self):
        assert self.process.poll() is None, self.log.read_text()
        return answers(f"{self.url}/api/v1/health")


@contextmanager
def serving(home, *, only=(), **environment):
    """`only=("api", "workers")` leaves Dagster's UI out, which saves some seconds."""
    port = free_port()
    log = Path(home).with_name(f"serve-{port}.log")
    parts = (f"--only={part}" for part in only)
    process = start(home, log, "serve", f"--port={port}", *parts, **environment)
    try:
        server = Server(Path(home), f"http://127.0.0.1:{port}", process, log)
        wait_for(server.is_healthy, 180)
        server.token = citewell(home, "token", **environment).stdout.strip()
        yield server
    finally:
        if process.poll() is None:
            process.terminate()
            process.wait(60)
