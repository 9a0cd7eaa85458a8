"""Turns what an issuer says into a user, with the roles and projects that it maps to."""

import re
import secrets
from collections.abc import Sequence

from pydantic import ValidationError
from sqlalchemy import func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from citewell_core.errors import Conflict
from citewell_core.installation import Installation
from citewell_core.people.claims import RoleClaims, Statement
from citewell_core.people.email_addresses import follow_issuer
from citewell_core.people.first_use import MEMBER_ROLE
from citewell_core.people.recent_sign_in import has_lapsed
from citewell_core.people.records import Role, User, UserRole
from citewell_core.people.schemas import MAX_USERNAME_LENGTH
from citewell_core.people.settings import ClaimGrant
from citewell_core.people.users import Newcomer, add_user
from citewell_core.projects.records import Member, Project, ProjectRole

_SUFFIX_LENGTH = 7


def user_for(
    installation: Installation, statement: Statement, sign_in_roles: RoleClaims | None = None
) -> str:
    """Matches by issuer and subject alone: a name or an address can be anyone's claim.

    A sign-in gives the role claims of its ID token and UserInfo. A bearer token gives none.
    """
    try:
        return _bring_up_to_date(installation, statement, sign_in_roles)
    except (IntegrityError, Conflict):  # Another request of theirs got there first.
        return _bring_up_to_date(installation, statement, sign_in_roles)


def _bring_up_to_date(
    installation: Installation, statement: Statement, sign_in_roles: RoleClaims | None
) -> str:
    """Writes nothing while the claims stay the same."""
    issuer, subject = str(statement.get("iss")), str(statement.get("sub"))
    with installation.transaction() as db:
        user = db.scalar(select(User).filter_by(issuer=issuer, subject=subject))
        if user is None:
            user = add_user(db, _newcomer(db, statement), None, [MEMBER_ROLE])
            user.issuer, user.subject = issuer, subject
        follow_issuer(user, *statement.email)
        if sign_in_roles is None and has_lapsed(user):
            sign_in_roles = {}  # From now on, only what each token says counts.
        if sign_in_roles is not None:
            user.sign_in_roles = sign_in_roles
        # Many access tokens carry no role claim at all, which says nothing of the person's roles.
        says_all = bool(sign_in_roles is not None or statement.roles)
        revokes = says_all and not statement.withholds_roles
        claims = user.sign_in_roles | statement.roles if revokes else statement.roles
        mapping = statement.settings.oidc_mapping
        grants = [mapping[each] for values in claims.values() for each in values if each in mapping]
        _map_roles(db, user, grants, revokes)
        _map_projects(db, user, grants, revokes)
        return user.id


def _newcomer(db: Session, statement: Statement) -> Newcomer:
    wish = str(statement.get("preferred_username") or statement.get("email") or "user").lower()
    username = re.sub(r"[^\w.@+-]", "-", wish)[: MAX_USERNAME_LENGTH - _SUFFIX_LENGTH]
    if db.scalar(select(User.id).filter_by(username=username)):
        username += f"-{secrets.token_hex(_SUFFIX_LENGTH // 2)}"
    about = {"display_name": statement.get("name"), "email": statement.get("email")}
    try:
        return Newcomer.model_validate({"username": username, **about})
    except ValidationError:
        return Newcomer(username=username)


def _map_roles(db: Session, user: User, grants: Sequence[ClaimGrant], revokes: bool) -> None:
    names = {name.lower() for grant in grants for name in grant.roles}
    wanted = set(db.scalars(select(Role.id).where(func.lower(Role.name).in_(names))))
    kept = [held for held in user.roles if not (revokes and held.mapped) or held.role_id in wanted]
    missing = wanted - {held.role_id for held in kept}
    user.roles = kept + [UserRole(role_id=role_id, mapped=True) for role_id in missing]


def _map_projects(db: Session, user: User, grants: Sequence[ClaimGrant], revokes: bool) -> None:
    """A membership that someone gave by hand is left as it is."""
    members = db.scalars(select(Member).filter_by(user_id=user.id)).all()
    offered = [pair for grant in grants for pair in grant.projects.items()]
    if not revokes:
        offered += [(member.project_id, member.role) for member in members]
    wanted: dict[str, ProjectRole] = dict(sorted(offered, key=lambda pair: pair[1].rank))
    for member in members:
        role = wanted.pop(member.project_id, None)
        if member.mapped and role:
            member.role = role
        elif member.mapped:
            db.delete(member)
    for project_id in db.scalars(select(Project.id).where(Project.id.in_(wanted))).all():
        db.add(Member(project_id=project_id, user_id=user.id, role=wanted[project_id], mapped=True))
