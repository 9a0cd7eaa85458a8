"""A little disk space held back, so that a full disk can still be recorded as a failure."""

import shutil
from pathlib import Path

from citewell_core.installation import Installation
from citewell_knowledge.parsers.options import MEGABYTE

_BYTES = 8 * MEGABYTE


def keep_reserve(installation: Installation) -> None:
    path = _path(installation)
    if not path.exists() and shutil.disk_usage(path.parent).free > 4 * _BYTES:
        with path.open("wb") as file:
            file.write(bytes(_BYTES))


def spend_reserve(installation: Installation) -> bool:
    """Frees the space, and tells whether it was still held."""
    try:
        _path(installation).unlink()
    except FileNotFoundError:
        return False
    return True


def _path(installation: Installation) -> Path:
    return installation.settings.home / "reserve"
