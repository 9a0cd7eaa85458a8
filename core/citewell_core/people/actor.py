"""The acting user, as loaded afresh for each request, and the one rule of what they may do."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from citewell_core.errors import Denied, NotFound, NotSignedIn
from citewell_core.people.permissions import Level, Permission
from citewell_core.people.records import DataScope, Role, User, UserRole
from citewell_core.people.tree import lineage, subtree

ADMIN_USERNAME = "admin"

_USER_WITH_ROLES = (
    select(User, Role)
    .outerjoin(UserRole, UserRole.user_id == User.id)
    .outerjoin(Role, (Role.id == UserRole.role_id) & Role.enabled)
    .where(User.id == bindparam("user_id"))
    .execution_options(populate_existing=True)
)


@dataclass(frozen=True, slots=True)
class Actor:
    id: str
    username: str
    display_name: str
    email: str | None
    is_staff: bool
    is_superuser: bool
    principals: frozenset[str]
    """What a restriction can name this person by: "user:ID", "role:ID" and "department:ID"."""
    department_id: str | None
    codes: frozenset[str]
    """The permission codes of their enabled roles. Ask `can`, which knows the rest of the rule."""
    scope: frozenset[str] | None
    """The departments that their data scope reaches, besides themselves. None is everyone."""

    def can(self, permission: str) -> bool:
        level = Permission(permission).level
        if self.is_superuser:
            return True
        level_met = level is Level.ANYONE or (level is Level.STAFF and self.is_staff)
        return level_met and permission in self.codes

    def require(self, permission: str) -> None:
        if self.can(permission):
            return
        needed = Permission(permission)
        if needed.level is Level.SUPERUSER:
            raise Denied(f"Only a superuser may do this ({needed.description}).")
        if permission in self.codes:
            raise Denied(f"This needs a staff account as well as the permission {needed}.")
        raise Denied(f"This needs the permission {needed} ({needed.description}).")

    def reaches(self, department_id: str | None) -> bool:
        """Whether the data scope covers a department. Only "all" covers having none."""
        return self.scope is None or department_id in self.scope


def load_actor(db: Session, user_id: str) -> Actor:
    """One query; one more for a user in a department, and one for a scope that goes below it."""
    rows = db.execute(_USER_WITH_ROLES, {"user_id": user_id}).all()
    if not rows or not rows[0].User.enabled:
        raise NotSignedIn("This account is disabled.")
    user: User = rows[0].User
    roles: list[Role] = [row.Role for row in rows if row.Role]
    departments = lineage(db, user.department_id)
    # Superusers are exempt, or disabling a department could lock out the last of them.
    if not all(departments.values()) and not user.is_superuser:
        raise NotSignedIn("This account's department is disabled.")
    return Actor(
        id=user.id,
        username=user.username,
        display_name=user.display_name,
        email=user.email,
        is_staff=user.is_staff or user.is_superuser,
        is_superuser=user.is_superuser,
        principals=frozenset({f"user:{user.id}", *group_principals(roles, departments)}),
        department_id=user.department_id,
        codes=frozenset(code for role in roles for code in role.permissions),
        scope=None if user.is_superuser else scope_of(db, roles, user.department_id),
    )


def group_principals(roles: Iterable[Role], department_ids: Iterable[str]) -> set[str]:
    return {f"role:{role.id}" for role in roles} | {f"department:{id_}" for id_ in department_ids}


def scope_of(
    db: Session, roles: Sequence[Role], department_id: str | None
) -> frozenset[str] | None:
    """What these roles reach, taken together, for someone in this department."""
    scopes = {role.data_scope for role in roles}
    if DataScope.ALL in scopes:
        return None
    chosen = (role.department_ids for role in roles if role.data_scope is DataScope.CHOSEN)
    reached = {id_ for ids in chosen for id_ in ids}
    if department_id and DataScope.DEPARTMENT_AND_BELOW in scopes:
        reached |= subtree(db, department_id)
    elif department_id and DataScope.DEPARTMENT in scopes:
        reached.add(department_id)
    return frozenset(reached)


def user_id_of(db: Session, username: str) -> str:
    user_id = db.scalar(select(User.id).where(User.username == username.strip().lower()))
    if user_id is None:
        raise NotFound(f"There is no user named {username!r}.")
    return user_id
