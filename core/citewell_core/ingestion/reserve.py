"""A little disk space held back, so that on a full disk people can still sign in and delete.

It is given up a part at a time, since whatever filled the disk may take each part too.
"""

import logging
import os
import shutil
from contextlib import suppress
from pathlib import Path

from citewell_core.ingestion.failures import DiskFull
from citewell_knowledge.parsers.options import MEGABYTE

logger = logging.getLogger(__name__)

RESERVE_BYTES = 8 * MEGABYTE
_WORKING_ROOM = 2 * MEGABYTE


def keep_reserve(home: Path) -> None:
    """Takes back what was given up, as far as the disk has room to spare."""
    growth = min(RESERVE_BYTES - _held(home), _free(home) - 2 * _WORKING_ROOM)
    if growth > 0:
        with suppress(OSError), _path(home).open("ab") as file:  # A quota may allow less.
            file.write(os.urandom(growth))  # Zeros would take no room on a compressing disk.


def make_room(home: Path) -> None:
    """Call it before a write that must work on a full disk."""
    if _free(home) < _WORKING_ROOM // 2:
        spend_reserve(home, leaving=0)


def spend_reserve(home: Path, leaving: int = RESERVE_BYTES // 2) -> bool:
    """Tells whether any was freed. Recording failures leaves half of it for deletions."""
    held = _held(home)
    if held <= leaving:
        return False
    os.truncate(_path(home), max(leaving, held - _WORKING_ROOM))
    logger.warning("The disk of %s is full. Free some space, or delete sources for good.", home)
    return True


def require_spare_room(home: Path) -> None:
    """New content must not take the room that the reserve gave up."""
    if _free(home) + _held(home) < RESERVE_BYTES + _WORKING_ROOM:
        raise DiskFull


def _held(home: Path) -> int:
    try:
        return _path(home).stat().st_size
    except FileNotFoundError:
        return 0


def _free(home: Path) -> int:
    return shutil.disk_usage(home).free


def _path(home: Path) -> Path:
    return home / "reserve"
