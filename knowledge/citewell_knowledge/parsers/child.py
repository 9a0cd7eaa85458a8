"""The process behind `IsolatedParser`: answers each request with progress, then an outcome."""

import gc
import logging
import math
import os
import signal
import sys
import threading
import time
import traceback
from multiprocessing.connection import Connection
from pathlib import Path

from citewell_knowledge.document import Document
from citewell_knowledge.errors import KnowledgeError
from citewell_knowledge.parsers import parse
from citewell_knowledge.parsers.options import ParseOptions

_PROGRESS_SECONDS = 0.1
_ALARM_GRACE_SECONDS = 30


def serve(connection: Connection) -> None:
    while True:
        path, filename, options = connection.recv()
        outcome = _parse(connection, path, filename, options)
        signal.alarm(0)
        connection.send(outcome)
        del outcome  # Not held while idle.


def _parse(
    connection: Connection, path: Path, filename: str, options: ParseOptions
) -> Document | Exception:
    sent = -math.inf

    def report(fraction: float) -> None:
        nonlocal sent
        if time.monotonic() - sent >= _PROGRESS_SECONDS:
            sent = time.monotonic()
            connection.send(float(fraction))
            # Ends an orphan that hangs in native code, where no Python thread gets to run.
            signal.alarm(math.ceil(options.limits.stall_seconds) + _ALARM_GRACE_SECONDS)

    report(0)
    try:
        return parse(path, filename, options, report)
    except (KnowledgeError, OSError) as error:
        return error
    except Exception:
        return RuntimeError(traceback.format_exc())  # Any other exception may not pickle.


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    # What libraries say about odd files is no use in the terminal of whoever started us.
    logging.basicConfig(level=logging.CRITICAL)
    logging.captureWarnings(True)
    gc.set_threshold(50_000)  # Parsers make many small objects and hardly any cycles.
    threading.Thread(target=_exit_with, args=[os.getppid()], daemon=True).start()
    try:
        serve(Connection(int(sys.argv[1])))
    except (EOFError, ConnectionError):
        sys.exit()
