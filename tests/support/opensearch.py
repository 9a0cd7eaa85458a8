"""Runs one real OpenSearch for a whole test run, however many xdist workers want it."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from filelock import FileLock

from support.servers import answers, free_port
from support.waiting import wait_for

SETTINGS = """
discovery.type: single-node
network.host: 127.0.0.1
http.port: {http_port}
transport.port: {transport_port}
path.data: {folder}/data
path.logs: {folder}/logs
cluster.routing.allocation.disk.threshold_enabled: false
"""
JVM_OPTIONS = """
-Xms384m
-Xmx384m
-XX:+UseSerialGC
-XX:TieredStopAtLevel=1
-Djava.io.tmpdir={folder}
-javaagent:agent/opensearch-agent.jar
"""


@contextmanager
def shared_opensearch(environment, run_folder):
    """Yields the server's address. The first worker starts it, and the last one stops it."""
    record = run_folder / "opensearch.json"
    lock = FileLock(run_folder / "opensearch.lock")
    with lock:
        server = json.loads(record.read_text()) if record.exists() else _start(environment)
        record.write_text(json.dumps({**server, "users": server["users"] + 1}))
    try:
        wait_for(lambda: _answers(server), 240)
        yield server["url"]
    finally:
        with lock:
            server = json.loads(record.read_text())
            record.write_text(json.dumps({**server, "users": server["users"] - 1}))
            if server["users"] == 1:
                record.unlink()
                _stop(server)


def _start(environment):
    home = environment / "libexec" / "opensearch"
    (home / "plugins").mkdir(exist_ok=True)  # The package lacks it, and the server insists.
    (home / "plugins").chmod(0o755)  # Opening an installation has narrowed this process's umask.
    # Not under pytest's own folder, which only its owner may enter.
    folder = Path(tempfile.mkdtemp(prefix="citewell-opensearch-"))
    config = shutil.copytree(home / "config", folder / "config")
    port = free_port()
    (config / "opensearch.yml").write_text(
        SETTINGS.format(http_port=port, transport_port=free_port(), folder=folder)
    )
    (config / "jvm.options").write_text(JVM_OPTIONS.format(folder=folder))
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    if user:
        for path in (folder, *folder.rglob("*")):
            shutil.chown(path, user)
    with (folder / "output.log").open("wb") as output:
        process = subprocess.Popen(
            [home / "bin" / "opensearch"],
            env={
                "PATH": os.environ["PATH"],
                "OPENSEARCH_JAVA_HOME": str(environment / "lib" / "jvm"),
                "OPENSEARCH_PATH_CONF": str(config),
                "OPENSEARCH_TMPDIR": str(folder),
            },
            cwd=folder,
            user=user,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    return {
        "url": f"http://127.0.0.1:{port}",
        "pid": process.pid,
        "folder": str(folder),
        "users": 0,
    }


def _answers(server):
    pid = server["pid"]
    running = psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    assert running, Path(server["folder"], "output.log").read_text()[-3000:]
    return answers(f"{server['url']}/_cluster/health?wait_for_status=yellow")


def _stop(server):
    with suppress(psutil.NoSuchProcess):
        psutil.Process(server["pid"]).kill()
    shutil.rmtree(server["folder"], ignore_errors=True)
