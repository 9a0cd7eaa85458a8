"""Providers for jobs other than chat: dictation and web search."""

from dataclasses import replace

from pydantic import Field, SecretStr
from sqlalchemy.orm import Session

from citewell_core.errors import Unavailable
from citewell_core.installation import Installation
from citewell_core.providers.connection import ChatProvider, chat_provider
from citewell_core.settings import EnvironmentSettings, reveal


class SpecialProviderSettings(EnvironmentSettings):
    """Naming a model switches its job on."""

    transcription_model: str | None = None
    transcription_base_url: str | None = None
    transcription_api_key: SecretStr | None = None
    transcription_seconds: int = Field(default=120, ge=1)

    web_search_model: str | None = None
    web_search_base_url: str | None = None
    web_search_api_key: SecretStr | None = None
    web_search_seconds: int = Field(default=300, ge=1)


def special_provider(
    installation: Installation,
    db: Session,
    model: str,
    base_url: str | None,
    api_key: SecretStr | None,
    seconds: int,
) -> ChatProvider:
    """With no address it is the chat provider, whose key never goes to any other address."""
    if base_url:
        return ChatProvider(base_url, model, reveal(api_key), seconds)
    if reveal(api_key):
        # Or whoever may edit the chat provider could have this key sent to a server of their own.
        raise Unavailable(
            f"The model {model} has an API key of its own but no address. "
            "Set the matching CITEWELL_…_BASE_URL as well, or unset the key."
        )
    return replace(chat_provider(installation, db), model=model, timeout_seconds=seconds)
