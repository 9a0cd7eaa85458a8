"""How long outside services may take."""

from pydantic import Field

from citewell_core.settings import EnvironmentSettings


class IntegrationSettings(EnvironmentSettings):
    outside_tool_seconds: float = Field(default=30, gt=0)
    webhook_seconds: float = Field(default=15, gt=0)
    webhook_wait_seconds: float = Field(default=2, ge=0)
    webhook_retry_seconds: float = Field(default=5, ge=0)
