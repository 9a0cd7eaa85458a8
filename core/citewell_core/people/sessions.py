"""Signing in and out in a browser."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from citewell_core import rate_limits
from citewell_core.context import Context
from citewell_core.database import now
from citewell_core.errors import Invalid, NotFound, NotSignedIn
from citewell_core.ingestion.reserve import make_room
from citewell_core.installation import Installation
from citewell_core.logs.recording import record_sign_in
from citewell_core.people.actor import load_actor
from citewell_core.people.passwords import (
    hash_password,
    password_matches,
    recover_account,
    require_local,
    set_password,
)
from citewell_core.people.records import BrowserSession, PasswordLink, User
from citewell_core.people.schemas import Client, Password, PresentedSecret
from citewell_core.people.secrets import hash_token, matches, new_token, unexpired
from citewell_core.people.settings import OidcSettings, SignInSettings
from citewell_core.people.setup import awaiting_setup
from citewell_core.people.tokens import SESSION_PREFIX
from citewell_core.schema import Name, Schema

_THROTTLE_SECONDS = 300
# An issuer is asked only at sign-in, so what it withdraws must not last long here.
_MAX_OIDC_SESSION_HOURS = 12


class SignInOptions(Schema):
    setup_needed: bool
    oidc_label: str | None


class SignIn(Schema):
    username: Name
    password: PresentedSecret


class LinkToken(Schema):
    token: PresentedSecret


class LinkOwner(Schema):
    username: str
    display_name: str


class ChosenPassword(LinkToken):
    password: Password


class PasswordChange(Schema):
    current_password: PresentedSecret
    new_password: Password


class SessionView(Schema):
    id: str
    address: str
    user_agent: str
    created_at: datetime
    expires_at: datetime
    current: bool = False


@dataclass(frozen=True, slots=True)
class NewSession:
    user_id: str
    token: str = field(repr=False)
    lifetime: timedelta


def sign_in_options(installation: Installation) -> SignInOptions:
    oidc = installation.settings_of(OidcSettings)
    with installation.transaction() as db:
        return SignInOptions(
            setup_needed=awaiting_setup(db) is not None,
            oidc_label=oidc.oidc_label if oidc.oidc_issuer else None,
        )


def sign_in(installation: Installation, attempt: SignIn, client: Client) -> NewSession:
    username = attempt.username.lower()
    make_room(installation.settings.home)
    with _throttled(installation, username, client), installation.transaction() as db:
        user = db.scalar(select(User).filter_by(username=username))
        if password_matches(user, attempt.password) and user:
            return start_session(installation, db, user, "password", client)
        cause = "Wrong password." if user else "No such user."
        record_failure(installation, user, "password", client, cause)
        raise NotSignedIn("The username or password is wrong.")


def start_session(
    installation: Installation, db: Session, user: User, method: str, client: Client
) -> NewSession:
    try:
        load_actor(db, user.id)
    except NotSignedIn as refusal:
        db.expunge(user)
        db.rollback()  # The log entry is written apart, and must not wait for this transaction.
        record_failure(installation, user, method, client, str(refusal))
        raise
    make_room(installation.settings.home)
    hours = installation.settings_of(SignInSettings).session_hours
    lifetime = timedelta(hours=min(hours, _MAX_OIDC_SESSION_HOURS) if user.issuer else hours)
    token = new_token(SESSION_PREFIX)
    user.last_sign_in_at = now()
    db.execute(delete(BrowserSession).where(BrowserSession.expires_at <= now()))
    db.add(
        BrowserSession(
            user_id=user.id,
            token_hash=hash_token(token),
            expires_at=now() + lifetime,
            **dict(client),
        )
    )
    record_sign_in(installation, db, user, method, client)
    return NewSession(user.id, token, lifetime)


def record_failure(
    installation: Installation, user: User | None, method: str, client: Client, cause: str
) -> None:
    """In a transaction of its own, since the refusal rolls the request's back."""
    with installation.transaction() as db:
        record_sign_in(installation, db, user, method, client, failure=cause)


def sign_out(installation: Installation, token: str) -> None:
    with installation.transaction() as db:
        db.execute(delete(BrowserSession).filter_by(token_hash=hash_token(token)))


def list_sessions(ctx: Context, current_token: str) -> list[SessionView]:
    own = select(BrowserSession).filter_by(user_id=ctx.actor.id).where(unexpired(BrowserSession))
    current = hash_token(current_token)
    return [
        SessionView.model_validate(each).model_copy(update={"current": each.token_hash == current})
        for each in ctx.db.scalars(own.order_by(BrowserSession.created_at.desc()))
    ]


def change_password(ctx: Context, change: PasswordChange, client: Client, token: str) -> None:
    """Signs the user out everywhere but in the session that `token` belongs to."""
    user = ctx.db.get_one(User, ctx.actor.id)
    require_local(user)
    with _throttled(ctx.installation, user.username, client):
        if not password_matches(user, change.current_password):
            raise Invalid("The current password is wrong.")
    set_password(ctx.db, user, hash_password(change.new_password), keep_session=token)


def link_owner(installation: Installation, link: LinkToken) -> LinkOwner:
    with installation.transaction() as db:
        owner = select(User).join(PasswordLink).where(matches(PasswordLink, link.token))
        if user := db.scalar(owner):
            return LinkOwner.model_validate(user)
    raise _spent_link()


def choose_password(
    installation: Installation, chosen: ChosenPassword, client: Client
) -> NewSession:
    link_owner(installation, chosen)  # Refuses a wrong link before the costly hash.
    password_hash = hash_password(chosen.password)
    with installation.transaction() as db:
        claim = delete(PasswordLink).where(matches(PasswordLink, chosen.token))
        user_id = db.scalar(claim.returning(PasswordLink.user_id))
        if user_id is None:
            raise _spent_link()
        user = db.get_one(User, user_id)
        recover_account(db, user, password_hash)
        return start_session(installation, db, user, "link", client)


def _spent_link() -> NotFound:
    return NotFound(
        "This link has expired or was already used. Ask an administrator for another; "
        "until the first password is set, each start of Citewell prints one."
    )


@contextmanager
def _throttled(installation: Installation, username: str, client: Client) -> Iterator[None]:
    """Counts failures. The tight limit is per address, so a stranger cannot lock a user out."""
    account = hash_token(username)
    limits = {
        f"sign-in from:{client.address}": 100,
        f"sign-in as:{account} from:{client.address}": 5,
        f"sign-in as:{account}": 50,
    }
    for key, limit in limits.items():
        rate_limits.take(installation, key, limit, _THROTTLE_SECONDS, "failed attempts")
    yield
    rate_limits.give_back(installation, *limits)
