"""Administering roles."""

from typing import Annotated

from pydantic import AfterValidator, Field
from sqlalchemy import select

from citewell_core.context import Context
from citewell_core.editing import Changes, assign, require_free_name
from citewell_core.errors import Conflict, Invalid, NotFound
from citewell_core.people import granting
from citewell_core.people.actor import group_principals
from citewell_core.people.first_use import MEMBER_ROLE
from citewell_core.people.permissions import Level, Permission
from citewell_core.people.records import DataScope, Menu, Role, User, UserRole
from citewell_core.people.schemas import Ids
from citewell_core.people.settings import OidcSettings
from citewell_core.schema import Name, Schema, ShortText


def _holdable(codes: list[Permission]) -> list[Permission]:
    for code in codes:
        if code.level is Level.SUPERUSER:
            raise ValueError(f"{code} belongs to superusers, and no role can hold it")
    return sorted(set(codes))


Codes = Annotated[list[Permission], AfterValidator(_holdable)]


class NewRole(Schema):
    name: Name
    description: ShortText = ""
    enabled: bool = True
    permissions: Codes = []
    data_scope: DataScope = DataScope.SELF
    department_ids: Ids = Field(default=[], description='For the data scope "chosen".')
    menu_ids: Ids = []


class RoleChanges(Changes):
    name: Name | None = None
    description: ShortText | None = None
    enabled: bool | None = None
    permissions: Codes | None = None
    data_scope: DataScope | None = None
    department_ids: Ids | None = None
    menu_ids: Ids | None = None


class RoleView(Schema):
    id: str
    name: str
    description: str
    enabled: bool
    permissions: list[Permission]
    data_scope: DataScope
    department_ids: list[str]
    menu_ids: list[str]


class PermissionView(Schema):
    code: Permission
    description: str
    needs_staff: bool


def list_permissions(ctx: Context) -> list[PermissionView]:
    """The codes that a role can hold."""
    ctx.actor.require(Permission.ROLE_LIST)
    return [
        PermissionView(
            code=code, description=code.description, needs_staff=code.level is Level.STAFF
        )
        for code in Permission
        if code.level is not Level.SUPERUSER
    ]


def list_roles(ctx: Context) -> list[RoleView]:
    ctx.actor.require(Permission.ROLE_LIST)
    roles = ctx.db.scalars(select(Role).order_by(Role.name))
    return [RoleView.model_validate(role) for role in roles]


def get_role(ctx: Context, role_id: str) -> RoleView:
    ctx.actor.require(Permission.ROLE_LIST)
    return RoleView.model_validate(_require_role(ctx, role_id))


def create_role(ctx: Context, new: NewRole) -> RoleView:
    ctx.actor.require(Permission.ROLE_ADD)
    require_free_name(ctx.db, "a role", Role.name, new.name)
    role = Role(**dict(new))
    ctx.db.add(role)
    return _checked(ctx, role)


def update_role(ctx: Context, role_id: str, changes: RoleChanges) -> RoleView:
    ctx.actor.require(Permission.ROLE_EDIT)
    role = _require_role(ctx, role_id)
    _require_held(ctx, role)
    if changes.name:
        require_free_name(ctx.db, "a role", Role.name, changes.name, Role.id != role.id)
    # Either change gives the role to people: its holders, or those whose claims name it.
    if (changes.enabled and not role.enabled) or _renames_into_mapping(ctx, role, changes.name):
        granting.require_no_new_reading(ctx, group_principals([role], []))
    assign(role, changes.given())
    return _checked(ctx, role)


def delete_role(ctx: Context, role_id: str) -> None:
    ctx.actor.require(Permission.ROLE_DELETE)
    role = _require_role(ctx, role_id)
    _require_held(ctx, role)
    if role.id == MEMBER_ROLE:
        raise Conflict(
            "Newcomers get this role, so it can be changed or disabled, but not deleted."
        )
    ctx.db.delete(role)


def _require_role(ctx: Context, role_id: str) -> Role:
    role = ctx.db.get(Role, role_id)
    if role is None:
        raise NotFound(f"There is no role {role_id!r}.")
    return role


def _renames_into_mapping(ctx: Context, role: Role, name: str | None) -> bool:
    grants = ctx.installation.settings_of(OidcSettings).oidc_mapping.values()
    mapped = {each.lower() for grant in grants for each in grant.roles}
    return name is not None and name.lower() in mapped - {role.name.lower()}


def _checked(ctx: Context, role: Role) -> RoleView:
    """Judges the role as it now stands. A refusal rolls the change back."""
    if role.data_scope is not DataScope.CHOSEN:
        role.department_ids = []
    for department_id in role.department_ids:
        granting.require_department(ctx, department_id)
    if unknown := set(role.menu_ids).difference(ctx.db.scalars(select(Menu.id))):
        raise Invalid(f"There is no menu {min(unknown)!r}.")
    ctx.db.flush()
    _require_held(ctx, role)
    return RoleView.model_validate(role)


def _require_held(ctx: Context, role: Role) -> None:
    """A scope such as "own department" reaches something else for each of the role's holders."""
    places = select(User.department_id).join(UserRole).where(UserRole.role_id == role.id)
    for department_id in {None, *ctx.db.scalars(places.distinct())}:
        granting.require_held(ctx, [role], department_id)
