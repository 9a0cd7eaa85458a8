"""Which provider to talk to, and the clients that do."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from sqlalchemy import select
from sqlalchemy.orm import Session

from citewell_core.encryption import decrypt
from citewell_core.errors import Unavailable
from citewell_core.installation import Installation
from citewell_core.providers.presets import (
    DEFAULT_CONTEXT_TOKENS,
    DEFAULT_TIMEOUT_SECONDS,
    preset_at,
)
from citewell_core.providers.records import ChatApi, Provider
from citewell_core.providers.settings import LlmSettings
from citewell_core.redaction import REDACTED, redact
from citewell_core.settings import reveal

if TYPE_CHECKING:
    from openai import AsyncOpenAI, OpenAI

HOW_TO_ADD_A_MODEL = (
    "An administrator can add one under Model providers, or set CITEWELL_LLM_BASE_URL and "
    "CITEWELL_LLM_MODEL."
)
NO_PROVIDER = f"Chat is not available because no model provider is configured. {HOW_TO_ADD_A_MODEL}"

_CONNECT_SECONDS = 10
_CACHED_CLIENTS = 32
_PRIVATE_DOMAINS = (".local", ".internal", ".lan", ".localhost", ".home.arpa")
_MAX_REASON_CHARACTERS = 400
_PREFERRED = (
    select(Provider)
    .where(Provider.enabled)
    .order_by(Provider.is_default.desc(), Provider.created_at)
    .limit(1)
)


@dataclass(frozen=True, slots=True)
class ChatProvider:
    base_url: str
    model: str
    api_key: str | None = field(default=None, repr=False)
    timeout_seconds: int = DEFAULT_TIMEOUT_SECONDS
    context_tokens: int = DEFAULT_CONTEXT_TOKENS
    verify_tls: bool = True
    use_proxy: bool = True
    reasoning_effort: str | None = None
    verbosity: str | None = None
    api: ChatApi = ChatApi.AUTOMATIC
    allow_restricted: bool = False
    """Whether restricted sources may be sent to it for describing."""

    @property
    def is_self_hosted(self) -> bool:
        """Such a server may answer one request at a time."""
        address = urlsplit(self.base_url)
        host = address.hostname or ""
        with suppress(ValueError):
            return not ip_address(host).is_global
        return address.scheme == "http" or "." not in host or host.endswith(_PRIVATE_DOMAINS)


def chat_provider(
    installation: Installation, db: Session, provider_id: str | None = None
) -> ChatProvider:
    provider = find_chat_provider(installation, db, provider_id)
    if provider is None and provider_id:
        raise Unavailable("The chosen model provider is disabled or has been deleted.")
    if provider is None:
        raise Unavailable(NO_PROVIDER)
    return provider


def find_chat_provider(
    installation: Installation, db: Session, provider_id: str | None = None
) -> ChatProvider | None:
    """The one asked for; or else the default, any enabled one, or the environment's."""
    if saved := enabled_provider(db, provider_id):
        key = saved.encrypted_key and decrypt(installation, saved.encrypted_key)
        return as_chat_provider(saved, key)
    return None if provider_id else environment_provider(installation)


def enabled_provider(db: Session, provider_id: str | None = None) -> Provider | None:
    return db.scalar(_PREFERRED.where(Provider.id == provider_id) if provider_id else _PREFERRED)


def as_chat_provider(saved: Provider, api_key: str | None) -> ChatProvider:
    shared = set(ChatProvider.__dataclass_fields__) - {"api_key"}
    return ChatProvider(api_key=api_key, **{name: getattr(saved, name) for name in shared})


def environment_provider(installation: Installation) -> ChatProvider | None:
    settings = installation.settings_of(LlmSettings)
    if not (settings.llm_base_url and settings.llm_model):
        return None
    values = {name.removeprefix("llm_"): value for name, value in settings}
    values["api_key"] = reveal(settings.llm_api_key)
    values["context_tokens"] = (
        settings.llm_context_tokens or preset_at(settings.llm_base_url).context_tokens
    )
    return ChatProvider(**values)


@lru_cache(_CACHED_CLIENTS)
def sync_client(provider: ChatProvider) -> "OpenAI":
    from openai import DefaultHttpxClient, OpenAI

    http = DefaultHttpxClient(**_http_options(provider))
    return OpenAI(http_client=http, **_client_options(provider))


def async_client(provider: ChatProvider) -> "AsyncOpenAI":
    """Call it on the event loop that will use it: connections belong to their loop."""
    return _async_client(provider, asyncio.get_running_loop())


@lru_cache(_CACHED_CLIENTS)
def _async_client(provider: ChatProvider, _loop: asyncio.AbstractEventLoop) -> "AsyncOpenAI":
    return new_async_client(provider)


def new_async_client(provider: ChatProvider) -> "AsyncOpenAI":
    from openai import AsyncOpenAI, DefaultAsyncHttpxClient

    http = DefaultAsyncHttpxClient(**_http_options(provider))
    return AsyncOpenAI(http_client=http, **_client_options(provider))


def _http_options(provider: ChatProvider) -> dict[str, Any]:
    # A redirect would send documents' text to an address that no administrator chose.
    return {
        "verify": provider.verify_tls,
        "trust_env": provider.use_proxy,
        "follow_redirects": False,
    }


def _client_options(provider: ChatProvider) -> dict[str, Any]:
    from openai import Timeout

    seconds = provider.timeout_seconds
    return {
        "base_url": provider.base_url,
        "api_key": provider.api_key or "none",  # Given none, the SDK would send OPENAI_API_KEY.
        "timeout": Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS)),
    }


def provider_failure(provider: ChatProvider, error: Exception) -> Unavailable:
    """An error of the `openai` SDK in words for a user. Some providers echo the key in theirs."""
    import openai

    match error:
        case openai.APITimeoutError():
            reason = f"did not answer within {provider.timeout_seconds} seconds."
        case openai.APIConnectionError():
            reason = f"could not be reached: {error.__cause__ or error}"
        case openai.AuthenticationError():
            reason = "did not accept the API key."
        case openai.APIStatusError(body={"message": message}):
            reason = f"answered {error.status_code}: {message}"
        case openai.APIStatusError():
            reason = f"answered {error.status_code}. Check its address and the model's name."
        case _:
            reason = f"failed: {error}"
    if provider.api_key:
        reason = reason.replace(provider.api_key, REDACTED)
    return Unavailable(f"The model provider {redact(reason)[:_MAX_REASON_CHARACTERS]}")
