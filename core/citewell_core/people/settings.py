"""Settings of signing in."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field, SecretStr, model_validator

from citewell_core.projects.records import ProjectRole
from citewell_core.settings import EnvironmentSettings


class SignInSettings(EnvironmentSettings):
    session_hours: float = Field(default=14 * 24, gt=0)


class ClaimGrant(BaseModel):
    """What people get for having one value among their role claims."""

    model_config = ConfigDict(extra="forbid")

    roles: list[str] = []
    projects: dict[str, ProjectRole] = {}


class OidcSettings(EnvironmentSettings):
    oidc_issuer: str | None = None
    oidc_client_id: str = ""
    oidc_client_secret: SecretStr | None = None
    oidc_audience: str | None = None
    oidc_scopes: str = "openid profile email"
    oidc_label: str = "single sign-on"
    oidc_role_claim: str | None = None
    oidc_mapping: dict[str, ClaimGrant] = {}

    @model_validator(mode="after")
    def _has_a_client(self) -> Self:
        if self.oidc_issuer and not self.oidc_client_id:
            raise ValueError("CITEWELL_OIDC_ISSUER needs CITEWELL_OIDC_CLIENT_ID as well.")
        return self
