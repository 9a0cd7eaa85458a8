"""Creating, listing, editing and deleting projects."""

import re
import secrets
from datetime import datetime

from sqlalchemy import select

from citewell_core.context import Context
from citewell_core.editing import Changes, assign, require_free_name
from citewell_core.errors import Conflict, Denied
from citewell_core.people.permissions import Permission
from citewell_core.projects.access import require_project
from citewell_core.projects.accounts import get_account
from citewell_core.projects.records import (
    DEFAULT_ACCOUNT,
    DEFAULT_PROJECT,
    Account,
    Member,
    Project,
    ProjectRole,
)
from citewell_core.projects.settings import CreationSettings
from citewell_core.schema import Name, Schema, ShortText
from citewell_core.sources.access import LISTED
from citewell_core.sources.records import Source


class NewProject(Schema):
    name: Name
    description: ShortText = ""
    account_id: Name = DEFAULT_ACCOUNT


class ProjectChanges(Changes):
    name: Name | None = None
    description: ShortText | None = None


class ProjectView(Schema):
    id: str
    name: str
    description: str
    account_id: str
    account_name: str
    role: ProjectRole
    created_at: datetime


def list_projects(ctx: Context, only_id: str | None = None) -> list[ProjectView]:
    """The caller's projects, each with their role in it."""
    own = (Member.project_id == Project.id) & (Member.user_id == ctx.actor.id)
    query = (
        select(*Project.__table__.columns, Account.name.label("account_name"), Member.role)
        .join_from(Project, Account)
        .join(Member, own, isouter=ctx.actor.is_superuser)
        .order_by(Project.created_at)
    )
    rows = ctx.db.execute(query.where(Project.id == only_id) if only_id else query).mappings()
    as_owner = {"role": ProjectRole.OWNER} if ctx.actor.is_superuser else {}
    return [ProjectView.model_validate({**row, **as_owner}) for row in rows]


def get_project(ctx: Context, project_id: str) -> ProjectView:
    project = require_project(ctx, project_id, ProjectRole.VIEWER)
    return list_projects(ctx, project.id)[0]


def create_project(ctx: Context, new: NewProject) -> ProjectView:
    if not ctx.installation.settings_of(CreationSettings).allow_project_creation:
        raise Denied("Creating projects is switched off (CITEWELL_ALLOW_PROJECT_CREATION).")
    if not get_account(ctx, new.account_id).can_manage:
        ctx.actor.require(Permission.PROJECT_ADD)
    project = Project(id=_new_id(new.name), **dict(new))
    _require_free_name(ctx, project, new.name)
    ctx.db.add(project)
    ctx.db.flush()
    ctx.db.add(Member(project_id=project.id, user_id=ctx.actor.id, role=ProjectRole.OWNER))
    ctx.db.flush()
    return get_project(ctx, project.id)


def update_project(ctx: Context, project_id: str, changes: ProjectChanges) -> ProjectView:
    project = require_project(ctx, project_id, ProjectRole.OWNER)
    _require_free_name(ctx, project, changes.name or project.name)
    assign(project, changes.given())
    ctx.db.flush()
    return get_project(ctx, project.id)


def delete_project(ctx: Context, project_id: str) -> None:
    project = require_project(ctx, project_id, ProjectRole.OWNER)
    if project.id == DEFAULT_PROJECT:
        raise Conflict("The default project can be renamed, but not deleted.")
    ctx.db.delete(project)
    ctx.db.flush()  # First, so that the check below waits for an upload that is being saved.
    listed = select(Source.ref).where(Source.project_id == project_id, Source.state.in_(LISTED))
    if ctx.db.scalar(listed.limit(1)):
        raise Conflict("Only a project with no sources can be deleted. Delete them first.")


def _new_id(name: str) -> str:
    """Readable, for `--project`, but never reused: a deleted project's data lingers a while."""
    words = re.findall(r"[a-z0-9]+", name.lower()[:32])
    return "-".join([*words, secrets.token_hex(3)])


def _require_free_name(ctx: Context, project: Project, name: str) -> None:
    siblings = (Project.account_id == project.account_id, Project.id != project.id)
    require_free_name(ctx.db, "a project in this account", Project.name, name, *siblings)
