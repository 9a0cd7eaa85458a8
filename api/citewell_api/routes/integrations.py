"""Outside MCP servers and webhooks. Owners manage them, and editors read them."""

from typing import Annotated

from fastapi import APIRouter, Query

from citewell_api.dependencies import PROJECT, Caller, ProjectId
from citewell_core.integrations import checking, managing
from citewell_core.integrations.schemas import (
    CallView,
    IntegrationChanges,
    IntegrationView,
    NewIntegration,
)
from citewell_core.schema import Page, Paging

router = APIRouter(prefix=f"{PROJECT}/integrations", tags=["Integrations"])


@router.get("")
def list_integrations(ctx: Caller, project_id: ProjectId) -> list[IntegrationView]:
    return managing.list_integrations(ctx, project_id)


@router.post("", status_code=201)
def create_integration(ctx: Caller, project_id: ProjectId, new: NewIntegration) -> IntegrationView:
    """It calls nothing. A server has no tools until it is checked."""
    return managing.create_integration(ctx, project_id, new)


@router.get("/{id}")
def get_integration(ctx: Caller, project_id: ProjectId, id: str) -> IntegrationView:
    return managing.get_integration(ctx, project_id, id)


@router.put("/{id}")
def update_integration(
    ctx: Caller, project_id: ProjectId, id: str, changes: IntegrationChanges
) -> IntegrationView:
    return managing.update_integration(ctx, project_id, id, changes)


@router.delete("/{id}", status_code=204)
def delete_integration(ctx: Caller, project_id: ProjectId, id: str) -> None:
    managing.delete_integration(ctx, project_id, id)


@router.post("/{id}/check")
def check_integration(ctx: Caller, project_id: ProjectId, id: str) -> IntegrationView:
    """Lists a server's tools anew, or sends a webhook a test. `lastCall` tells how it went."""
    return checking.check_integration(ctx, project_id, id)


@router.get("/{id}/calls")
def list_integration_calls(
    ctx: Caller, project_id: ProjectId, id: str, paging: Annotated[Paging, Query()]
) -> Page[CallView]:
    return managing.list_calls(ctx, project_id, id, paging)
