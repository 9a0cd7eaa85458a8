"""The catalogue of permission codes. A code that is not here is an error, never a refusal."""

from enum import StrEnum
from typing import Self


class Level(StrEnum):
    """What a person needs besides a role that holds the code."""

    ANYONE = "anyone"
    STAFF = "staff"  # Administrative writes.
    SUPERUSER = "superuser"  # No role can hold it.


class Permission(StrEnum):
    description: str
    level: Level

    def __new__(cls, code: str, description: str = "", level: Level = Level.ANYONE) -> Self:
        member = str.__new__(cls, code)
        member._value_ = code
        member.description = description
        member.level = level
        return member

    CHAT = "ai:chat:use", "Chat with the assistant and with agents"
    PROJECT_ADD = "project:add", "Create projects in one's own accounts"
    ACCOUNT_ADD = "sys:account:add", "Create accounts", Level.STAFF

    USER_LIST = "sys:user:list", "See users"
    USER_ADD = "sys:user:add", "Create users, and invite with chosen roles", Level.STAFF
    USER_EDIT = "sys:user:edit", "Change, enable and disable users", Level.STAFF
    USER_DELETE = "sys:user:del", "Delete users", Level.STAFF

    DEPARTMENT_LIST = "sys:dept:list", "See departments"
    DEPARTMENT_ADD = "sys:dept:add", "Create departments", Level.STAFF
    DEPARTMENT_EDIT = "sys:dept:edit", "Change, move and disable departments", Level.STAFF
    DEPARTMENT_DELETE = "sys:dept:del", "Delete departments", Level.STAFF

    ROLE_LIST = "sys:role:list", "See roles"
    ROLE_ADD = "sys:role:add", "Create roles", Level.STAFF
    ROLE_EDIT = "sys:role:edit", "Change, enable and disable roles", Level.STAFF
    ROLE_DELETE = "sys:role:del", "Delete roles", Level.STAFF

    MENU_LIST = "sys:menu:list", "See every menu"
    MENU_ADD = "sys:menu:add", "Add links to the navigation", Level.STAFF
    MENU_EDIT = "sys:menu:edit", "Change, enable and disable menus", Level.STAFF
    MENU_DELETE = "sys:menu:del", "Delete links from the navigation", Level.STAFF

    PROVIDER_LIST = "ai:provider:list", "See model providers"
    PROVIDER_EDIT = "ai:provider:edit", "Add, change, test and delete model providers", Level.STAFF
    MCP_LIST = "ai:mcp:list", "See MCP credentials"
    MCP_EDIT = "ai:mcp:edit", "Issue, change and delete MCP credentials", Level.STAFF

    LOGIN_LOG = "log:login:list", "Read the login log"
    OPERATION_LOG = "log:opera:list", "Read the operation log"
    TOOL_LOG = "ai:log:list", "Read the log of the assistant's tool calls"
    HEALTH = "sys:health:view", "See the health of the system"
    # Its previews show any document, and only superusers may bypass a source's restriction.
    DAGSTER = "sys:dagster:use", "Use the Dagster UI", Level.SUPERUSER
