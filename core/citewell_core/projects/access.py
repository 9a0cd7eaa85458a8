"""The one check of project membership."""

from citewell_core.context import Context
from citewell_core.errors import Denied, NotFound
from citewell_core.projects.records import Member, Project, ProjectRole

_RANKS = list(ProjectRole)


def require_project(ctx: Context, project_id: str, least: ProjectRole) -> Project:
    project = ctx.db.get(Project, project_id)
    if project and ctx.actor.is_superuser:
        return project
    member = ctx.db.get(Member, (project_id, ctx.actor.id))
    if project is None or member is None:
        raise NotFound(f"There is no project {project_id!r} that you are a member of.")
    if _RANKS.index(member.role) < _RANKS.index(least):
        raise Denied(f"This needs the project role {least}; yours is {member.role}.")
    return project
