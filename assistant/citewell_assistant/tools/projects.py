"""Accounts, projects and their members."""

from citewell_assistant.calls import Change, ToolContext
from citewell_assistant.events import Location
from citewell_assistant.sections import Place, Section, edits_of
from citewell_assistant.tool import REHEARSE, Write, given, tool
from citewell_core.context import Context
from citewell_core.people.permissions import Permission
from citewell_core.projects import accounts, members, projects
from citewell_core.projects.records import DEFAULT_ACCOUNT, ProjectRole


def _open_project(ctx: Context, location: Location) -> object:
    is_open = location.place == "project.detail"
    return projects.get_project(ctx, location.project) if is_open else None


PROJECTS = Section(
    name="projects",
    prompt="An account groups projects. A project holds sources and has members, each a viewer, "
    "an editor or an owner. To switch project, navigate with its id.",
    places={
        "account.list": Place("accounts", "/projects"),
        "project.list": Place("projects", "/projects"),
        "project.detail": Place("the project's members", "/members"),
    },
    domains=("project",),
    changes=edits_of("account", "project", "member"),
    snapshot=_open_project,
)


@tool("project", bulky=True)
def account_list(ctx: ToolContext) -> object:
    """List the user's accounts."""
    return accounts.list_accounts(ctx)


@tool(
    "project",
    permission=Permission.ACCOUNT_ADD,
    write=Write("Create an account", REHEARSE),
    available=accounts.may_create_accounts,
)
def account_create(ctx: ToolContext, name: str) -> Change:
    """Create an account, which groups projects."""
    account = accounts.create_account(ctx, accounts.AccountDetails(name=name))
    ctx.show("account.list")
    return Change(account.name, None, account)


@tool("project", bulky=True)
def project_list(ctx: ToolContext) -> object:
    """List the user's projects, with their role in each."""
    return projects.list_projects(ctx)


@tool("project", permission=Permission.PROJECT_ADD, write=Write("Create a project", REHEARSE))
def project_create(
    ctx: ToolContext, name: str, description: str = "", account_id: str | None = None
) -> Change:
    """Create a project and open it."""
    account_id = account_id or ctx.requester.location.account_id or DEFAULT_ACCOUNT
    new = projects.NewProject(name=name, description=description, account_id=account_id)
    project = projects.create_project(ctx, new)
    ctx.show("project.detail", project_id=project.id)
    return Change(project.name, None, project)


@tool("project", write=Write("Edit a project", REHEARSE))
def project_edit(
    ctx: ToolContext, name: str | None = None, description: str | None = None
) -> Change:
    """Change the open project's name, or its description, which also guides the assistant."""
    before = projects.get_project(ctx, ctx.project_id)
    changes = projects.ProjectChanges(**given(name=name, description=description))
    after = projects.update_project(ctx, ctx.project_id, changes)
    ctx.show("project.detail")
    return Change(before.name, before, after)


@tool("project", bulky=True)
def member_list(ctx: ToolContext) -> object:
    """List the open project's members."""
    return members.list_members(ctx, ctx.project_id)


@tool("project", write=Write("Add a member", REHEARSE, changes_permissions=True))
def member_add(ctx: ToolContext, username: str, role: ProjectRole = ProjectRole.VIEWER) -> Change:
    """Add a user to the open project."""
    member = members.add_member(
        ctx, ctx.project_id, members.NewMember(username=username, role=role)
    )
    ctx.show("project.detail")
    project = projects.get_project(ctx, ctx.project_id)
    return Change(f"{member.username} to {project.name}", None, member)
