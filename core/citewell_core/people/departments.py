"""Administering the department tree, inside the caller's data scope."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from citewell_core.context import Context
from citewell_core.editing import Changes, assign, require_free_name
from citewell_core.errors import Conflict, Denied, Invalid
from citewell_core.people import granting
from citewell_core.people.actor import group_principals
from citewell_core.people.permissions import Permission
from citewell_core.people.principals import department_paths
from citewell_core.people.records import Department, Role, User
from citewell_core.people.tree import height, lineage, subtree
from citewell_core.people.users import require_user
from citewell_core.schema import Name, Schema

MAX_DEPTH = 32


class NewDepartment(Schema):
    name: Name
    parent_id: Name | None = None
    leader_id: Name | None = None
    enabled: bool = True


class DepartmentChanges(Changes):
    clearable = ("parent_id", "leader_id")

    name: Name | None = None
    parent_id: Name | None = None
    leader_id: Name | None = None
    enabled: bool | None = None


class DepartmentView(Schema):
    id: str
    name: str
    path: str
    parent_id: str | None
    leader_id: str | None
    leader_name: str | None
    enabled: bool
    user_count: int


def list_departments(ctx: Context) -> list[DepartmentView]:
    """Each department comes after its parent."""
    ctx.actor.require(Permission.DEPARTMENT_LIST)
    return _views(ctx.db, ctx.actor.scope)


def get_department(ctx: Context, department_id: str) -> DepartmentView:
    ctx.actor.require(Permission.DEPARTMENT_LIST)
    return _view(ctx.db, granting.require_department(ctx, department_id))


def create_department(ctx: Context, new: NewDepartment) -> DepartmentView:
    ctx.actor.require(Permission.DEPARTMENT_ADD)
    granting.take_turns(ctx.db)
    _require_room(ctx, new.parent_id, levels=1)
    _require_free_name(ctx.db, new.name, new.parent_id)
    if new.leader_id:
        require_user(ctx, new.leader_id)
    department = Department(**dict(new))
    ctx.db.add(department)
    return _view(ctx.db, department)


def update_department(
    ctx: Context, department_id: str, changes: DepartmentChanges
) -> DepartmentView:
    ctx.actor.require(Permission.DEPARTMENT_EDIT)
    granting.take_turns(ctx.db)
    department = granting.require_department(ctx, department_id)
    values = {
        name: value for name, value in changes.given().items() if value != getattr(department, name)
    }
    below = subtree(ctx.db, department.id)
    if values.keys() & {"parent_id", "enabled"} and not all(map(ctx.actor.reaches, below)):
        raise Denied("This affects departments below it that are outside your data scope.")
    parent_id = values.get("parent_id", department.parent_id)
    if "parent_id" in values:
        if parent_id in below:
            raise Invalid("A department cannot be moved into itself or one below it.")
        _require_room(ctx, parent_id, height(ctx.db, department.id))
        gained = lineage(ctx.db, parent_id).keys() - lineage(ctx.db, department.id).keys()
        granting.require_no_new_reading(ctx, group_principals([], gained))
    _require_free_name(ctx.db, values.get("name", department.name), parent_id, department.id)
    if leader_id := values.get("leader_id"):
        require_user(ctx, leader_id)
    assign(department, values)
    return _view(ctx.db, department)


def delete_department(ctx: Context, department_id: str) -> None:
    ctx.actor.require(Permission.DEPARTMENT_DELETE)
    department = granting.require_department(ctx, department_id)
    if len(subtree(ctx.db, department.id)) > 1 or _view(ctx.db, department).user_count:
        raise Conflict("Move this department's users and sub-departments out of it first.")
    for role in ctx.db.scalars(select(Role)):
        role.department_ids = [id_ for id_ in role.department_ids if id_ != department.id]
    ctx.db.delete(department)


def _require_room(ctx: Context, parent_id: str | None, levels: int) -> None:
    granting.require_placement(ctx, parent_id)
    if len(lineage(ctx.db, parent_id)) + levels > MAX_DEPTH:
        raise Invalid(f"Departments can be nested {MAX_DEPTH} deep at most.")


def _require_free_name(db: Session, name: str, parent_id: str | None, own_id: str = "") -> None:
    siblings = (Department.parent_id == parent_id, Department.id != own_id)
    require_free_name(db, "a department in this place", Department.name, name, *siblings)


def _view(db: Session, department: Department) -> DepartmentView:
    db.flush()
    return _views(db, frozenset({department.id}))[0]


def _views(db: Session, only: frozenset[str] | None) -> list[DepartmentView]:
    user_count = select(func.count()).where(User.department_id == Department.id)
    leader_name = select(User.display_name).where(User.id == Department.leader_id)
    query = select(
        *Department.__table__.columns,
        user_count.scalar_subquery().label("user_count"),
        leader_name.scalar_subquery().label("leader_name"),
    )
    rows = db.execute(query if only is None else query.where(Department.id.in_(only))).mappings()
    paths = department_paths(db)
    views = [DepartmentView.model_validate({**row, "path": paths[row["id"]]}) for row in rows]
    return sorted(views, key=lambda view: view.path.casefold().split(" / "))
