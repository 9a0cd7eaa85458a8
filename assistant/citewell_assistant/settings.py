"""The assistant's settings."""

from typing import Annotated, Literal

from pydantic import Field, field_validator
from pydantic_settings import NoDecode

from citewell_core.settings import EnvironmentSettings


class AssistantSettings(EnvironmentSettings):
    chat_engine: Literal["native", "pydantic_ai"] = "native"
    chat_streaming: bool = True
    chat_rate_per_minute: int = Field(default=20, ge=1)
    chat_stall_seconds: float = Field(default=180, gt=0)
    chat_attachment_megabytes: int = Field(default=20, ge=1, le=40)
    max_tool_rounds: int = Field(default=10, ge=1)
    confirm_writes: bool = True
    confirm_seconds: float = Field(default=300, gt=0)
    tool_domains_on: Annotated[frozenset[str], NoDecode] = frozenset()
    tool_domains_off: Annotated[frozenset[str], NoDecode] = frozenset()

    @field_validator("tool_domains_on", "tool_domains_off", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        return value.lower().replace(",", " ").split() if isinstance(value, str) else value
