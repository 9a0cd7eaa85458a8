"""Personal API tokens, and telling whom any token stands for."""

from datetime import datetime, timedelta

from pydantic import Field
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from citewell_core.context import Context
from citewell_core.database import now
from citewell_core.errors import NotFound, NotSignedIn
from citewell_core.installation import Installation
from citewell_core.people.actor import Actor, load_actor
from citewell_core.people.recent_sign_in import require_recent_sign_in
from citewell_core.people.records import ApiToken, BrowserSession, Secret, User
from citewell_core.people.secrets import hash_token, matches, new_token
from citewell_core.schema import Name, Schema

SESSION_PREFIX = "cws"


class NewToken(Schema):
    name: Name
    expires_in_days: int | None = Field(default=None, ge=1, le=3650)


class TokenView(Schema):
    id: str
    name: str
    created_at: datetime
    expires_at: datetime | None


class IssuedToken(TokenView):
    token: str = Field(description="Shown only this once.")


def authenticate(installation: Installation, db: Session, token: str) -> Actor:
    """Accepts an API token, a session's token or an OIDC access token. Call it before any write."""
    if token.count(".") == 2:
        from citewell_core.people.oidc import user_of_access_token

        return load_actor(db, user_of_access_token(installation, token))
    is_session = token.startswith(f"{SESSION_PREFIX}_")
    kind = BrowserSession if is_session else ApiToken
    user = db.scalar(select(User).join(kind).where(matches(kind, token)))
    if user is None and is_session:
        raise NotSignedIn("Your session has ended. Sign in again.")
    if user is None:
        raise NotSignedIn("This token is not valid: it is mistyped, expired or revoked.")
    require_recent_sign_in(user)
    return load_actor(db, user.id)


def create_token(ctx: Context, new: NewToken) -> IssuedToken:
    token = new_token()
    record = ApiToken(user_id=ctx.actor.id, name=new.name, token_hash=hash_token(token))
    record.expires_at = now() + timedelta(new.expires_in_days) if new.expires_in_days else None
    ctx.db.add(record)
    ctx.db.flush()
    return IssuedToken(token=token, **dict(TokenView.model_validate(record)))


def issue_token(ctx: Context, name: str) -> str:
    return create_token(ctx, NewToken(name=name)).token


def list_tokens(ctx: Context) -> list[TokenView]:
    query = select(ApiToken).filter_by(user_id=ctx.actor.id).order_by(ApiToken.created_at.desc())
    return [TokenView.model_validate(token) for token in ctx.db.scalars(query)]


def revoke(ctx: Context, kind: type[Secret], secret_id: str) -> None:
    """Ends one of the caller's own API tokens or sessions."""
    own = delete(kind).filter_by(id=secret_id, user_id=ctx.actor.id)
    if ctx.db.scalar(own.returning(kind.id)) is None:
        raise NotFound(f"You have no token or session {secret_id!r}.")
