"""The archive: a gzipped tar of a manifest, then files named as they are in a data folder."""

import base64
import gzip
import hashlib
import re
import secrets
import shutil
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, Literal, Self, cast

from cryptography.fernet import Fernet, InvalidToken
from pydantic import BaseModel, ValidationError

from citewell_core.database import SQLITE_FILE
from citewell_core.errors import Invalid
from citewell_knowledge.parsers.options import MEGABYTE

MANIFEST = "citewell-backup.json"
FILES = "files"
INDEXES = "indexes"
RUN_HISTORY = "dagster"

_PART = r"(?!\.\.?(/|\Z))[\w.-]+"
_MEMBER = re.compile(
    rf"{re.escape(SQLITE_FILE)}|({FILES}|{INDEXES})(/{_PART})+|{RUN_HISTORY}(/{_PART})+\.db"
)
_DAMAGE = (tarfile.TarError, gzip.BadGzipFile, EOFError, zlib.error, ValidationError)


class SealedKey(BaseModel):
    salt: str
    token: str

    @classmethod
    def seal(cls, key: str, passphrase: str) -> Self:
        salt = secrets.token_hex(16)
        return cls(salt=salt, token=_cipher(passphrase, salt).encrypt(key.encode()).decode())

    def unseal(self, passphrase: str) -> str:
        try:
            return _cipher(passphrase, self.salt).decrypt(self.token).decode()
        except InvalidToken:
            raise Invalid("The passphrase is wrong.") from None


class Manifest(BaseModel):
    format: Literal[1] = 1
    created_at: datetime
    sources: int
    key: SealedKey | None


def read_manifest(archive: Path) -> Manifest:
    with _reading(archive) as (tar, _):
        return _manifest(tar)


def extract(archive: Path, folder: Path) -> None:
    """Writes only plain files, under names that a backup has, whatever the archive asks for."""
    with _reading(archive) as (tar, stream):
        _manifest(tar)
        while member := tar.next():
            if not (member.isreg() and _MEMBER.fullmatch(member.name)):
                raise Invalid(f"The archive holds {member.name!r}, which no backup does.")
            target = folder / member.name
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as file:
                shutil.copyfileobj(cast(IO[bytes], tar.extractfile(member)), file, MEGABYTE)
        while stream.read(MEGABYTE):  # The checksum comes last.
            pass
    if not (folder / SQLITE_FILE).is_file():
        raise Invalid("The archive holds no database.")


@contextmanager
def _reading(archive: Path) -> Iterator[tuple[tarfile.TarFile, gzip.GzipFile]]:
    try:
        with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
            yield tar, stream
    except _DAMAGE as error:
        raise _not_a_backup() from error


def _manifest(tar: tarfile.TarFile) -> Manifest:
    first = tar.next()
    if first is None or first.name != MANIFEST or not first.isreg():
        raise _not_a_backup()
    return Manifest.model_validate_json(cast(IO[bytes], tar.extractfile(first)).read(MEGABYTE))


def _not_a_backup() -> Invalid:
    return Invalid("The file is not a backup that this Citewell can read, or it is damaged.")


def _cipher(passphrase: str, salt: str) -> Fernet:
    secret = hashlib.scrypt(
        passphrase.encode(), salt=salt.encode(), n=2**17, r=8, p=1, maxmem=256 * MEGABYTE, dklen=32
    )
    return Fernet(base64.urlsafe_b64encode(secret))
