"""Who belongs to a project."""

from sqlalchemy import func, select, update

from citewell_core.context import Context
from citewell_core.errors import Conflict, NotFound
from citewell_core.people.actor import user_id_of
from citewell_core.people.records import User
from citewell_core.projects.access import project_role, require_project
from citewell_core.projects.records import Member, Project, ProjectRole
from citewell_core.schema import Name, Schema


class MemberChanges(Schema):
    role: ProjectRole


class NewMember(Schema):
    username: Name
    role: ProjectRole = ProjectRole.VIEWER


class MemberView(Schema):
    user_id: str
    username: str
    display_name: str
    enabled: bool
    role: ProjectRole
    mapped: bool


def list_members(ctx: Context, project_id: str) -> list[MemberView]:
    require_project(ctx, project_id, ProjectRole.VIEWER)
    query = select(Member, User).join(User).where(Member.project_id == project_id)
    return [_view(member, user) for member, user in ctx.db.execute(query.order_by(User.username))]


def add_member(ctx: Context, project_id: str, new: NewMember) -> MemberView:
    require_project(ctx, project_id, ProjectRole.OWNER)
    user = ctx.db.get_one(User, user_id_of(ctx.db, new.username))
    if ctx.db.get(Member, (project_id, user.id)):
        raise Conflict(f"{user.username} is already a member of this project.")
    member = Member(project_id=project_id, user_id=user.id, role=new.role, mapped=False)
    ctx.db.add(member)
    return _view(member, user)


def update_member(
    ctx: Context, project_id: str, user_id: str, changes: MemberChanges
) -> MemberView:
    require_project(ctx, project_id, ProjectRole.OWNER)
    member = _require_member(ctx, project_id, user_id, changes.role)
    member.role, member.mapped = changes.role, False
    return _view(member, ctx.db.get_one(User, user_id))


def remove_member(ctx: Context, project_id: str, user_id: str) -> None:
    """Owners remove anyone; anyone may leave."""
    leaving = user_id == ctx.actor.id
    require_project(ctx, project_id, ProjectRole.VIEWER if leaving else ProjectRole.OWNER)
    member = _require_member(ctx, project_id, user_id, next_role=None)
    if member.mapped:
        raise Conflict("This membership comes from single sign-on. Withdraw it at the issuer.")
    ctx.db.delete(member)


def require_other_owners(ctx: Context, user: User) -> None:
    """Refuses if a project would have no owner without this user. It locks their projects."""
    owners = select(Member.project_id).filter_by(role=ProjectRole.OWNER)
    owned = Project.id.in_(owners.filter_by(user_id=user.id))
    ctx.db.execute(update(Project).where(owned).values(name=Project.name))
    with_one_owner = owners.group_by(Member.project_id).having(func.count() == 1)
    query = select(Project).where(owned, Project.id.in_(with_one_owner)).order_by(Project.name)
    if projects := ctx.db.scalars(query).all():
        names = [repr(project.name) for project in projects if project_role(ctx, project.id)]
        if hidden := len(projects) - len(names):
            names.append(f"{hidden} project{'s' if hidden > 1 else ''} that you are not in")
        raise Conflict(
            f"{user.display_name} is the last owner of {', '.join(names)}. "
            "Make someone else an owner first, or disable this user instead."
        )


def _require_member(
    ctx: Context, project_id: str, user_id: str, next_role: ProjectRole | None
) -> Member:
    # Locks the project, or two owners could each step down trusting the other to stay.
    ctx.db.execute(update(Project).filter_by(id=project_id).values(name=Project.name))
    member = ctx.db.get(Member, (project_id, user_id))
    if member is None:
        raise NotFound(f"There is no member {user_id!r} in this project.")
    owners = select(Member.user_id).filter_by(project_id=project_id, role=ProjectRole.OWNER)
    if next_role is not ProjectRole.OWNER and ctx.db.scalars(owners).all() == [user_id]:
        raise Conflict("This is the project's last owner. Make someone else an owner first.")
    return member


def _view(member: Member, user: User) -> MemberView:
    return MemberView(
        user_id=user.id,
        username=user.username,
        display_name=user.display_name,
        enabled=user.enabled,
        role=member.role,
        mapped=member.mapped,
    )
