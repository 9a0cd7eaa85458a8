"""Model providers."""

from fastapi import APIRouter

from citewell_api.dependencies import Caller
from citewell_api.middleware.operation_log import LOGS_ARGUMENTS
from citewell_core.providers import managing
from citewell_core.providers.presets import Preset
from citewell_core.providers.schemas import (
    ConnectionResult,
    NewProvider,
    ProviderChanges,
    ProviderView,
)

router = APIRouter(prefix="/ai/providers", tags=["Model providers"], dependencies=LOGS_ARGUMENTS)


@router.get("/presets")
def list_presets(ctx: Caller) -> list[Preset]:
    return managing.list_presets(ctx)


@router.post("/test")
def try_new_provider(ctx: Caller, new: NewProvider) -> ConnectionResult:
    """Tests a provider before it is saved."""
    return managing.try_new_provider(ctx, new)


@router.post("/models")
def list_provider_models(ctx: Caller, new: NewProvider) -> list[str]:
    """The models that the server at a provider's address offers. `model` is not needed."""
    return managing.list_models(ctx, new)


@router.get("")
def list_providers(ctx: Caller) -> list[ProviderView]:
    return managing.list_providers(ctx)


@router.post("", status_code=201)
def create_provider(ctx: Caller, new: NewProvider) -> ProviderView:
    return managing.create_provider(ctx, new)


@router.get("/{id}")
def get_provider(ctx: Caller, id: str) -> ProviderView:
    return managing.get_provider(ctx, id)


@router.put("/{id}")
def update_provider(ctx: Caller, id: str, changes: ProviderChanges) -> ProviderView:
    return managing.update_provider(ctx, id, changes)


@router.delete("/{id}", status_code=204)
def delete_provider(ctx: Caller, id: str) -> None:
    managing.delete_provider(ctx, id)


@router.post("/{id}/test")
def try_provider(ctx: Caller, id: str, changes: ProviderChanges | None = None) -> ConnectionResult:
    """Tests a saved provider, as it would be with any changes given."""
    return managing.try_provider(ctx, id, changes or ProviderChanges())
