"""Turns an issuer's verified claims into a user, with the roles and projects they map to."""

import re
import secrets
from collections.abc import Sequence

from pydantic import ValidationError
from sqlalchemy import func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from citewell_core.errors import Conflict
from citewell_core.installation import Installation
from citewell_core.people.first_use import MEMBER_ROLE
from citewell_core.people.issuer import Claims
from citewell_core.people.records import Role, User, UserRole
from citewell_core.people.schemas import MAX_USERNAME_LENGTH
from citewell_core.people.settings import ClaimGrant, OidcSettings
from citewell_core.people.users import Newcomer, add_user
from citewell_core.projects.records import Member, Project, ProjectRole

_SUFFIX_LENGTH = 7


def role_claims(settings: OidcSettings, claims: Claims) -> set[str]:
    if name := settings.oidc_role_claim:
        places = [[name], name.split(".")]  # A claim named by a URL has dots of its own.
    else:
        own_roles = ["resource_access", settings.oidc_client_id, "roles"]
        places = [["realm_access", "roles"], own_roles, ["roles"], ["groups"]]
    return {value for place in places for value in _values_at(claims, place)}


def user_for(installation: Installation, claims: Claims, values: set[str]) -> str:
    """Matches by issuer and subject alone: a name or an address can be anyone's claim."""
    mapping = installation.settings_of(OidcSettings).oidc_mapping
    grants = [mapping[value] for value in values & mapping.keys()]
    try:
        return _bring_up_to_date(installation, claims, grants)
    except (IntegrityError, Conflict):  # Another request of theirs got there first.
        return _bring_up_to_date(installation, claims, grants)


def _values_at(found: object, place: list[str]) -> list[str]:
    for key in place:
        found = found.get(key) if isinstance(found, dict) else None
    values = found if isinstance(found, list) else [found]
    return [value for value in values if isinstance(value, str)]


def _bring_up_to_date(
    installation: Installation, claims: Claims, grants: Sequence[ClaimGrant]
) -> str:
    """Writes nothing while the claims stay the same."""
    with installation.transaction() as db:
        user = db.scalar(select(User).filter_by(issuer=claims["iss"], subject=claims["sub"]))
        if user is None:
            user = add_user(db, _newcomer(db, claims), None, [MEMBER_ROLE])
            user.issuer, user.subject = claims["iss"], claims["sub"]
        _map_roles(db, user, grants)
        _map_projects(db, user, grants)
        return user.id


def _newcomer(db: Session, claims: Claims) -> Newcomer:
    wish = str(claims.get("preferred_username") or claims.get("email") or "user").lower()
    username = re.sub(r"[^\w.@+-]", "-", wish)[: MAX_USERNAME_LENGTH - _SUFFIX_LENGTH]
    if db.scalar(select(User.id).filter_by(username=username)):
        username += f"-{secrets.token_hex(_SUFFIX_LENGTH // 2)}"
    try:
        name = claims.get("name") or None
        return Newcomer(username=username, display_name=name, email=claims.get("email"))
    except ValidationError:
        return Newcomer(username=username)


def _map_roles(db: Session, user: User, grants: Sequence[ClaimGrant]) -> None:
    names = {name.lower() for grant in grants for name in grant.roles}
    wanted = set(db.scalars(select(Role.id).where(func.lower(Role.name).in_(names))))
    kept = [held for held in user.roles if not held.mapped or held.role_id in wanted]
    missing = wanted - {held.role_id for held in kept}
    user.roles = kept + [UserRole(role_id=role_id, mapped=True) for role_id in missing]


def _map_projects(db: Session, user: User, grants: Sequence[ClaimGrant]) -> None:
    """A membership that someone gave by hand is left as it is."""
    offered = [pair for grant in grants for pair in grant.projects.items()]
    wanted: dict[str, ProjectRole] = dict(sorted(offered, key=lambda pair: pair[1].rank))
    for member in db.scalars(select(Member).filter_by(user_id=user.id)).all():
        role = wanted.pop(member.project_id, None)
        if member.mapped and role:
            member.role = role
        elif member.mapped:
            db.delete(member)
    for project_id in db.scalars(select(Project.id).where(Project.id.in_(wanted))).all():
        db.add(Member(project_id=project_id, user_id=user.id, role=wanted[project_id], mapped=True))
