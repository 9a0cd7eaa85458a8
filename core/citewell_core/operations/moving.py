"""Copies a data folder's files, index and records to the services that the settings name.

Nothing is removed, and the marker that switches over is written last. So a move that fails has
changed nothing that counts, and can simply be run again.
"""

import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import Engine, inspect, select, update

from citewell_core import files
from citewell_core.backup.databases import copy_records, hold_same_records
from citewell_core.database import (
    MOVED,
    SQLITE_FILE,
    awaits_move,
    connect_postgres,
    now,
    postgres_url,
)
from citewell_core.errors import Conflict, Invalid, NotFound
from citewell_core.ingestion import bells, indexing, refilling
from citewell_core.ingestion.index_choice import uses_elasticsearch
from citewell_core.ingestion.records import Build, IndexState, Lease, SearchIndex
from citewell_core.installation import Installation
from citewell_core.settings import Settings
from citewell_core.sources.records import Source

Report = Callable[[int, int], None]

_SOURCES_AT_ONCE = 8
_RUNNING = "Citewell is running on this data folder. Stop it first, or its changes would be lost."


@dataclass
class Move:
    sources: int = 0
    parts: list[str] = field(default_factory=list)
    incomplete: list[str] = field(default_factory=list)  # Sources whose content was not found.


def move(settings: Settings, report: Report, copy_history: Callable[[], None]) -> Move:
    """`copy_history` is for Dagster's runs, which follow the records."""
    if not (settings.home / SQLITE_FILE).exists() and not (settings.home / "files").exists():
        raise NotFound(f"There is no Citewell data in {settings.home}. Is CITEWELL_HOME set?")
    _require_unused(settings.home / SQLITE_FILE)
    with ExitStack() as stack:
        target = None
        if (url := postgres_url(settings)) and awaits_move(settings):
            target = connect_postgres(url)
            stack.callback(target.dispose)
            settings = settings.model_copy(update={"database_url": None})
        done = _move(stack.enter_context(closing(Installation.open(settings))), target, report)
        if target:
            copy_history()
            files.write(settings.home / MOVED, b"")
        return done


def _move(installation: Installation, target: Engine | None, report: Report) -> Move:
    if bells.is_listening(installation, ""):
        raise Conflict(_RUNNING)
    is_filled = target is not None and _was_filled(installation, target)
    with installation.transaction() as db:
        if db.scalar(select(SearchIndex.id).filter_by(state=IndexState.BUILDING)):
            raise Conflict("A change of model is unfinished. Run `citewell reindex` first.")
        refs = set(db.scalars(select(Source.ref)))
        # So that interrupted work resumes.
        db.execute(update(Lease).where(Lease.expires_at > now()).values(expires_at=now()))
    done = Move(sources=len(refs))
    if files.storage_root(installation) != installation.settings.home / "files":
        _copy_files(installation, refs, report)
        done.parts.append("files")
    if uses_elasticsearch(installation):
        done.incomplete = _fill_index(installation, report)
        done.parts.append("index")
    if target:
        if not is_filled:
            copy_records(installation.engine, target)
        done.parts.append("records")
    if not done.parts:
        raise Invalid(
            "There is nowhere to move to. Set CITEWELL_DATABASE_URL, CITEWELL_ELASTICSEARCH_URL "
            "or CITEWELL_STORAGE_URL."
        )
    return done


def _was_filled(installation: Installation, target: Engine) -> bool:
    """Whether an earlier move ended between copying the records and leaving its marker."""
    if not inspect(target).get_table_names():
        return False
    if not hold_same_records(installation.engine, target):
        raise Conflict("The database that CITEWELL_DATABASE_URL names is not empty.")
    return True


def _require_unused(database: Path) -> None:
    """SQLite grants this lock only while no other process has the database open."""
    if database.exists():
        with closing(sqlite3.connect(database, timeout=1)) as connection:
            try:
                connection.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE")
            except sqlite3.OperationalError:
                raise Conflict(_RUNNING) from None


def _copy_files(installation: Installation, refs: set[str], report: Report) -> None:
    local, storage = installation.settings.home / "files", files.storage_root(installation)
    names = {folder.name for folder in files.entries(storage)}
    if names and not names & refs:
        raise Conflict("The storage that CITEWELL_STORAGE_URL names is not empty.")

    def copy(ref: str) -> None:
        for folder in files.entries(local / ref):
            there = storage / ref / folder.name
            copied = {file.name for file in files.entries(there)}  # By an earlier try.
            for file in files.entries(folder):
                if file.name not in copied:
                    files.write(there / file.name, file.read_bytes())

    with ThreadPoolExecutor(_SOURCES_AT_ONCE) as threads:
        for done, _ in enumerate(threads.map(copy, refs), 1):
            report(done, len(refs))


def _fill_index(installation: Installation, report: Report) -> list[str]:
    with installation.transaction() as db:
        record = indexing.serving_index(installation, db)
        wanted = refilling.published(db)
        ours = set(db.scalars(select(Build.id)))
    present = indexing.open_index(installation, record).build_ids()
    if present and not present & ours:
        raise Conflict("The Elasticsearch index is not empty. Name another, or delete it.")
    return refilling.refill(installation, record, wanted, report)
