"""Managing MCP credentials, and what a person needs to connect."""

from typing import Annotated

from fastapi import APIRouter, Path

from citewell_api.dependencies import BaseUrl, Caller
from citewell_api.middleware.operation_log import LOGS_ARGUMENTS
from citewell_assistant.registry import registry
from citewell_core.context import Context
from citewell_core.errors import Invalid
from citewell_core.gateway import credentials
from citewell_core.gateway.credentials import (
    IssuedMcpCredential,
    McpCredentialChanges,
    McpCredentialView,
    NewMcpCredential,
)
from citewell_core.gateway.settings import GatewaySettings
from citewell_core.people.permissions import Permission
from citewell_core.schema import Schema

router = APIRouter(tags=["MCP"], dependencies=LOGS_ARGUMENTS)

CredentialId = Annotated[str, Path(alias="id")]


class McpGateway(Schema):
    enabled: bool
    url: str
    tools: list[str]
    """Those that a credential can list."""


@router.get("/me/mcp")
def get_mcp_gateway(ctx: Caller, base_url: BaseUrl) -> McpGateway:
    enabled = ctx.installation.settings_of(GatewaySettings).mcp_enabled
    return McpGateway(enabled=enabled, url=f"{base_url}/api/v1/ai/mcp", tools=_listable_tools())


@router.get("/ai/mcp-clients")
def list_mcp_credentials(ctx: Caller) -> list[McpCredentialView]:
    return credentials.list_credentials(ctx)


@router.post("/ai/mcp-clients", status_code=201)
def create_mcp_credential(ctx: Caller, new: NewMcpCredential) -> IssuedMcpCredential:
    _require_listable(ctx, new.tools)
    return credentials.create_credential(ctx, new)


@router.put("/ai/mcp-clients/{id}")
def update_mcp_credential(
    ctx: Caller, credential_id: CredentialId, changes: McpCredentialChanges
) -> McpCredentialView:
    _require_listable(ctx, changes.tools)
    return credentials.update_credential(ctx, credential_id, changes)


@router.post("/ai/mcp-clients/{id}/regenerate")
def regenerate_mcp_credential(ctx: Caller, credential_id: CredentialId) -> IssuedMcpCredential:
    return credentials.regenerate_credential(ctx, credential_id)


@router.delete("/ai/mcp-clients/{id}", status_code=204)
def delete_mcp_credential(ctx: Caller, credential_id: CredentialId) -> None:
    credentials.delete_credential(ctx, credential_id)


def _listable_tools() -> list[str]:
    tools = registry().tools.values()
    return sorted(tool.name for tool in tools if not (tool.write and tool.write.dangerous))


def _require_listable(ctx: Context, tools: list[str] | None) -> None:
    """The service cannot check this, since it knows nothing of the assistant's tools."""
    ctx.actor.require(Permission.MCP_EDIT)
    if unknown := set(tools or ()).difference(_listable_tools()):
        raise Invalid(f"No tool named {min(unknown)!r} is offered over MCP.")
