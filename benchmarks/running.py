"""Runs the real `citewell` command for a benchmark, and measures its processes."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import httpx2
import psutil

PROJECT = "/project/default"


class Upload(NamedTuple):
    ref: str
    seconds: float


@dataclass
class Server:
    home: Path
    process: psutil.Popen
    client: httpx2.Client
    ready_seconds: float

    def upload(self, name: str, content: bytes, ref: str | None = None) -> Upload:
        """Returns once the file is searchable. With `ref`, it replaces that source's file."""
        path = f"{PROJECT}/knowledgeSpecifications/file" + (f"/{ref}" if ref else "")
        started = time.monotonic()
        answer = self.client.request(
            "PUT" if ref else "POST", path, files={"file": (name, content)}
        )
        last = json.loads(answer.raise_for_status().text.splitlines()[-1])
        if last["stage"] != "Finished":
            print(f"{name}: {last['message']}", file=sys.stderr)
        return Upload(last["ref"], time.monotonic() - started)


def citewell(home: Path, *arguments: object, stdout: int = subprocess.DEVNULL) -> psutil.Popen:
    environment = {"CITEWELL_OCR": "false", **os.environ, "CITEWELL_HOME": str(home)}
    command = [sys.executable, "-m", "citewell_cli", *map(str, arguments)]
    return psutil.Popen(command, env=environment, stdout=stdout, text=True)


@contextmanager
def serving(home: Path, *options: str) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    started = time.monotonic()
    process = citewell(home, "serve", "--port", port, *options)
    try:
        with httpx2.Client(base_url=f"http://127.0.0.1:{port}/api/v1", timeout=3600) as client:
            while not _is_healthy(client):
                if process.poll() is not None:
                    sys.exit("The server did not start.")
                time.sleep(0.05)
            ready_seconds = time.monotonic() - started
            token = citewell(home, "token", stdout=subprocess.PIPE).communicate()[0].strip()
            client.headers["Authorization"] = f"Bearer {token}"
            yield Server(home, process, client, ready_seconds)
    finally:
        process.terminate()
        process.wait()


def watch(process: psutil.Popen) -> tuple[int, float]:
    """Waits for the process. Returns its family's peak memory, and the CPU seconds it used."""
    peak, used = 0, {}
    while process.poll() is None:
        now = _each(process, lambda each: (each.memory_info().rss, sum(each.cpu_times()[:2])))
        peak = max(peak, sum(memory for memory, _ in now.values()) >> 20)
        used.update({pid: seconds for pid, (_, seconds) in now.items()})
        with suppress(psutil.TimeoutExpired):
            process.wait(0.5)
    return peak, sum(used.values())


def memory_megabytes(process: psutil.Process) -> int:
    """Summed resident memory, which counts pages that forked workers share more than once."""
    return sum(_each(process, lambda each: each.memory_info().rss).values()) >> 20


def cpu_seconds(process: psutil.Process) -> float:
    """Of the family, including those of its members that have ended."""
    return sum(_each(process, lambda each: sum(each.cpu_times()[:4])).values())


def _each(process: psutil.Process, measure) -> dict:
    figures = {}
    with suppress(psutil.NoSuchProcess):
        for each in (process, *process.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                figures[each.pid] = measure(each)
    return figures


def _is_healthy(client: httpx2.Client) -> bool:
    with suppress(httpx2.TransportError):
        return client.get("/health").is_success
    return False
