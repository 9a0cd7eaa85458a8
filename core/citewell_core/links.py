"""Where people reach this installation."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import HttpUrl, IPvAnyNetwork, field_validator
from pydantic_settings import NoDecode

from citewell_core.installation import Installation
from citewell_core.settings import EnvironmentSettings

_LOCAL_URL_FILE = "local-url"
_DEFAULT_URL = "http://127.0.0.1:8000"


class AddressSettings(EnvironmentSettings):
    public_url: str | None = None
    trusted_proxies: Annotated[tuple[IPvAnyNetwork, ...], NoDecode] = ()

    @field_validator("public_url")
    @classmethod
    def _as_origin(cls, url: str | None) -> str | None:
        """Spelled as browsers spell it in the Origin header."""
        if url is None:
            return None
        parts = urlsplit(str(HttpUrl(url)))
        if parts.path != "/":
            raise ValueError("Citewell needs a host name of its own, with no path after it.")
        return f"{parts.scheme}://{parts.netloc}"

    @field_validator("trusted_proxies", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value


def public_url(installation: Installation) -> str:
    """The start of links made outside a request, with no slash at the end."""
    if configured := installation.settings_of(AddressSettings).public_url:
        return configured
    remembered = installation.settings.home / _LOCAL_URL_FILE
    return remembered.read_text() if remembered.exists() else _DEFAULT_URL


def remember_local_url(installation: Installation, url: str) -> None:
    """Tells every process where the server listens, for when no public URL is set."""
    (installation.settings.home / _LOCAL_URL_FILE).write_text(url.rstrip("/"))


def confirmation_link(site: str, token: str) -> str:
    return f"{site}/ai/confirm?token={token}"
