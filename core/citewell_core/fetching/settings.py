"""What may be fetched, and within which limits."""

from pydantic import Field

from citewell_core.settings import EnvironmentSettings


class FetchSettings(EnvironmentSettings):
    fetch_allowed_hosts: str = ""
    fetch_max_megabytes: float = Field(default=20, gt=0)
    fetch_seconds: float = Field(default=30, gt=0)
