"""The settings of ingestion."""

from pydantic import Field, SecretStr

from citewell_core.settings import EnvironmentSettings
from citewell_knowledge.cores import usable_cores


class IngestionSettings(EnvironmentSettings):
    workers: int = Field(default_factory=lambda: min(usable_cores(), 8), ge=1)
    lease_seconds: float = Field(default=60, gt=0)
    stall_seconds: float = Field(default=900, gt=0)
    kept_revisions: int = Field(default=5, ge=1)
    history_days: float = Field(default=30, gt=0)
    run_history_days: float = Field(default=14, gt=0)
    previous_embedding_api_key: SecretStr | None = None
