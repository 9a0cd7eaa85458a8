"""Roles, and the permissions that they can hold."""

from fastapi import APIRouter

from citewell_api.dependencies import Caller
from citewell_api.middleware.operation_log import LOGS_ARGUMENTS
from citewell_core.people import roles
from citewell_core.people.roles import NewRole, PermissionView, RoleChanges, RoleView

router = APIRouter(tags=["People"], dependencies=LOGS_ARGUMENTS)


@router.get("/permissions")
def list_permissions(ctx: Caller) -> list[PermissionView]:
    return roles.list_permissions(ctx)


@router.get("/roles")
def list_roles(ctx: Caller) -> list[RoleView]:
    return roles.list_roles(ctx)


@router.post("/roles", status_code=201)
def create_role(ctx: Caller, new: NewRole) -> RoleView:
    return roles.create_role(ctx, new)


@router.get("/roles/{id}")
def get_role(ctx: Caller, id: str) -> RoleView:
    return roles.get_role(ctx, id)


@router.put("/roles/{id}")
def update_role(ctx: Caller, id: str, changes: RoleChanges) -> RoleView:
    return roles.update_role(ctx, id, changes)


@router.delete("/roles/{id}", status_code=204)
def delete_role(ctx: Caller, id: str) -> None:
    roles.delete_role(ctx, id)
