"""Acting for someone gives all that they have, so it takes someone who has it already."""

from sqlalchemy import select

from citewell_core.context import Context
from citewell_core.people.actor import Actor
from citewell_core.projects.access import project_role
from citewell_core.projects.records import Account, Member
from citewell_core.sources.access import readable
from citewell_core.sources.records import Source


def has_all_of(ctx: Context, other: Actor) -> bool:
    """Whether the caller may do and read everything that the other may."""
    me = ctx.actor
    if me.is_superuser or me.id == other.id:
        return True
    if other.is_superuser or not me.reaches(other.department_id):
        return False
    if not other.codes <= me.codes or (other.is_staff and not me.is_staff):
        return False
    if me.scope is not None and (other.scope is None or not other.scope <= me.scope):
        return False
    if ctx.db.scalar(select(Account.id).filter_by(owner_id=other.id).limit(1)):
        return False
    memberships = ctx.db.scalars(select(Member).filter_by(user_id=other.id)).all()
    return all(_has_as_much_in_project(ctx, other, member) for member in memberships)


def _has_as_much_in_project(ctx: Context, other: Actor, member: Member) -> bool:
    project = member.project_id
    role = project_role(ctx, project)
    if role is None or role.rank < member.role.rank:
        return False
    theirs_alone = select(Source.ref).where(readable(other, project), ~readable(ctx.actor, project))
    return ctx.db.scalar(theirs_alone.limit(1)) is None
