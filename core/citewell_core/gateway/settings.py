"""Whether the gateway is open, and its limits."""

from pydantic import Field

from citewell_core.settings import EnvironmentSettings

DEFAULT_REQUESTS_PER_MINUTE = 120


class GatewaySettings(EnvironmentSettings):
    mcp_enabled: bool = False
    mcp_personal_requests_per_minute: int = Field(default=DEFAULT_REQUESTS_PER_MINUTE, ge=1)
    mcp_upload_seconds: float = Field(default=900, gt=0)
