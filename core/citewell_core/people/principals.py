"""The users, roles and departments that a restriction can name."""

from collections.abc import Iterable
from typing import Literal

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from citewell_core.context import Context
from citewell_core.errors import Invalid, NotFound
from citewell_core.people.actor import user_id_of
from citewell_core.people.records import Department, Role, User
from citewell_core.projects.access import require_project
from citewell_core.projects.records import Member, ProjectRole
from citewell_core.schema import Schema

PrincipalKind = Literal["user", "role", "department"]


class Principal(Schema):
    principal: str
    kind: PrincipalKind
    name: str
    """A department's name is its path from the top, such as "Sales / North"."""


def list_directory(ctx: Context, project_id: str) -> list[Principal]:
    """What an editor chooses readers from: the project's members, and all roles and departments."""
    require_project(ctx, project_id, ProjectRole.EDITOR)
    members = select(User).join(Member).where(Member.project_id == project_id)
    found = [*map(_user, ctx.db.scalars(members)), *_groups(ctx.db)]
    return sorted(found, key=lambda entry: (entry.kind, entry.name.casefold()))


def describe_principals(db: Session, principals: Iterable[str]) -> list[Principal]:
    """The names of these principals, leaving out those that do not exist."""
    wanted = set(principals)
    if not wanted:
        return []
    user_ids = [each.removeprefix("user:") for each in wanted if each.startswith("user:")]
    users = db.scalars(select(User).where(User.id.in_(user_ids)))
    return [entry for entry in (*map(_user, users), *_groups(db)) if entry.principal in wanted]


def check_principals(ctx: Context, principals: Iterable[str]) -> None:
    wanted = set(principals)
    if unknown := wanted - {entry.principal for entry in describe_principals(ctx.db, wanted)}:
        raise Invalid(f"There is no such user, role or department: {', '.join(sorted(unknown))}.")


def principal_named(db: Session, kind: PrincipalKind, name: str) -> str:
    """Finds a principal as people type it, in any letter case. A department may be a path."""
    if kind == "user":
        return f"user:{user_id_of(db, name)}"
    if kind == "role":
        query = select(Role.id).where(func.lower(Role.name) == name.strip().lower())
        found = dict.fromkeys(db.scalars(query), name)
    else:
        found = _departments_named(db, name)
    if not found:
        raise NotFound(f"There is no {kind} named {name!r}.")
    if len(found) > 1:
        raise Invalid(f"{name!r} could mean {' or '.join(map(repr, sorted(found.values())))}.")
    return f"{kind}:{next(iter(found))}"


def department_paths(db: Session) -> dict[str, str]:
    rows = db.execute(select(Department.id, Department.parent_id, Department.name))
    departments = {row.id: row for row in rows}

    def path(id_: str) -> str:
        row = departments[id_]
        return f"{path(row.parent_id)} / {row.name}" if row.parent_id else row.name

    return {id_: path(id_) for id_ in departments}


def _departments_named(db: Session, name: str) -> dict[str, str]:
    def steps(path: str) -> list[str]:
        return [step.strip().casefold() for step in path.split("/")]

    wanted, paths = steps(name), department_paths(db)
    whole = {id_: path for id_, path in paths.items() if steps(path) == wanted}
    return whole or {
        id_: path for id_, path in paths.items() if steps(path)[-len(wanted) :] == wanted
    }


def _user(user: User) -> Principal:
    name = f"{user.display_name} ({user.username})"
    return Principal(principal=f"user:{user.id}", kind="user", name=name)


def _groups(db: Session) -> list[Principal]:
    roles = [
        Principal(principal=f"role:{role.id}", kind="role", name=role.name)
        for role in db.execute(select(Role.id, Role.name))
    ]
    return roles + [
        Principal(principal=f"department:{id_}", kind="department", name=path)
        for id_, path in department_paths(db).items()
    ]
