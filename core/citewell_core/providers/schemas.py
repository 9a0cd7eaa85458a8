"""What is sent to save a provider, and what comes back."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, HttpUrl, StringConstraints

from citewell_core.editing import Changes
from citewell_core.providers.presets import DEFAULT_TIMEOUT_SECONDS
from citewell_core.providers.records import ChatApi, ProviderType
from citewell_core.schema import Name, Schema, ShortText

MASK = "***"


def _check_address(address: str) -> str:
    try:
        url = HttpUrl(address)
    except ValueError:
        raise ValueError("give a full address, starting with https:// or http://") from None
    if url.username or url.password:
        raise ValueError("put the secret in the API key, not in the address")
    return str(url)


def _check_key(key: str) -> str:
    if MASK in key:
        raise ValueError("this is the mask of a key; enter the key itself")
    if not re.fullmatch(r"[!-~]*", key):
        raise ValueError("a key holds no spaces and only ASCII characters; copy it again")
    return key


Address = Annotated[ShortText, AfterValidator(_check_address)]
ApiKey = Annotated[ShortText, AfterValidator(_check_key)]
Timeout = Annotated[int, Field(ge=1, le=600)]
ContextTokens = Annotated[int, Field(ge=1024, le=100_000_000)]
# Not a fixed list: each model has its own levels, and new ones keep coming.
_Word = Annotated[str, StringConstraints(to_lower=True, pattern=r"^[A-Za-z]{1,20}$")]
OptionalLevel = Annotated[_Word | None, BeforeValidator(lambda value: value or None)]


class NewProvider(Schema):
    """The type's preset fills in the name, address, model and context size if they are left out."""

    type: ProviderType = ProviderType.CUSTOM
    name: Name | None = None
    base_url: Address | None = None
    model: Name | None = None
    api_key: ApiKey | None = Field(default=None, repr=False)
    timeout_seconds: Timeout = DEFAULT_TIMEOUT_SECONDS
    context_tokens: ContextTokens | None = None
    verify_tls: bool = True
    use_proxy: bool = True
    reasoning_effort: OptionalLevel = None
    verbosity: OptionalLevel = None
    api: ChatApi = ChatApi.AUTOMATIC
    allow_restricted: bool = False
    enabled: bool = True
    is_default: bool = False


class ProviderChanges(Changes):
    clearable = ("reasoning_effort", "verbosity")

    type: ProviderType | None = None
    name: Name | None = None
    base_url: Address | None = None
    model: Name | None = None
    api_key: ApiKey | None = Field(default=None, repr=False, description="Empty removes the key.")
    timeout_seconds: Timeout | None = None
    context_tokens: ContextTokens | None = None
    verify_tls: bool | None = None
    use_proxy: bool | None = None
    reasoning_effort: OptionalLevel = None
    verbosity: OptionalLevel = None
    api: ChatApi | None = None
    allow_restricted: bool | None = None
    enabled: bool | None = None
    is_default: bool | None = None


class ProviderView(Schema):
    id: str
    type: ProviderType
    name: str
    base_url: str
    model: str
    key_mask: str | None
    timeout_seconds: int
    context_tokens: int
    verify_tls: bool
    use_proxy: bool
    reasoning_effort: str | None
    verbosity: str | None
    api: ChatApi
    allow_restricted: bool
    enabled: bool
    is_default: bool


class ConnectionResult(Schema):
    ok: bool
    latency_ms: int | None = Field(description="Until the first frame of the answer.")
    message: str
    calls_tools: bool = False
    context_tokens: int | None = Field(default=None, description="If the server tells.")


def api_root(type_: ProviderType, address: str) -> str:
    """The root of the API, from any of the addresses that a provider's pages show."""
    parts = urlsplit(address)
    path = re.sub(r"/(chat/completions|responses)$", "", parts.path.rstrip("/"))
    if type_ is ProviderType.AZURE:
        path = path.partition("/openai")[0] + "/openai/v1"
    elif type_ in (ProviderType.OLLAMA, ProviderType.OPENAI) and not path:
        path = "/v1"
    return f"{parts.scheme}://{parts.netloc}{path}"


def mask_of(key: str) -> str:
    """Just enough to tell keys apart. A short key shows nothing of itself."""
    return f"{MASK}{key[-3:]}" if len(key) >= 24 else MASK
