"""Restores a backup into an empty installation. Nothing is parsed or embedded again."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from sqlalchemy import inspect, update

from citewell_core import files
from citewell_core.backup import archive
from citewell_core.backup.databases import copy_records
from citewell_core.database import SQLITE_FILE, now
from citewell_core.encryption import KEY_FILE
from citewell_core.errors import Conflict
from citewell_core.ingestion import indexing, refilling
from citewell_core.ingestion.index_choice import uses_elasticsearch
from citewell_core.ingestion.records import Build, BuildState, Lease
from citewell_core.ingestion.switch import retire
from citewell_core.installation import Installation
from citewell_core.settings import Settings

_STAGING = "restoring"


def restore_backup(settings: Settings, source: Path, key: str | None) -> list[str]:
    """All or nothing. Returns the names of the sources whose content the archive lacks."""
    os.umask(0o077)
    with _claiming(settings.home) as staging, ExitStack() as undo:
        with closing(Installation(settings)) as target:
            storage = _require_empty_services(target)
            archive.extract(source, staging)
            if key:
                (staging / KEY_FILE).write_text(key)
            if storage:
                _upload(staging / archive.FILES, storage, undo)
            staged_settings = settings.model_copy(update={"home": staging, "database_url": None})
            with closing(Installation.open(staged_settings)) as staged:
                with staged.transaction() as db:
                    db.execute(update(Lease).values(expires_at=now()))  # So that work resumes.
                    retire(db, Build.state == BuildState.STAGED)  # A reindex starts afresh.
                incomplete = _fill_index(staged, undo)
                if settings.database_url:
                    copy_records(staged.engine, target.engine)
        undo.pop_all()
        if settings.database_url:
            (staging / SQLITE_FILE).unlink()
        for entry in sorted(staging.iterdir(), key=lambda entry: entry.name == SQLITE_FILE):
            entry.rename(settings.home / entry.name)
    os.sync()
    return incomplete


@contextmanager
def _claiming(home: Path) -> Iterator[Path]:
    """Works inside the data folder, which may be a mount point that cannot be renamed."""
    is_taken = any(entry.name != "lost+found" for entry in files.entries(home))
    if is_taken or home.is_file():
        raise Conflict(f"{home} is not an empty folder. Set CITEWELL_HOME to a new or empty one.")
    staging = home / _STAGING
    staging.mkdir(parents=True)
    home.chmod(0o700)
    try:
        yield staging
    finally:
        files.remove(staging)


def _require_empty_services(target: Installation) -> "files.Location | None":
    """Returns where stored files go, if that is outside the data folder."""
    if target.settings.database_url and inspect(target.engine).get_table_names():
        raise Conflict("The database that CITEWELL_DATABASE_URL names is not empty.")
    if target.settings_of(files.StorageSettings).storage_url is None:
        return None
    storage = files.storage_root(target)
    if files.entries(storage):
        raise Conflict("The storage that CITEWELL_STORAGE_URL names is not empty.")
    return storage


def _upload(folder: Path, storage: files.Location, undo: ExitStack) -> None:
    for source_folder in files.entries(folder):
        undo.callback(files.remove, storage / source_folder.name)
    for file in filter(Path.is_file, folder.rglob("*")):
        files.write(storage / file.relative_to(folder).as_posix(), file.read_bytes())
    files.remove(folder)


def _fill_index(staged: Installation, undo: ExitStack) -> list[str]:
    """The embedded index came in the archive. Any other is filled from the stored vectors."""
    with staged.transaction() as db:
        record = indexing.serving_index(staged, db)
        wanted = refilling.published(db)
    index = indexing.open_index(staged, record)
    present = index.build_ids()
    if uses_elasticsearch(staged):
        if present:
            raise Conflict("The Elasticsearch index is not empty. Name another, or delete it.")
        undo.callback(index.remove, [build.id for _, build in wanted])
        files.remove(staged.settings.home / archive.INDEXES)
    missing = [(source, build) for source, build in wanted if build.id not in present]
    return refilling.refill(staged, record, missing)
