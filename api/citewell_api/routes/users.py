"""Users."""

from typing import Annotated

from fastapi import APIRouter, Query

from citewell_api.dependencies import BaseUrl, Caller
from citewell_api.middleware.operation_log import LOGS_ARGUMENTS
from citewell_core.people import users
from citewell_core.people.schemas import UserView
from citewell_core.people.users import CreatedUser, NewUser, OneTimeLink, UserChanges, UserQuery
from citewell_core.schema import Page

router = APIRouter(prefix="/users", tags=["People"], dependencies=LOGS_ARGUMENTS)


@router.get("")
def list_users(ctx: Caller, query: Annotated[UserQuery, Query()]) -> Page[UserView]:
    return users.list_users(ctx, query)


@router.post("", status_code=201)
def create_user(ctx: Caller, new: NewUser, base_url: BaseUrl) -> CreatedUser:
    return users.create_user(ctx, new, base_url)


@router.get("/{id}")
def get_user(ctx: Caller, id: str) -> UserView:
    return users.get_user(ctx, id)


@router.put("/{id}")
def update_user(ctx: Caller, id: str, changes: UserChanges) -> UserView:
    return users.update_user(ctx, id, changes)


@router.delete("/{id}", status_code=204)
def delete_user(ctx: Caller, id: str) -> None:
    users.delete_user(ctx, id)


@router.post("/{id}/password-link", status_code=201)
def create_password_link(ctx: Caller, id: str, base_url: BaseUrl) -> OneTimeLink:
    """A link with which the user chooses a new password. For superusers."""
    return users.create_password_link(ctx, id, base_url)
