"""Named pipes by which the processes of one machine wake each other, and see who is alive.

They only save time. Processes on other machines find the same work by polling the database.
"""

import errno
import os
import select
import socket
from contextlib import suppress
from pathlib import Path

from citewell_core.database import new_id
from citewell_core.installation import Installation

POOL = "pool"


class Bell:
    """Listens for as long as this process lives. `kind` says what the listener is."""

    def __init__(self, installation: Installation, kind: str) -> None:
        self.name = f"{kind}-{os.getpid()}-{new_id()}"
        self._path = _folder(installation) / self.name
        self._path.parent.mkdir(parents=True, exist_ok=True)
        # Named only once it is open, or it would look like the bell of a dead process.
        draft = self._path.with_name(f".{self.name}")
        os.mkfifo(draft)
        self._pipe = os.open(draft, os.O_RDWR | os.O_NONBLOCK)
        draft.rename(self._path)

    def fileno(self) -> int:
        return self._pipe

    def wait(self, seconds: float) -> None:
        if select.select([self._pipe], [], [], seconds)[0]:
            os.read(self._pipe, 1 << 16)

    def close(self) -> None:
        self._path.unlink(missing_ok=True)
        os.close(self._pipe)


def ring(installation: Installation) -> None:
    for path in _bells(installation):
        _reach(path, b"!")


def dead_listeners(installation: Installation) -> list[str]:
    return [path.name for path in _bells(installation) if not _reach(path, b"")]


def is_listening(installation: Installation, kind: str) -> bool:
    return any(_reach(path, b"") for path in _bells(installation, kind))


def pid_of(name: str) -> int:
    return int(name.split("-")[1])


def forget(installation: Installation, name: str) -> None:
    (_folder(installation) / name).unlink(missing_ok=True)


def _folder(installation: Installation) -> Path:
    return installation.settings.home / "run" / socket.gethostname()


def _bells(installation: Installation, kind: str = "") -> list[Path]:
    paths = _folder(installation).glob(f"{kind}*")
    return [path for path in paths if not path.name.startswith(".")]


def _reach(path: Path, message: bytes) -> bool:
    try:
        pipe = os.open(path, os.O_WRONLY | os.O_NONBLOCK)
    except OSError as error:
        return error.errno not in (errno.ENXIO, errno.ENOENT)
    with suppress(BlockingIOError, BrokenPipeError):  # A full pipe has been rung enough.
        os.write(pipe, message)
    os.close(pipe)
    return True
