"""Settings of signing in."""

from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, SecretStr, model_validator

from citewell_core.projects.records import ProjectRole
from citewell_core.settings import EnvironmentSettings

# Anyone can open an account at these, and by default each signs all its accounts in.
_PUBLIC_ISSUERS = (
    "https://accounts.google.com",
    "https://gitlab.com",
    "https://login.microsoftonline.com/9188040d-6c67-4c5b-b112-36a304b66dad/v2.0",  # Personal.
)

_OneOf = Annotated[
    list[str | bool], BeforeValidator(lambda given: given if isinstance(given, list) else [given])
]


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
    oidc_required_claims: dict[str, _OneOf] = {}

    @model_validator(mode="after")
    def _has_a_client(self) -> Self:
        if self.oidc_issuer and not self.oidc_client_id:
            raise ValueError("CITEWELL_OIDC_ISSUER needs CITEWELL_OIDC_CLIENT_ID as well.")
        return self

    @model_validator(mode="after")
    def _does_not_admit_the_world(self) -> Self:
        is_public = (self.oidc_issuer or "").rstrip("/") in _PUBLIC_ISSUERS
        if is_public and not self.oidc_required_claims:
            raise ValueError(
                f"Anyone can have an account at {self.oidc_issuer}. Say who may sign in with "
                'CITEWELL_OIDC_REQUIRED_CLAIMS, such as {"hd": "example.com"} for Google.'
            )
        return self
