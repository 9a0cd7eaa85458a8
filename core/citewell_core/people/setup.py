"""One-time links with which someone chooses a password. There is no default password."""

from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from citewell_core.database import now
from citewell_core.installation import Installation
from citewell_core.people.actor import ADMIN_USERNAME
from citewell_core.people.records import PasswordLink, User
from citewell_core.people.secrets import hash_token, new_token

LINK_LIFETIME = timedelta(hours=24)


def awaiting_setup(db: Session) -> User | None:
    """The first administrator, until they have a password."""
    query = select(User).filter_by(username=ADMIN_USERNAME, password_hash=None, issuer=None)
    return db.scalar(query.where(User.is_superuser, User.enabled))


def setup_link(installation: Installation, base_url: str) -> str | None:
    """A new link for each start. Using any of them ends them all."""
    with installation.transaction() as db:
        admin = awaiting_setup(db)
        return password_link(db, admin, base_url) if admin else None


def password_link(db: Session, user: User, base_url: str) -> str:
    token = new_token("cwl")
    expires_at = now() + LINK_LIFETIME
    db.add(PasswordLink(user_id=user.id, token_hash=hash_token(token), expires_at=expires_at))
    # After the "#", the token reaches neither a proxy's log nor a Referer header.
    return f"{base_url.rstrip('/')}/setup#token={token}"
