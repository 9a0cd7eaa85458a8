"""Saving and testing model providers."""

import asyncio
from typing import Any

from sqlalchemy import select, update

from citewell_core.context import Context
from citewell_core.editing import assign, require_free_name
from citewell_core.encryption import decrypt, encrypt
from citewell_core.errors import Invalid, NotFound
from citewell_core.people.permissions import Permission
from citewell_core.providers.connection import ChatProvider, as_chat_provider
from citewell_core.providers.presets import PRESETS, Preset
from citewell_core.providers.probing import model_names, try_connection
from citewell_core.providers.records import Provider
from citewell_core.providers.schemas import (
    ConnectionResult,
    NewProvider,
    ProviderChanges,
    ProviderView,
    api_root,
    mask_of,
)


def list_presets(ctx: Context) -> list[Preset]:
    ctx.actor.require(Permission.PROVIDER_LIST)
    return list(PRESETS.values())


def list_providers(ctx: Context) -> list[ProviderView]:
    ctx.actor.require(Permission.PROVIDER_LIST)
    providers = ctx.db.scalars(select(Provider).order_by(Provider.created_at))
    return [ProviderView.model_validate(provider) for provider in providers]


def get_provider(ctx: Context, provider_id: str) -> ProviderView:
    ctx.actor.require(Permission.PROVIDER_LIST)
    return ProviderView.model_validate(_require_provider(ctx, provider_id))


def create_provider(ctx: Context, new: NewProvider) -> ProviderView:
    ctx.actor.require(Permission.PROVIDER_EDIT)
    provider = _draft(ctx, new)
    if provider.enabled and ctx.db.scalar(select(Provider.id).limit(1)) is None:
        provider.is_default = True
    return _save(ctx, provider)


def update_provider(ctx: Context, provider_id: str, changes: ProviderChanges) -> ProviderView:
    ctx.actor.require(Permission.PROVIDER_EDIT)
    provider = _require_provider(ctx, provider_id)
    _apply(ctx, provider, changes.given())
    return _save(ctx, provider)


def delete_provider(ctx: Context, provider_id: str) -> None:
    ctx.actor.require(Permission.PROVIDER_EDIT)
    ctx.db.delete(_require_provider(ctx, provider_id))


def try_new_provider(ctx: Context, new: NewProvider) -> ConnectionResult:
    ctx.actor.require(Permission.PROVIDER_EDIT)
    return _try(ctx, _draft(ctx, new))


def try_provider(ctx: Context, provider_id: str, changes: ProviderChanges) -> ConnectionResult:
    """Tests a saved provider as it would be with these changes, and saves none of them."""
    ctx.actor.require(Permission.PROVIDER_EDIT)
    provider = _require_provider(ctx, provider_id)
    ctx.db.expunge(provider)
    _apply(ctx, provider, changes.given())
    return _try(ctx, provider)


def list_models(ctx: Context, new: NewProvider) -> list[str]:
    """Those that the server at this address offers."""
    ctx.actor.require(Permission.PROVIDER_EDIT)
    draft = _draft(ctx, new.model_copy(update={"model": "any"}))
    return asyncio.run(model_names(_as_chat_provider(ctx, draft)))


def _require_provider(ctx: Context, provider_id: str) -> Provider:
    provider = ctx.db.get(Provider, provider_id)
    if provider is None:
        raise NotFound(f"There is no model provider {provider_id!r}.")
    return provider


def _draft(ctx: Context, new: NewProvider) -> Provider:
    preset = PRESETS[new.type]
    values = {
        "name": preset.label,
        **preset.model_dump(include={"base_url", "model", "context_tokens"}, by_alias=False),
        **{name: value for name, value in new if value is not None},
    }
    if not (values["base_url"] and values["model"]):
        raise Invalid(f"{preset.label} needs both an address (baseUrl) and a model.")
    provider = Provider()
    _apply(ctx, provider, values)
    return provider


def _apply(ctx: Context, provider: Provider, values: dict[str, Any]) -> None:
    key, previous_address = values.pop("api_key", None), provider.base_url
    assign(provider, values)
    provider.base_url = api_root(provider.type, provider.base_url)
    if key is not None:
        provider.encrypted_key = encrypt(ctx.installation, key) if key else None
        provider.key_mask = mask_of(key) if key else None
    elif provider.encrypted_key and provider.base_url != previous_address:
        # Or whoever may edit a provider could have its key sent to a server of their own.
        raise Invalid("Changing a provider's address requires entering its API key again.")


def _save(ctx: Context, provider: Provider) -> ProviderView:
    others = Provider.id != (provider.id or "")
    with ctx.db.no_autoflush:
        require_free_name(ctx.db, "a model provider", Provider.name, provider.name, others)
    if provider.is_default:
        ctx.db.execute(update(Provider).where(others).values(is_default=False))
    ctx.db.add(provider)
    ctx.db.flush()
    return ProviderView.model_validate(provider)


def _try(ctx: Context, provider: Provider) -> ConnectionResult:
    return asyncio.run(try_connection(_as_chat_provider(ctx, provider)))


def _as_chat_provider(ctx: Context, provider: Provider) -> ChatProvider:
    key = provider.encrypted_key and decrypt(ctx.installation, provider.encrypted_key)
    return as_chat_provider(provider, key)
