"""Accounts: the tenants that hold projects."""

from sqlalchemy import Select, select

from citewell_core.context import Context
from citewell_core.errors import Conflict, Denied, NotFound
from citewell_core.people.permissions import Permission
from citewell_core.projects.records import Account, Member, Project
from citewell_core.projects.settings import CreationSettings
from citewell_core.schema import Name, Schema


class AccountDetails(Schema):
    name: Name


class AccountView(Schema):
    id: str
    name: str
    can_manage: bool
    can_create_projects: bool


def may_create_accounts(ctx: Context) -> bool:
    allowed = ctx.installation.settings_of(CreationSettings).allow_account_creation
    return allowed and ctx.actor.can(Permission.ACCOUNT_ADD)


def list_accounts(ctx: Context) -> list[AccountView]:
    return [_view(ctx, account) for account in ctx.db.scalars(_visible(ctx).order_by(Account.name))]


def get_account(ctx: Context, account_id: str) -> AccountView:
    return _view(ctx, _require_account(ctx, account_id))


def create_account(ctx: Context, details: AccountDetails) -> AccountView:
    ctx.actor.require(Permission.ACCOUNT_ADD)
    if not may_create_accounts(ctx):
        raise Denied("Creating accounts is switched off (CITEWELL_ALLOW_ACCOUNT_CREATION).")
    account = Account(name=details.name, owner_id=ctx.actor.id)
    ctx.db.add(account)
    ctx.db.flush()
    return _view(ctx, account)


def update_account(ctx: Context, account_id: str, details: AccountDetails) -> AccountView:
    account = _require_own_account(ctx, account_id)
    account.name = details.name
    return _view(ctx, account)


def delete_account(ctx: Context, account_id: str) -> None:
    account = _require_own_account(ctx, account_id)
    if ctx.db.scalar(select(Project.id).filter_by(account_id=account.id).limit(1)):
        raise Conflict("This account still has projects. Delete them first.")
    ctx.db.delete(account)


def _visible(ctx: Context) -> Select[Account]:
    if ctx.actor.is_superuser:
        return select(Account)
    joined = select(Project.account_id).join(Member).where(Member.user_id == ctx.actor.id)
    return select(Account).where((Account.owner_id == ctx.actor.id) | Account.id.in_(joined))


def _require_account(ctx: Context, account_id: str) -> Account:
    account = ctx.db.scalar(_visible(ctx).where(Account.id == account_id))
    if account is None:
        raise NotFound(f"There is no account {account_id!r} that you belong to.")
    return account


def _require_own_account(ctx: Context, account_id: str) -> Account:
    account = _require_account(ctx, account_id)
    if not _view(ctx, account).can_manage:
        raise Denied("Only the account's owner can do this.")
    return account


def _view(ctx: Context, account: Account) -> AccountView:
    manages = ctx.actor.is_superuser or account.owner_id == ctx.actor.id
    allowed = ctx.installation.settings_of(CreationSettings).allow_project_creation
    return AccountView(
        id=account.id,
        name=account.name,
        can_manage=manages,
        can_create_projects=allowed and (manages or ctx.actor.can(Permission.PROJECT_ADD)),
    )
