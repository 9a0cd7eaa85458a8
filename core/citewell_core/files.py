"""Stored files, in a folder or in S3. Everything of one source lies under one prefix."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeAlias, cast

from citewell_core.database import new_id
from citewell_core.errors import NotFound, TooLarge
from citewell_core.ingestion.failures import DiskFull, is_disk_full
from citewell_core.ingestion.reserve import require_spare_room
from citewell_core.installation import Installation
from citewell_core.settings import EnvironmentSettings
from citewell_knowledge.parsers.options import MEGABYTE

if TYPE_CHECKING:
    from upath import UPath

Location: TypeAlias = "Path | UPath"
"""A plain `Path` on this machine, and a `UPath` anywhere else."""


class StorageSettings(EnvironmentSettings):
    storage_url: str | None = None


@dataclass(frozen=True, slots=True)
class Original:
    hash: str
    size: int


UNFETCHED = Original(hash="", size=0)
"""Stands for a web page that a worker has yet to fetch."""


def storage_root(installation: Installation) -> Location:
    url = installation.settings_of(StorageSettings).storage_url
    if url is None:
        return installation.settings.home / "files"
    if "://" not in (folder := url.removeprefix("file://")):
        return Path(folder).expanduser()
    if url.startswith("s3://"):
        import_module("citewell_core.s3")  # It takes the place of the plain s3fs.
    from upath import UPath

    return UPath(url, use_listings_cache=False)  # Other processes write there too.


def source_folder(installation: Installation, ref: str) -> Location:
    return storage_root(installation) / ref


def originals_folder(installation: Installation, ref: str) -> Location:
    return source_folder(installation, ref) / "originals"


def store_original(installation: Installation, ref: str, stream: BinaryIO) -> Original:
    limit = installation.settings.parse_options.limits.file_bytes
    digest, size = hashlib.sha256(), 0
    folder = originals_folder(installation, ref)
    with _draft_in(folder) as draft:
        with _durable(draft) as file:
            while block := stream.read(MEGABYTE):
                size += len(block)
                if size > limit:
                    raise TooLarge(f"The file is larger than the limit of {limit // MEGABYTE} MB.")
                digest.update(block)
                file.write(block)
        require_spare_room(installation.settings.home)
        _move(draft, folder / digest.hexdigest())
    return Original(digest.hexdigest(), size)


def open_original(installation: Installation, ref: str, hash: str) -> BinaryIO:
    try:
        return (originals_folder(installation, ref) / hash).open("rb")
    except FileNotFoundError:
        raise NotFound("The original file is no longer stored.") from None


@contextmanager
def local_original(installation: Installation, ref: str, hash: str) -> Iterator[Path]:
    """The original as a file on this machine, for libraries that need a path."""
    stored = originals_folder(installation, ref) / hash
    with open_original(installation, ref, hash) as original:
        if isinstance(stored, Path):
            yield stored
            return
        with tempfile.NamedTemporaryFile() as copy:
            shutil.copyfileobj(original, copy)
            copy.flush()
            yield Path(copy.name)


def write(target: Location, content: bytes) -> None:
    """Readers see all of the content or none, and it survives a power cut."""
    if not isinstance(target, Path):
        target.write_bytes(content)  # An object store already promises both.
        return
    with _draft_in(target.parent) as draft:
        with _durable(draft) as file:
            file.write(content)
        _move(draft, target)


def entries(folder: Location) -> list[Location]:
    try:
        return list(folder.iterdir())
    except (FileNotFoundError, NotADirectoryError):
        return []


def remove(location: Location) -> None:
    """Removes a file, or a folder with all that it holds, if it is there."""
    with suppress(FileNotFoundError):
        if not isinstance(location, Path):
            location.fs.rm(location.path, recursive=True)
        elif location.is_dir():
            shutil.rmtree(location)
        else:
            location.unlink()


@contextmanager
def _draft_in(folder: Location) -> Iterator[Location]:
    draft = folder / f"draft-{new_id()}"
    try:
        if isinstance(folder, Path):
            _make_folder(folder)
        yield draft
    except BaseException as error:
        remove(draft)
        if is_disk_full(error):
            raise DiskFull from error
        raise


@contextmanager
def _durable(location: Location) -> Iterator[BinaryIO]:
    with location.open("wb") as file:
        yield file
        if isinstance(location, Path):
            file.flush()
            os.fsync(file.fileno())


def _move(draft: Location, target: Location) -> None:
    if isinstance(draft, Path):
        draft.replace(str(target))
        _sync_folder(draft.parent)
    else:
        draft.fs.mv(draft.path, cast("UPath", target).path)


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        _sync_folder(folder.parent)


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
