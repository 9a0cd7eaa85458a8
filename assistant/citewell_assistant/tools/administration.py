"""The administration section, and its tools for the system, users and logs."""

from typing import Any

from citewell_assistant.calls import ToolContext
from citewell_assistant.sections import Place, Section, edits_of
from citewell_assistant.tool import only, tool
from citewell_core.logs.reading import LogQuery, list_logins, list_operations
from citewell_core.operations.readiness import require_ready
from citewell_core.people.permissions import Permission
from citewell_core.people.profile import get_me
from citewell_core.people.users import UserQuery, list_users
from citewell_core.providers.connection import find_chat_provider

_MAX_ROWS = 30
# No e-mail address: results go to the model provider.
_USER = ("id", "username", "display_name", "enabled", "is_staff", "department_id", "role_ids")

ADMINISTRATION = Section(
    name="administration",
    prompt="Users belong to a department and hold roles. A role grants menus and permission "
    "codes. List things first to learn their ids.",
    places={
        "user.list": Place("users", "/admin/users", Permission.USER_LIST),
        "dept.list": Place("departments", "/admin/departments", Permission.DEPARTMENT_LIST),
        "role.list": Place("roles", "/admin/roles", Permission.ROLE_LIST),
        "menu.list": Place("menus", "/admin/menus", Permission.MENU_LIST),
        "provider.list": Place("model providers", "/ai/provider", Permission.PROVIDER_LIST),
        "log.login": Place("sign-ins", "/admin/login-log", Permission.LOGIN_LOG),
        "log.operation": Place("operations", "/admin/operation-log", Permission.OPERATION_LOG),
        "log.tool": Place("tool calls", "/ai/tool-log", Permission.TOOL_LOG),
    },
    domains=("dept", "user", "role", "menu", "log", "system"),
    changes=edits_of("user", "dept", "role", "menu", "provider"),
)


@tool("system")
def system_whoami(ctx: ToolContext) -> dict[str, Any]:
    """Show who the user is, with their permission codes and projects."""
    me = get_me(ctx)
    return {
        **only(me.user, *_USER, "is_superuser"),
        "permissions": me.permissions,
        "projects": [only(project, "id", "name", "role") for project in me.projects],
    }


@tool("system", permission=Permission.HEALTH)
def system_health_check(ctx: ToolContext) -> dict[str, Any]:
    """Check the database, search index and storage. It fails with the reason if one is away."""
    problems = require_ready(ctx.installation)
    provider = find_chat_provider(ctx.installation, ctx.db)
    return {
        "status": "degraded" if problems else "ok",
        "problems": problems,
        "database": ctx.installation.engine.dialect.name,
        "chatModel": provider and provider.model,
    }


@tool("user", permission=Permission.USER_LIST, bulky=True)
def user_list(
    ctx: ToolContext, search: str = "", dept_id: str | None = None, offset: int = 0
) -> dict[str, Any]:
    """List users, or those whose name holds the search text."""
    found = list_users(
        ctx, UserQuery(search=search, department_id=dept_id, offset=offset, limit=_MAX_ROWS)
    )
    return {"total": found.total, "items": [only(user, *_USER) for user in found.items]}


# Logs are untrusted: anyone can type a sentence into the sign-in form's username.
@tool("log", permission=Permission.LOGIN_LOG, bulky=True, untrusted=True)
def login_log_list(
    ctx: ToolContext, username: str = "", succeeded: bool | None = None, offset: int = 0
) -> object:
    """List the latest sign-ins."""
    found = list_logins(
        ctx, LogQuery(username=username, succeeded=succeeded, offset=offset, limit=_MAX_ROWS)
    )
    shown = ("username", "succeeded", "message", "address", "created_at")
    return {"total": found.total, "items": [only(entry, *shown) for entry in found.items]}


@tool("log", permission=Permission.OPERATION_LOG, bulky=True, untrusted=True)
def opera_log_list(
    ctx: ToolContext, username: str = "", succeeded: bool | None = None, offset: int = 0
) -> object:
    """List the latest changes that users made by hand."""
    found = list_operations(
        ctx, LogQuery(username=username, succeeded=succeeded, offset=offset, limit=_MAX_ROWS)
    )
    shown = ("username", "operation", "path", "status", "created_at")
    return {"total": found.total, "items": [only(entry, *shown) for entry in found.items]}
