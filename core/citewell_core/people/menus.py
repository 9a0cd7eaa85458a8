"""The navigation: the app's pages and custom links. A menu shows a door; it never unlocks one."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field
from sqlalchemy import func, select

from citewell_core.context import Context
from citewell_core.editing import Changes, assign, require_free_name
from citewell_core.errors import Conflict, NotFound
from citewell_core.people.pages import LINKS
from citewell_core.people.permissions import Permission
from citewell_core.people.records import Menu, Role, UserRole
from citewell_core.schema import Name, Schema, ShortText

_MENUS_PAGE = "menus"
_IN_ORDER = select(Menu).order_by(Menu.position, Menu.title)


def _check_link(path: str) -> str:
    # Browsers read "//host" and "/\host" as another site, and run "javascript:".
    if not re.fullmatch(r"(?i:https?)://[^/\s]\S*|/(?![/\\])\S*", path):
        raise ValueError("start with https://, http:// or one /, and use no spaces")
    return path


Link = Annotated[ShortText, AfterValidator(_check_link), Field(examples=["/search?q=handbook"])]
Position = Annotated[int, Field(ge=0, le=1_000_000)]


class NewMenu(Schema):
    title: Name
    path: Link
    group: Name = LINKS
    position: Position | None = Field(default=None, description="Last, unless given.")
    enabled: bool = True


class MenuChanges(Changes):
    title: Name | None = None
    path: Link | None = None
    group: Name | None = None
    position: Position | None = None
    enabled: bool | None = None


class MenuView(Schema):
    id: str
    title: str
    path: str
    group: str
    position: int
    enabled: bool
    built_in: bool
    permission: Permission | None


def navigation(ctx: Context) -> list[MenuView]:
    """The enabled menus of the caller's roles, without the pages that would refuse them."""
    own = select(Role.menu_ids).join(UserRole).where(UserRole.user_id == ctx.actor.id, Role.enabled)
    held = {menu_id for menu_ids in ctx.db.scalars(own) for menu_id in menu_ids}
    return [
        MenuView.model_validate(menu)
        for menu in ctx.db.scalars(_IN_ORDER.where(Menu.enabled))
        if (ctx.actor.is_superuser or menu.id in held)
        and (menu.permission is None or ctx.actor.can(menu.permission))
    ]


def list_menus(ctx: Context) -> list[MenuView]:
    ctx.actor.require(Permission.MENU_LIST)
    return [MenuView.model_validate(menu) for menu in ctx.db.scalars(_IN_ORDER)]


def get_menu(ctx: Context, menu_id: str) -> MenuView:
    ctx.actor.require(Permission.MENU_LIST)
    return MenuView.model_validate(_require_menu(ctx, menu_id))


def create_menu(ctx: Context, new: NewMenu) -> MenuView:
    ctx.actor.require(Permission.MENU_ADD)
    require_free_name(ctx.db, "a menu", Menu.title, new.title)
    menu = Menu(**dict(new))
    if new.position is None:
        menu.position = ctx.db.execute(select(func.max(Menu.position))).scalar_one() + 10
    ctx.db.add(menu)
    ctx.db.flush()
    return MenuView.model_validate(menu)


def update_menu(ctx: Context, menu_id: str, changes: MenuChanges) -> MenuView:
    ctx.actor.require(Permission.MENU_EDIT)
    menu = _require_menu(ctx, menu_id)
    if menu.built_in and changes.path not in (None, menu.path):
        raise Conflict("The address of one of the app's own pages cannot be changed.")
    if menu.id == _MENUS_PAGE and changes.enabled is False:
        raise Conflict("This page stays enabled, since it is where menus are enabled again.")
    if changes.title:
        require_free_name(ctx.db, "a menu", Menu.title, changes.title, Menu.id != menu.id)
    assign(menu, changes.given())
    return MenuView.model_validate(menu)


def delete_menu(ctx: Context, menu_id: str) -> None:
    ctx.actor.require(Permission.MENU_DELETE)
    menu = _require_menu(ctx, menu_id)
    if menu.built_in:
        raise Conflict("One of the app's own pages can be disabled, but not deleted.")
    for role in ctx.db.scalars(select(Role)):
        role.menu_ids = [id_ for id_ in role.menu_ids if id_ != menu.id]
    ctx.db.delete(menu)


def _require_menu(ctx: Context, menu_id: str) -> Menu:
    menu = ctx.db.get(Menu, menu_id)
    if menu is None:
        raise NotFound(f"There is no menu {menu_id!r}.")
    return menu
