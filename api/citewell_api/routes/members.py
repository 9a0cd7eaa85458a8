"""A project's members and invitations."""

from fastapi import APIRouter

from citewell_api.dependencies import PROJECT, BaseUrl, Caller, ProjectId
from citewell_api.middleware.operation_log import LOGS_ARGUMENTS
from citewell_core.people import principals
from citewell_core.projects import invitations, members
from citewell_core.projects.invitations import InvitationView, IssuedInvitation, NewInvitation
from citewell_core.projects.members import MemberChanges, MemberView, NewMember

router = APIRouter(prefix=PROJECT, tags=["Projects"], dependencies=LOGS_ARGUMENTS)


@router.get("/members")
def list_members(ctx: Caller, project_id: ProjectId) -> list[MemberView]:
    return members.list_members(ctx, project_id)


@router.post("/members", status_code=201)
def add_member(ctx: Caller, project_id: ProjectId, new: NewMember) -> MemberView:
    return members.add_member(ctx, project_id, new)


@router.put("/members/{id}")
def update_member(
    ctx: Caller, project_id: ProjectId, id: str, changes: MemberChanges
) -> MemberView:
    return members.update_member(ctx, project_id, id, changes)


@router.delete("/members/{id}", status_code=204)
def remove_member(ctx: Caller, project_id: ProjectId, id: str) -> None:
    members.remove_member(ctx, project_id, id)


@router.get("/invitations")
def list_invitations(ctx: Caller, project_id: ProjectId) -> list[InvitationView]:
    return invitations.list_invitations(ctx, project_id)


@router.post("/invitations", status_code=201)
def create_invitation(
    ctx: Caller, project_id: ProjectId, new: NewInvitation, base_url: BaseUrl
) -> IssuedInvitation:
    return invitations.create_invitation(ctx, project_id, new, base_url)


@router.delete("/invitations/{id}", status_code=204)
def withdraw_invitation(ctx: Caller, project_id: ProjectId, id: str) -> None:
    invitations.withdraw_invitation(ctx, project_id, id)


@router.get("/directory")
def list_directory(ctx: Caller, project_id: ProjectId) -> list[principals.Principal]:
    """The users, roles and departments that a restriction can name."""
    return principals.list_directory(ctx, project_id)
