"""Accounts, which hold projects."""

from fastapi import APIRouter

from citewell_api.dependencies import Caller
from citewell_api.middleware.operation_log import LOGS_ARGUMENTS
from citewell_core.projects import accounts
from citewell_core.projects.accounts import AccountDetails, AccountView

router = APIRouter(prefix="/accounts", tags=["Projects"], dependencies=LOGS_ARGUMENTS)


@router.get("")
def list_accounts(ctx: Caller) -> list[AccountView]:
    return accounts.list_accounts(ctx)


@router.post("", status_code=201)
def create_account(ctx: Caller, details: AccountDetails) -> AccountView:
    return accounts.create_account(ctx, details)


@router.get("/{id}")
def get_account(ctx: Caller, id: str) -> AccountView:
    return accounts.get_account(ctx, id)


@router.put("/{id}")
def update_account(ctx: Caller, id: str, details: AccountDetails) -> AccountView:
    return accounts.update_account(ctx, id, details)


@router.delete("/{id}", status_code=204)
def delete_account(ctx: Caller, id: str) -> None:
    accounts.delete_account(ctx, id)
