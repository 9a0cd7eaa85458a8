"""Issuing and managing the credentials of outside systems."""

from collections.abc import Collection
from datetime import datetime
from typing import Annotated

from pydantic import Field
from sqlalchemy import delete, select

from citewell_core.context import Context
from citewell_core.editing import Changes, require_free_name
from citewell_core.errors import Denied, Invalid, NotFound, NotSignedIn
from citewell_core.gateway.reach import has_all_of
from citewell_core.gateway.records import ANYONE, McpCredential, UploadLink
from citewell_core.gateway.settings import DEFAULT_REQUESTS_PER_MINUTE
from citewell_core.people.actor import load_actor
from citewell_core.people.permissions import Permission
from citewell_core.people.records import User
from citewell_core.people.scope import within_scope
from citewell_core.people.secrets import hash_token, new_token
from citewell_core.schema import Name, Schema

_TOKEN_PREFIX = "cwmcp"

Names = Annotated[list[Name], Field(min_length=1, max_length=1000)]
Rate = Annotated[int, Field(ge=1, le=100_000)]


class NewMcpCredential(Schema):
    name: Name
    enabled: bool = True
    act_as: Names = Field(description="Usernames, or * for anyone but a superuser.")
    allow_superuser: bool = False
    allow_write: bool = False
    tools: Names | None = Field(default=None, description="Null allows all that the user has.")
    requests_per_minute: Rate = DEFAULT_REQUESTS_PER_MINUTE


class McpCredentialChanges(Changes):
    clearable = ("tools",)

    name: Name | None = None
    enabled: bool | None = None
    act_as: Names | None = None
    allow_superuser: bool | None = None
    allow_write: bool | None = None
    tools: Names | None = None
    requests_per_minute: Rate | None = None


class McpCredentialView(Schema):
    id: str
    name: str
    enabled: bool
    act_as: list[str]
    allow_superuser: bool
    allow_write: bool
    tools: list[str] | None
    requests_per_minute: int
    created_at: datetime


class IssuedMcpCredential(McpCredentialView):
    token: str = Field(description="Shown only this once.")


def list_credentials(ctx: Context) -> list[McpCredentialView]:
    ctx.actor.require(Permission.MCP_LIST)
    query = select(McpCredential).where(within_scope(ctx.actor, McpCredential.issuer_id))
    return [_view(ctx, each) for each in ctx.db.scalars(query.order_by(McpCredential.name))]


def create_credential(ctx: Context, new: NewMcpCredential) -> IssuedMcpCredential:
    ctx.actor.require(Permission.MCP_EDIT)
    require_free_name(ctx.db, "a credential", McpCredential.name, new.name)
    credential = McpCredential(**dict(new) | {"act_as": _user_ids(ctx, new.act_as)})
    _require_within_reach(ctx, credential)
    return _issue(ctx, credential)


def update_credential(
    ctx: Context, credential_id: str, changes: McpCredentialChanges
) -> McpCredentialView:
    credential, values = _require_manageable(ctx, credential_id), changes.given()
    if changes.name:
        others = McpCredential.id != credential_id
        require_free_name(ctx.db, "a credential", McpCredential.name, changes.name, others)
    if changes.act_as:
        values["act_as"] = _user_ids(ctx, changes.act_as)
    for name, value in values.items():
        setattr(credential, name, value)
    _require_within_reach(ctx, credential)
    return _view(ctx, credential)


def regenerate_credential(ctx: Context, credential_id: str) -> IssuedMcpCredential:
    credential = _require_manageable(ctx, credential_id)
    ctx.db.execute(delete(UploadLink).filter_by(credential_id=credential_id))
    return _issue(ctx, credential)


def delete_credential(ctx: Context, credential_id: str) -> None:
    ctx.db.delete(_require_manageable(ctx, credential_id))


def _issue(ctx: Context, credential: McpCredential) -> IssuedMcpCredential:
    token = new_token(_TOKEN_PREFIX)
    credential.token_hash, credential.issuer_id = hash_token(token), ctx.actor.id
    ctx.db.add(credential)
    ctx.db.flush()
    return IssuedMcpCredential(token=token, **dict(_view(ctx, credential)))


def _require_manageable(ctx: Context, credential_id: str) -> McpCredential:
    ctx.actor.require(Permission.MCP_EDIT)
    query = select(McpCredential).where(within_scope(ctx.actor, McpCredential.issuer_id))
    credential = ctx.db.scalar(query.where(McpCredential.id == credential_id))
    if credential is None:
        raise NotFound(f"There is no MCP credential {credential_id!r} within your data scope.")
    _require_within_reach(ctx, credential)
    return credential


def _require_within_reach(ctx: Context, credential: McpCredential) -> None:
    if ctx.actor.is_superuser:
        return
    if credential.allow_superuser or ANYONE in credential.act_as:
        raise Denied("Only a superuser can manage a credential for anyone or for superusers.")
    for user_id in credential.act_as:
        try:
            user = load_actor(ctx.db, user_id)
        except NotSignedIn:
            continue  # Nobody can act for them now, and each request checks the reach again.
        if not has_all_of(ctx, user):
            raise Denied(
                f"{user.username} may do or read something that you may not, so you cannot "
                "manage a credential that acts for them."
            )


def _user_ids(ctx: Context, usernames: Collection[str]) -> list[str]:
    wanted = {name.lower() for name in usernames}
    query = select(User).where(User.username.in_(wanted), within_scope(ctx.actor, User.id))
    ids = {ANYONE: ANYONE} | {user.username: user.id for user in ctx.db.scalars(query)}
    if unknown := wanted - ids.keys():
        raise Invalid(f"There is no user named {min(unknown)!r} within your data scope.")
    return [ids[name] for name in sorted(wanted)]


def _view(ctx: Context, credential: McpCredential) -> McpCredentialView:
    view = McpCredentialView.model_validate(credential)
    usernames = ctx.db.scalars(select(User.username).where(User.id.in_(credential.act_as)))
    view.act_as = sorted([*usernames, *({ANYONE} & set(credential.act_as))])
    return view
