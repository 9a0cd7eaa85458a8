"""The one check of project membership."""

from collections.abc import Iterator
from contextlib import contextmanager

from citewell_core.context import Context
from citewell_core.errors import Denied, NotFound
from citewell_core.projects.records import Member, Project, ProjectRole


def project_role(ctx: Context, project_id: str) -> ProjectRole | None:
    """A superuser counts as an owner of every project."""
    if ctx.actor.is_superuser:
        return ProjectRole.OWNER
    member = ctx.db.get(Member, (project_id, ctx.actor.id))
    return member.role if member else None


def require_project(ctx: Context, project_id: str, least: ProjectRole) -> Project:
    project = ctx.db.get(Project, project_id)
    role = project_role(ctx, project_id)
    if project is None or role is None:
        raise NotFound(f"There is no project {project_id!r} that you are a member of.")
    if role.rank < least.rank:
        raise Denied(f"This needs the project role {least}; yours is {role}.")
    return project


@contextmanager
def role_read_once(ctx: Context, project_id: str) -> Iterator[None]:
    """For a block that checks the role often: a session keeps a record only while it is held."""
    _held = None if ctx.actor.is_superuser else ctx.db.get(Member, (project_id, ctx.actor.id))
    yield
