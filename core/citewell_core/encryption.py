"""Encrypts the secrets that Citewell must be able to read again, such as providers' keys."""

import base64
import hashlib
import secrets

from cryptography.fernet import Fernet, InvalidToken
from filelock import FileLock
from pydantic import Field, SecretStr

from citewell_core.errors import Unavailable
from citewell_core.installation import Installation
from citewell_core.settings import EnvironmentSettings, reveal

KEY_FILE = "encryption.key"
COLUMN_PREFIX = "encrypted_"
"""Starts the name of each column that holds such a secret, so that `citewell doctor` finds it."""


class EncryptionSettings(EnvironmentSettings):
    encryption_key: SecretStr | None = Field(default=None, min_length=32)


def encrypt(installation: Installation, text: str) -> str:
    return cipher(installation).encrypt(text.encode()).decode()


def decrypt(installation: Installation, text: str) -> str:
    try:
        return cipher(installation).decrypt(text).decode()
    except InvalidToken:
        raise Unavailable(
            "A stored secret was encrypted with another key. Restore CITEWELL_ENCRYPTION_KEY or "
            f"the data folder's {KEY_FILE}, or enter the secret again."
        ) from None


def cipher(installation: Installation) -> Fernet:
    return installation.shared(_build_cipher)


def current_key(installation: Installation) -> str:
    key = reveal(installation.settings_of(EncryptionSettings).encryption_key)
    return (key or _key_from_file(installation)).strip()


def _build_cipher(installation: Installation) -> Fernet:
    digest = hashlib.sha256(current_key(installation).encode()).digest()
    return Fernet(base64.urlsafe_b64encode(digest))


def _key_from_file(installation: Installation) -> str:
    path = installation.settings.home / KEY_FILE
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            draft = path.with_suffix(".new")
            draft.touch(mode=0o600)
            draft.write_text(secrets.token_hex(32))
            draft.replace(path)
        return path.read_text()
