"""The web app's pages, which are the built-in menus."""

from typing import NamedTuple

from citewell_core.people.permissions import Permission

WORK, AGENTS, ADMINISTRATION, LOGS, LINKS = "Work", "Agents", "Administration", "Logs", "Links"


class AppPage(NamedTuple):
    id: str
    title: str
    path: str
    group: str
    permission: Permission | None = None


PAGES = [
    AppPage("chat", "Chat", "/ai/chat", WORK, Permission.CHAT),
    AppPage("search", "Search", "/search", WORK),
    AppPage("knowledge", "Knowledge", "/knowledge", WORK),
    AppPage("history", "History", "/history", WORK),
    AppPage("members", "Members", "/members", WORK),
    AppPage("projects", "Projects", "/projects", WORK),
    AppPage("agents", "Agents", "/agents", AGENTS),
    AppPage("test-suites", "Test suites", "/test-suites", AGENTS),
    AppPage("evaluations", "Evaluations", "/evaluations", AGENTS),
    AppPage("integrations", "Integrations", "/integrations", AGENTS),
    AppPage("analytics", "Analytics", "/analytics", AGENTS),
    AppPage("approvals", "Approvals", "/approvals", AGENTS),
    AppPage("users", "Users", "/admin/users", ADMINISTRATION, Permission.USER_LIST),
    AppPage(
        "departments",
        "Departments",
        "/admin/departments",
        ADMINISTRATION,
        Permission.DEPARTMENT_LIST,
    ),
    AppPage("roles", "Roles", "/admin/roles", ADMINISTRATION, Permission.ROLE_LIST),
    AppPage("menus", "Menus", "/admin/menus", ADMINISTRATION, Permission.MENU_LIST),
    AppPage(
        "providers", "Model providers", "/ai/provider", ADMINISTRATION, Permission.PROVIDER_LIST
    ),
    AppPage(
        "mcp-clients", "MCP credentials", "/ai/mcp-client", ADMINISTRATION, Permission.MCP_LIST
    ),
    AppPage("dagster", "Dagster", "/dagster/", ADMINISTRATION, Permission.DAGSTER),
    AppPage("tool-log", "Tool log", "/ai/tool-log", LOGS, Permission.TOOL_LOG),
    AppPage("login-log", "Login log", "/admin/login-log", LOGS, Permission.LOGIN_LOG),
    AppPage(
        "operation-log", "Operation log", "/admin/operation-log", LOGS, Permission.OPERATION_LOG
    ),
]
