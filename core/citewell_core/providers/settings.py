"""The provider that the environment describes, which is used when none is saved."""

from pydantic import Field, SecretStr

from citewell_core.providers.presets import DEFAULT_TIMEOUT_SECONDS
from citewell_core.providers.records import ChatApi
from citewell_core.settings import EnvironmentSettings


class LlmSettings(EnvironmentSettings):
    llm_base_url: str | None = None
    llm_model: str | None = None
    llm_api_key: SecretStr | None = None
    llm_timeout_seconds: int = Field(default=DEFAULT_TIMEOUT_SECONDS, ge=1, le=600)
    llm_context_tokens: int | None = Field(default=None, ge=1024)
    llm_verify_tls: bool = True
    llm_use_proxy: bool = True
    llm_reasoning_effort: str | None = None
    llm_verbosity: str | None = None
    llm_api: ChatApi = ChatApi.AUTOMATIC
    llm_allow_restricted: bool = False
