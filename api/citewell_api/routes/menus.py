"""The navigation's menus."""

from fastapi import APIRouter

from citewell_api.dependencies import Caller
from citewell_api.middleware.operation_log import LOGS_ARGUMENTS
from citewell_core.people import menus
from citewell_core.people.menus import MenuChanges, MenuView, NewMenu

router = APIRouter(prefix="/menus", tags=["People"], dependencies=LOGS_ARGUMENTS)


@router.get("")
def list_menus(ctx: Caller) -> list[MenuView]:
    return menus.list_menus(ctx)


@router.post("", status_code=201)
def create_menu(ctx: Caller, new: NewMenu) -> MenuView:
    return menus.create_menu(ctx, new)


@router.get("/{id}")
def get_menu(ctx: Caller, id: str) -> MenuView:
    return menus.get_menu(ctx, id)


@router.put("/{id}")
def update_menu(ctx: Caller, id: str, changes: MenuChanges) -> MenuView:
    return menus.update_menu(ctx, id, changes)


@router.delete("/{id}", status_code=204)
def delete_menu(ctx: Caller, id: str) -> None:
    menus.delete_menu(ctx, id)
