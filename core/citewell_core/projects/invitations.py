"""One-time links by which colleagues join a project. No mail is sent."""

from datetime import datetime, timedelta

from pydantic import Field
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from citewell_core.context import Context
from citewell_core.database import now
from citewell_core.errors import CitewellError, Denied, NotFound
from citewell_core.installation import Installation
from citewell_core.people import granting
from citewell_core.people.actor import load_actor
from citewell_core.people.first_use import MEMBER_ROLE
from citewell_core.people.passwords import hash_password
from citewell_core.people.permissions import Permission
from citewell_core.people.schemas import Client, Ids, Password
from citewell_core.people.secrets import hash_token, new_token
from citewell_core.people.sessions import LinkToken, NewSession, start_session
from citewell_core.people.users import Newcomer, add_user
from citewell_core.projects.access import require_project
from citewell_core.projects.projects import ProjectView, get_project
from citewell_core.projects.records import Invitation, Member, Project, ProjectRole
from citewell_core.schema import Name, Schema, ShortText

_SPENT = "This invitation has expired, was withdrawn or was already used. Ask for a new one."


class NewInvitation(Schema):
    role: ProjectRole = ProjectRole.VIEWER
    note: ShortText = Field(default="", description="Whom it is for, as a reminder.")
    expires_in_days: int = Field(default=7, ge=1, le=90)
    role_ids: Ids = Field(default=[], description="Roles for a newcomer, besides Member.")
    department_id: Name | None = None


class InvitationView(Schema):
    id: str
    note: str
    role: ProjectRole
    role_ids: list[str]
    department_id: str | None
    expires_at: datetime
    created_at: datetime


class IssuedInvitation(InvitationView):
    url: str = Field(description="Shown only this once.")


class InvitationOffer(Schema):
    project_name: str
    role: ProjectRole
    invited_by: str


class Joining(Newcomer, LinkToken):
    password: Password


def create_invitation(
    ctx: Context, project_id: str, new: NewInvitation, base_url: str
) -> IssuedInvitation:
    token = new_token("cwi")
    invitation = Invitation(
        project_id=project_id,
        invited_by=ctx.actor.id,
        token_hash=hash_token(token),
        expires_at=now() + timedelta(new.expires_in_days),
        **{name: value for name, value in new if name != "expires_in_days"},
    )
    _require_authority(ctx, invitation)
    ctx.db.execute(delete(Invitation).where(Invitation.expires_at <= now()))
    ctx.db.add(invitation)
    ctx.db.flush()
    view = InvitationView.model_validate(invitation)
    return IssuedInvitation(url=f"{base_url}/join#token={token}", **dict(view))


def list_invitations(ctx: Context, project_id: str) -> list[InvitationView]:
    require_project(ctx, project_id, ProjectRole.OWNER)
    still_open = select(Invitation).filter_by(project_id=project_id)
    still_open = still_open.where(Invitation.expires_at > now()).order_by(Invitation.created_at)
    return [InvitationView.model_validate(each) for each in ctx.db.scalars(still_open)]


def withdraw_invitation(ctx: Context, project_id: str, invitation_id: str) -> None:
    require_project(ctx, project_id, ProjectRole.OWNER)
    withdrawal = delete(Invitation).filter_by(id=invitation_id, project_id=project_id)
    if ctx.db.scalar(withdrawal.returning(Invitation.id)) is None:
        raise NotFound(f"There is no invitation {invitation_id!r} in this project.")


def describe_invitation(installation: Installation, link: LinkToken) -> InvitationOffer:
    with installation.transaction() as db:
        invitation, inviter = _open(installation, db, link.token)
        return InvitationOffer(
            project_name=db.get_one(Project, invitation.project_id).name,
            role=invitation.role,
            invited_by=inviter.actor.display_name,
        )


def join(installation: Installation, joining: Joining, client: Client) -> NewSession:
    """Makes the invited person's account, and signs them in."""
    with installation.transaction() as db:
        invitation, inviter = _open(installation, db, joining.token)
        password_hash = hash_password(joining.password)
        role_ids = {*invitation.role_ids, *_member_role(inviter, invitation)}
        user = add_user(db, joining, password_hash, role_ids, invitation.department_id)
        _use(db, invitation, user.id)
        return start_session(installation, db, user, "invitation", client)


def accept_invitation(ctx: Context, link: LinkToken) -> ProjectView:
    """Someone who already has an account gains the project, and nothing else."""
    invitation, _ = _open(ctx.installation, ctx.db, link.token)
    _use(ctx.db, invitation, ctx.actor.id)
    return get_project(ctx, invitation.project_id)


def _require_authority(ctx: Context, invitation: Invitation) -> None:
    require_project(ctx, invitation.project_id, ProjectRole.OWNER)
    if invitation.role_ids or invitation.department_id:
        ctx.actor.require(Permission.USER_ADD)
        granting.require_placement(ctx, invitation.department_id)
        granting.require_grantable(ctx, invitation.role_ids, invitation.department_id)


def _member_role(inviter: Context, invitation: Invitation) -> list[str]:
    """The role of every newcomer, unless it is more than the inviter has."""
    try:
        granting.require_grantable(inviter, [MEMBER_ROLE], invitation.department_id)
    except Denied:
        return []
    return [MEMBER_ROLE]


def _open(installation: Installation, db: Session, token: str) -> tuple[Invitation, Context]:
    """An invitation is worth only what its author could still grant."""
    invitation = db.scalar(select(Invitation).filter_by(token_hash=hash_token(token)))
    if invitation is None or invitation.expires_at <= now():
        raise NotFound(_SPENT)
    try:
        inviter = Context(installation, db, load_actor(db, invitation.invited_by))
        _require_authority(inviter, invitation)
    except CitewellError:
        raise NotFound(_SPENT) from None
    return invitation, inviter


def _use(db: Session, invitation: Invitation, user_id: str) -> None:
    member = db.get(Member, (invitation.project_id, user_id))
    if member and not member.mapped and member.role.rank >= invitation.role.rank:
        return  # An owner who tries the link before sending it does not use it up.
    claim = delete(Invitation).filter_by(id=invitation.id).returning(Invitation.id)
    if db.scalar(claim) is None:
        raise NotFound(_SPENT)
    if member is None:
        db.add(Member(project_id=invitation.project_id, user_id=user_id, role=invitation.role))
    elif member.role.rank <= invitation.role.rank:
        member.role, member.mapped = invitation.role, False
    db.flush()
