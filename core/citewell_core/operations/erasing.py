"""Rewrites the database and the index, whose files keep the bytes of what was deleted from them.

An empty file in the data folder says that this is owed, and from when, so a crash only delays it.
"""

import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from sqlalchemy import select

from citewell_core.errors import Unavailable
from citewell_core.ingestion import indexing
from citewell_core.ingestion.failures import DiskFull
from citewell_core.ingestion.index_choice import uses_elasticsearch
from citewell_core.ingestion.records import SearchIndex
from citewell_core.installation import Installation

DELAY_SECONDS = 5  # Deletions that come close together share one rewrite.
_RETRY_SECONDS = 20
_LOCK_WAIT_SECONDS = 5  # Short, since writers wait meanwhile.


def request_erasure(installation: Installation) -> None:
    if not is_owed(installation):
        _schedule(installation, DELAY_SECONDS)


def is_owed(installation: Installation) -> bool:
    return _marker(installation).exists()


def is_due(installation: Installation) -> bool:
    try:
        return _marker(installation).stat().st_mtime <= time.time()
    except FileNotFoundError:
        return False


def erase(installation: Installation) -> None:
    """The caller has paused the sweep. PostgreSQL and Elasticsearch free their space themselves."""
    _schedule(installation, _RETRY_SECONDS)
    if installation.engine.dialect.name == "sqlite":
        rewrite_sqlite(Path(str(installation.engine.url.database)))
    if not uses_elasticsearch(installation):
        _purge_indexes(installation)
    _marker(installation).unlink()


def rewrite_sqlite(path: Path) -> None:
    """`secure_delete` is not enough: it misses the copies that rows leave when pages split."""
    with closing(sqlite3.connect(path, timeout=_LOCK_WAIT_SECONDS)) as connection:
        _empty_log(connection)
        _require_room(path.parent, path.stat().st_size)
        connection.execute("VACUUM")
        _empty_log(connection)


def _empty_log(connection: sqlite3.Connection) -> None:
    is_busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if is_busy:
        raise Unavailable("The database is too busy to erase deleted content from its log yet.")


def _purge_indexes(installation: Installation) -> None:
    from citewell_knowledge.index.embedded import EmbeddedIndex

    with installation.transaction() as db:
        records = db.scalars(select(SearchIndex)).all()
    for record in records:
        index = indexing.open_index(installation, record)
        assert isinstance(index, EmbeddedIndex)
        _require_room(installation.settings.home, index.keyword_bytes())
        index.purge()


def _require_room(folder: Path, size: int) -> None:
    """A rewrite that ran out of space would take the last of it from everything else."""
    if shutil.disk_usage(folder).free < 1.25 * size:
        raise DiskFull


def _schedule(installation: Installation, seconds: float) -> None:
    due = time.time() + seconds
    _marker(installation).touch()
    os.utime(_marker(installation), (due, due))


def _marker(installation: Installation) -> Path:
    return installation.settings.home / "erasure-due"
