"""Writes a backup while the server goes on.

Stored files never change, and exist before the records that name them. So with the sweep paused,
a copy of the database, then of the index and the files, misses nothing that the copy names.
"""

import hashlib
import os
import shutil
import socket
import tarfile
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import IO

from filelock import FileLock
from sqlalchemy import delete, select

from citewell_core import files
from citewell_core.backup import archive
from citewell_core.backup.archive import Manifest, SealedKey
from citewell_core.backup.databases import copy_records, copy_sqlite
from citewell_core.database import SQLITE_FILE, now
from citewell_core.encryption import current_key
from citewell_core.errors import Conflict, Invalid
from citewell_core.ingestion import builds, sweep
from citewell_core.ingestion.index_choice import uses_elasticsearch
from citewell_core.ingestion.queue import SOURCE_IS_GONE
from citewell_core.ingestion.records import Build, SearchIndex
from citewell_core.installation import Installation
from citewell_core.operations import erasing
from citewell_core.operations.traces import remove_traces
from citewell_core.sources.access import LISTED
from citewell_core.sources.records import Source, SourceState

_SOURCES_AT_ONCE = 200


@dataclass(frozen=True, slots=True)
class Backup:
    manifest: Manifest
    incomplete: list[str]  # The names of sources whose stored content was not found.


def write_backup(installation: Installation, target: Path, passphrase: str | None) -> Backup:
    """Without a passphrase, the encryption key is left out."""
    _require_replaceable(target)
    key = SealedKey.seal(current_key(installation), passphrase) if passphrase else None
    with sweep.paused(installation), _staging(installation, target) as staging:
        sources = _stage(installation, staging)
        listed = sum(source.state in LISTED for source in sources)
        manifest = Manifest(created_at=now(), sources=listed, key=key)
        with _new_archive(target) as tar:
            text = manifest.model_dump_json().encode()
            _add(tar, archive.MANIFEST, BytesIO(text))
            for path in sorted(filter(Path.is_file, staging.rglob("*"))):
                if path.suffix != ".lock":
                    with path.open("rb") as content:
                        _add(tar, path.relative_to(staging).as_posix(), content)
            incomplete = [s.name for s in sources if not _add_source(installation, tar, s)]
    return Backup(manifest, incomplete)


def _require_replaceable(target: Path) -> None:
    if target.is_dir():
        raise Invalid(f"That is a folder. Name a file, such as {target / 'citewell.tar.gz'}.")
    if not target.parent.is_dir():
        raise Invalid(f"The folder {target.parent} does not exist.")
    if target.exists() and not (target.is_file() and target.stat().st_size == 0):
        try:
            archive.read_manifest(target)
        except Invalid:
            raise Conflict(f"{target} exists and is no backup, so it was left alone.") from None


@contextmanager
def _staging(installation: Installation, target: Path) -> Iterator[Path]:
    """Beside the archive, so that a data folder on a full disk can be backed up to another."""
    # Named after the data folder, whose sweep's lock admits one backup at a time.
    owner = hashlib.sha256(f"{socket.gethostname()}:{installation.settings.home}".encode())
    folder = target.absolute().with_name(f".citewell-backing-up-{owner.hexdigest()[:16]}")
    files.remove(folder)  # What a killed backup left.
    folder.mkdir(mode=0o700)
    try:
        yield folder
    finally:
        files.remove(folder)


def _stage(installation: Installation, staging: Path) -> list[Source]:
    """Copies what does change, and returns the sources as of that moment."""
    home, engine = installation.settings.home, installation.engine
    settings = installation.settings.model_copy(update={"home": staging, "database_url": None})
    if engine.dialect.name == "sqlite":
        copy_sqlite(Path(str(engine.url.database)), staging / SQLITE_FILE)
    else:
        with closing(Installation(settings)) as empty:
            copy_records(engine, empty.engine)
    with closing(Installation.open(settings)) as copy:
        with copy.transaction() as db:
            sources = list(db.scalars(select(Source).where(~SOURCE_IS_GONE)))
            gone = list(db.scalars(select(Source).where(SOURCE_IS_GONE)))
            index_ids = list(db.scalars(select(SearchIndex.id)))
        for index in (Path(archive.INDEXES, index_id) for index_id in index_ids):
            if (home / index).is_dir() and not uses_elasticsearch(installation):
                with FileLock(home / index / "writer.lock"):
                    unwanted = shutil.ignore_patterns("*.lock", ".tmp*")
                    shutil.copytree(home / index, staging / index, ignore=unwanted)
        for start in range(0, len(gone), _SOURCES_AT_ONCE):
            _leave_out(copy, gone[start : start + _SOURCES_AT_ONCE])
        if gone or erasing.is_owed(installation):
            erasing.erase(copy)
    for history in (home / archive.RUN_HISTORY).rglob("*.db"):
        copy_sqlite(history, staging / history.relative_to(home))
    return sources


def _leave_out(copy: Installation, gone: Sequence[Source]) -> None:
    """Deleted sources that await the sweep. Blank rows stay, so that it removes their runs."""
    refs = [source.ref for source in gone]
    with copy.transaction() as db:
        doomed = db.scalars(select(Build).where(Build.source_ref.in_(refs))).all()
        remove_traces(db, refs)
        db.execute(delete(Source).where(Source.ref.in_(refs)))
        db.add_all(
            Source(
                ref=s.ref, project_id=s.project_id, type=s.type, state=SourceState.DELETED, name=""
            )
            for s in gone
        )
    if not uses_elasticsearch(copy):
        sweep.unindex(copy, doomed)


def _add_source(installation: Installation, tar: tarfile.TarFile, source: Source) -> bool:
    """Tells whether the content that searches see was among its files."""
    ref, added = source.ref, set()
    folders = files.originals_folder(installation, ref), builds.stages_folder(installation, ref)
    for folder in folders:
        for file in files.entries(folder):
            if not file.name.startswith("draft-"):
                with suppress(FileNotFoundError), file.open("rb") as content:
                    _add(tar, f"{archive.FILES}/{ref}/{folder.name}/{file.name}", content)
                    added.add(file.name)
    build = source.active_build_id
    return build is None or {f"{build}.chunks", f"{build}.npy"} <= added


def _add(tar: tarfile.TarFile, name: str, content: IO[bytes]) -> None:
    member = tarfile.TarInfo(name)
    member.size, member.mode, member.mtime = (
        content.seek(0, os.SEEK_END),
        0o600,
        int(now().timestamp()),
    )
    content.seek(0)
    tar.addfile(member, content)


@contextmanager
def _new_archive(target: Path) -> Iterator[tarfile.TarFile]:
    """For its owner alone, and in place of an earlier backup only once it is whole."""
    descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            with tarfile.open(fileobj=file, mode="w:gz", compresslevel=1) as tar:
                yield tar
            file.flush()
            os.fsync(descriptor)
        Path(name).replace(target)
    finally:
        Path(name).unlink(missing_ok=True)
