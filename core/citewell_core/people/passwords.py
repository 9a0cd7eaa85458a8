"""Hashes, checks and replaces passwords."""

import secrets
import threading
import unicodedata
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from citewell_core.errors import Invalid
from citewell_core.gateway.records import McpCredential, UploadLink
from citewell_core.people.records import ApiToken, BrowserSession, PasswordLink, User
from citewell_core.people.schemas import Password
from citewell_core.people.secrets import hash_token, new_token
from citewell_core.projects.records import Invitation
from citewell_core.schema import Schema

_HASHER = PasswordHasher()
_AT_ONCE = threading.Semaphore(4)  # Each hash takes 64 MB while it runs.


class NewPassword(Schema):
    password: Password


def hash_password(password: str) -> str:
    with _AT_ONCE:
        return _HASHER.hash(_normalise(password))


def password_matches(user: User | None, password: str) -> bool:
    """Takes as long for nobody as for a user, so that timing does not show who exists."""
    stored = (user and user.password_hash) or _nobodys_hash()
    try:
        with _AT_ONCE:
            return _HASHER.verify(stored, _normalise(password))
    except VerificationError:
        return False


def require_local(user: User) -> None:
    if user.issuer:
        raise Invalid(f"{user.username} uses single sign-on, and has no password here.")


def set_password(db: Session, user: User, password_hash: str, keep_session: str = "") -> None:
    """Ends the user's unused links, and their sessions but for the one with this token."""
    require_local(user)
    user.password_hash = password_hash
    db.execute(delete(PasswordLink).filter_by(user_id=user.id))
    others = BrowserSession.token_hash != hash_token(keep_session)
    db.execute(delete(BrowserSession).filter_by(user_id=user.id).where(others))


def recover_account(db: Session, user: User, password_hash: str) -> None:
    """Sets a password without the old one. That may be stolen, so every way back in ends too."""
    if user.password_hash:  # A first password takes nothing from scripts that already run.
        db.execute(delete(ApiToken).filter_by(user_id=user.id))
        db.execute(delete(Invitation).filter_by(invited_by=user.id))
        for credential in db.scalars(select(McpCredential).filter_by(issuer_id=user.id)).all():
            credential.token_hash = hash_token(new_token())  # Nobody's, until it is regenerated.
            db.execute(delete(UploadLink).filter_by(credential_id=credential.id))
    set_password(db, user, password_hash)


def reset_password(db: Session, user_id: str, new: NewPassword) -> None:
    """For whoever can read the data folder, and so needs no permission."""
    recover_account(db, db.get_one(User, user_id), hash_password(new.password))


def _normalise(password: str) -> str:
    """Keyboards differ in whether "é" is one character or two."""
    return unicodedata.normalize("NFKC", password)


@cache
def _nobodys_hash() -> str:
    return hash_password(secrets.token_hex())
