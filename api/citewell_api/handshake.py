"""Authenticates connections that outlive a request, such as sockets. These functions block."""

from dataclasses import dataclass, field

from fastapi.requests import HTTPConnection
from starlette.types import Scope

from citewell_api.credentials import is_own_origin, presented_token, require_own_origin
from citewell_core.installation import Installation
from citewell_core.people.actor import Actor
from citewell_core.people.tokens import authenticate


@dataclass(frozen=True, slots=True)
class Credential:
    user_id: str
    token: str = field(repr=False)

    def check(self, installation: Installation) -> Actor:
        """Raises NotSignedIn once the token has expired or is revoked, or its user is disabled."""
        return actor_of(installation, self.token)


def actor_of(installation: Installation, token: str) -> Actor:
    with installation.transaction() as db:
        return authenticate(installation, db, token)


def authenticate_handshake(installation: Installation, scope: Scope, auth: object) -> Credential:
    """Takes `auth.token`, or else what the request presents, if it came from one of our pages."""
    token = auth.get("token") if isinstance(auth, dict) else None
    if not (token and isinstance(token, str)):
        connection = HTTPConnection(scope)
        require_own_origin(installation, connection)  # Also for polling, which opens with a GET.
        token = presented_token(installation, connection)
    return Credential(actor_of(installation, token).id, token)


def origin_allowed(installation: Installation, scope: Scope) -> bool:
    return is_own_origin(installation, HTTPConnection(scope))
