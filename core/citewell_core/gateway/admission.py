"""Decides whom a request to the gateway acts for. Nothing is cached, so changes apply at once."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from citewell_core import rate_limits
from citewell_core.context import Context
from citewell_core.errors import Denied, NotSignedIn
from citewell_core.gateway.reach import has_all_of
from citewell_core.gateway.records import ANYONE, McpCredential
from citewell_core.gateway.settings import GatewaySettings
from citewell_core.installation import Installation
from citewell_core.people.actor import Actor, load_actor
from citewell_core.people.permissions import Permission
from citewell_core.people.recent_sign_in import require_recent_sign_in
from citewell_core.people.records import ApiToken, User
from citewell_core.people.secrets import hash_token, matches

_MINUTE = 60


@dataclass(frozen=True, slots=True)
class Admission:
    user_id: str
    label: str
    """Names the credential in the tool log."""
    credential: McpCredential | None = None
    """None for a personal token."""


def admit(installation: Installation, token: str, username: str) -> Admission:
    """`username` is whom the request claims to act for, if it says."""
    with installation.transaction() as db:
        usable = select(McpCredential).filter_by(token_hash=hash_token(token), enabled=True)
        known = db.scalar(usable) or db.scalar(select(ApiToken).where(matches(ApiToken, token)))
    if known is None:
        raise NotSignedIn("This token is not valid: it is mistyped, disabled, expired or replaced.")
    personal_limit = installation.settings_of(GatewaySettings).mcp_personal_requests_per_minute
    limit = personal_limit if isinstance(known, ApiToken) else known.requests_per_minute
    # Before the claim is judged, so that trying out usernames uses up the quota too.
    rate_limits.take(installation, f"mcp:{known.id}", limit, _MINUTE)
    username = username.strip().lower()
    with installation.transaction() as db:
        if isinstance(known, ApiToken):
            actor = load_actor(db, known.user_id)
            require_recent_sign_in(db.get_one(User, actor.id))
            if username not in ("", actor.username):
                raise Denied("A personal token acts only for its owner.")
            admission = Admission(actor.id, f"mcp-personal:{known.name}")
        else:
            actor = acted_for(installation, db, known, _claimed_id(db, known, username))
            admission = Admission(actor.id, f"mcp:{known.name}", known)
    actor.require(Permission.CHAT)
    return admission


def acted_for(
    installation: Installation, db: Session, credential: McpCredential, user_id: str | None
) -> Actor:
    """One refusal serves for users who are unknown, disabled or not allowed."""
    actor = _enabled_actor(db, user_id)
    is_named = user_id in credential.act_as
    if actor and actor.is_superuser:
        is_allowed = is_named and credential.allow_superuser
    else:
        is_allowed = is_named or ANYONE in credential.act_as
    if actor is None or not (is_allowed and credential.enabled):
        raise Denied("This credential may not act for that user.")
    issuer = _enabled_actor(db, credential.issuer_id)
    if issuer is None or not has_all_of(Context(installation, db, issuer), actor):
        raise Denied(
            "Whoever issued this credential is disabled, or has fewer rights than the user it "
            "acts for. A superuser can regenerate it."
        )
    require_recent_sign_in(db.get_one(User, issuer.id))
    return actor


def _claimed_id(db: Session, credential: McpCredential, username: str) -> str | None:
    if username:
        return db.scalar(select(User.id).filter_by(username=username))
    if len(credential.act_as) > 1 or ANYONE in credential.act_as:
        raise Denied("Name the user to act for in the header X-Acting-User.")
    return credential.act_as[0]


def _enabled_actor(db: Session, user_id: str | None) -> Actor | None:
    try:
        return load_actor(db, user_id) if user_id else None
    except NotSignedIn:
        return None
