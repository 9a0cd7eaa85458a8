"""Personal API tokens, stored as hashes."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from citewell_core.context import Context
from citewell_core.errors import NotSignedIn
from citewell_core.installation import Installation
from citewell_core.people.actor import Actor, load_actor
from citewell_core.people.records import ApiToken
from citewell_core.people.secrets import hash_token, new_token


def issue_token(ctx: Context, name: str) -> str:
    token = new_token()
    ctx.db.add(ApiToken(user_id=ctx.actor.id, name=name, token_hash=hash_token(token)))
    return token


def authenticate(installation: Installation, db: Session, token: str) -> Actor:
    user_id = db.scalar(select(ApiToken.user_id).where(ApiToken.token_hash == hash_token(token)))
    if user_id is None:
        raise NotSignedIn("This token is not valid.")
    return load_actor(db, user_id)
