"""Roles and menus."""

from citewell_assistant.calls import Change, ToolContext
from citewell_assistant.tool import REHEARSE, Write, given, only, tool
from citewell_core.people import menus, roles
from citewell_core.people.permissions import Permission
from citewell_core.people.roles import NewRole, RoleChanges


@tool("role", permission=Permission.ROLE_LIST, bulky=True)
def role_list(ctx: ToolContext, search: str = "") -> object:
    """List roles with their permission codes and menus, or those whose name holds the text."""
    return [role for role in roles.list_roles(ctx) if search.casefold() in role.name.casefold()]


@tool(
    "role",
    permission=Permission.ROLE_ADD,
    write=Write("Create a role", REHEARSE, changes_permissions=True),
)
def role_create(
    ctx: ToolContext, name: str, description: str = "", permissions: list[str] | None = None
) -> Change:
    """Create a role."""
    new = NewRole(name=name, description=description, **given(permissions=permissions))
    role = roles.create_role(ctx, new)
    ctx.show("role.list")
    return Change(role.name, None, role)


@tool("role", permission=Permission.ROLE_EDIT, write=Write("Rename a role", REHEARSE))
def role_rename(ctx: ToolContext, role_id: str, new_name: str) -> Change:
    """Rename a role."""
    return _update(ctx, role_id, RoleChanges(name=new_name))


@tool(
    "role",
    permission=Permission.ROLE_EDIT,
    write=Write("Enable or disable a role", REHEARSE, changes_permissions=True),
)
def role_set_status(ctx: ToolContext, role_id: str, enabled: bool) -> Change:
    """Enable or disable a role."""
    return _update(ctx, role_id, RoleChanges(enabled=enabled))


@tool(
    "role",
    permission=Permission.ROLE_EDIT,
    write=Write("Set a role's menus", REHEARSE, changes_permissions=True),
)
def role_update_menus(
    ctx: ToolContext, role_id: str, menu_ids: list[str], permissions: list[str] | None = None
) -> Change:
    """Replace a role's whole list of menus and, if given, of permission codes."""
    return _update(ctx, role_id, RoleChanges(menu_ids=menu_ids, **given(permissions=permissions)))


def _update(ctx: ToolContext, role_id: str, changes: RoleChanges) -> Change:
    before = roles.get_role(ctx, role_id)
    ctx.show("role.list")
    return Change(before.name, before, roles.update_role(ctx, role_id, changes))


@tool("menu", permission=Permission.MENU_LIST, bulky=True)
def menu_list(ctx: ToolContext) -> object:
    """List the menus of the web app's navigation."""
    shown = ("id", "title", "path", "enabled", "permission")
    return [only(menu, *shown) for menu in menus.list_menus(ctx)]


@tool("menu", permission=Permission.MENU_ADD, write=Write("Add a menu", REHEARSE))
def menu_create(ctx: ToolContext, title: str, path: str, group: str | None = None) -> Change:
    """Add a link to the navigation. The path may be a web address."""
    menu = menus.create_menu(ctx, menus.NewMenu(title=title, path=path, **given(group=group)))
    ctx.show("menu.list")
    return Change(menu.title, None, menu)


@tool("menu", permission=Permission.MENU_EDIT, write=Write("Enable or disable a menu", REHEARSE))
def menu_set_status(ctx: ToolContext, menu_id: str, enabled: bool) -> Change:
    """Show or hide a menu for everyone."""
    before = menus.get_menu(ctx, menu_id)
    after = menus.update_menu(ctx, menu_id, menus.MenuChanges(enabled=enabled))
    ctx.show("menu.list")
    return Change(before.title, before, after)
