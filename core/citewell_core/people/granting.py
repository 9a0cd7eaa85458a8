"""Nobody can grant what they do not hold, or remove the last administrator."""

from collections.abc import Collection, Sequence

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from citewell_core.context import Context
from citewell_core.errors import Conflict, Denied, Invalid, NotFound
from citewell_core.people.actor import group_principals, scope_of
from citewell_core.people.principals import describe_principals
from citewell_core.people.records import Department, Role, User
from citewell_core.people.tree import lineage
from citewell_core.sources.records import Reader


def roles_by_id(db: Session, role_ids: Collection[str]) -> Sequence[Role]:
    roles = db.scalars(select(Role).where(Role.id.in_(role_ids))).all()
    if unknown := set(role_ids) - {role.id for role in roles}:
        raise Invalid(f"There is no role {min(unknown)!r}.")
    return roles


def require_department(ctx: Context, department_id: str) -> Department:
    department = ctx.db.get(Department, department_id)
    if department is None or not ctx.actor.reaches(department_id):
        raise NotFound(f"There is no department {department_id!r} within your data scope.")
    return department


def require_placement(ctx: Context, department_id: str | None) -> None:
    """Whatever is put in a department, or in none, must stay within the caller's reach."""
    if department_id is not None:
        require_department(ctx, department_id)
    elif ctx.actor.scope is not None:
        raise Denied("Choose a department within your data scope.")


def require_held(ctx: Context, roles: Sequence[Role], department_id: str | None) -> None:
    """The caller has all that these roles give someone in this department, were they enabled."""
    if ctx.actor.is_superuser:
        return
    if lacking := {code for role in roles for code in role.permissions} - ctx.actor.codes:
        raise Denied(f"This involves permissions you do not hold: {', '.join(sorted(lacking))}.")
    scope = scope_of(ctx.db, roles, department_id)
    if ctx.actor.scope is not None and (scope is None or not scope <= ctx.actor.scope):
        raise Denied("This involves a data scope wider than your own.")


def require_no_new_reading(ctx: Context, gained: Collection[str]) -> None:
    """Joining a role or department opens the sources restricted to it, so that too is a grant."""
    if ctx.actor.is_superuser:
        return
    foreign = set(gained) - ctx.actor.principals
    named = ctx.db.scalars(select(Reader.principal).where(Reader.principal.in_(foreign)).distinct())
    if groups := describe_principals(ctx.db, named):
        raise Denied(
            f"Only a superuser, or someone who belongs to it, can grant the {groups[0].kind} "
            f"{groups[0].name!r}, because it gives access to restricted sources."
        )


def require_grantable(
    ctx: Context,
    role_ids: Collection[str],
    department_id: str | None,
    already: Collection[str] = (),
) -> None:
    """May the caller put someone, who has the principals `already`, in these roles and place?"""
    roles = roles_by_id(ctx.db, role_ids)
    require_held(ctx, roles, department_id)
    principals = group_principals(roles, lineage(ctx.db, department_id))
    require_no_new_reading(ctx, principals.difference(already))


def take_turns(db: Session) -> None:
    """Makes changes that are only safe one at a time wait for each other, on either database."""
    db.execute(update(User).where(User.is_superuser).values(is_superuser=True))


def require_an_administrator(db: Session, besides: str = "") -> None:
    """Call after `take_turns`, and after the change or with the id of the user who is to go."""
    others = select(User.id).where(User.is_superuser, User.enabled, User.id != besides)
    if db.scalar(others.limit(1)) is None:
        raise Conflict("This is the last administrator. Make someone else a superuser first.")
