"""Reads who a request says it is from, and whether a browser sent it from one of our pages."""

from datetime import timedelta

from fastapi import Response
from fastapi.requests import HTTPConnection

from citewell_core.errors import Denied, NotSignedIn
from citewell_core.installation import Installation
from citewell_core.links import AddressSettings
from citewell_core.people.schemas import Client

SESSION_COOKIE = "citewell_session"
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


def presented_token(installation: Installation, connection: HTTPConnection) -> str:
    """The bearer token; or else the session's, which another site cannot make a browser use."""
    scheme, _, bearer = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and bearer.strip():
        return bearer.strip()
    session = read_cookie(connection, SESSION_COOKIE)
    if not session:
        raise NotSignedIn("Sign in, or send a token as `Authorization: Bearer <token>`.")
    if connection.scope.get("method") not in SAFE_METHODS:
        require_own_origin(installation, connection)
    return session


def is_own_origin(installation: Installation, connection: HTTPConnection) -> bool:
    """Pages can forge neither header, and a request with neither is not from a browser."""
    site, origin = connection.headers.get("sec-fetch-site"), connection.headers.get("origin")
    if site in ("same-origin", "none") or origin == base_url(installation, connection):
        return True
    if site or not origin:
        return not site
    return origin.partition("://")[2] == connection.headers.get("host")


def require_own_origin(installation: Installation, connection: HTTPConnection) -> None:
    if not is_own_origin(installation, connection):
        raise Denied(
            "This request came from another site. If Citewell is behind a proxy, "
            "set CITEWELL_PUBLIC_URL to the address that people use."
        )


def base_url(installation: Installation, connection: HTTPConnection) -> str:
    """The start of links for this caller, with no slash at the end."""
    if public_url := installation.settings_of(AddressSettings).public_url:
        return public_url
    secure = f"https://{connection.url.netloc}"
    # A browser's Origin shows TLS that ends at a proxy of which Citewell was not told.
    is_secure = connection.url.is_secure or connection.headers.get("origin") == secure
    return secure if is_secure else f"http://{connection.url.netloc}"


def client_of(connection: HTTPConnection) -> Client:
    return Client(
        address=connection.client.host[:100] if connection.client else "",
        user_agent=connection.headers.get("user-agent", "")[:300],
    )


def read_cookie(connection: HTTPConnection, name: str) -> str:
    return connection.cookies.get(_cookie_name(connection, name), "")


def write_cookie(
    connection: HTTPConnection, response: Response, name: str, value: str, lifetime: timedelta
) -> None:
    """A lifetime of zero removes the cookie."""
    response.set_cookie(
        _cookie_name(connection, name),
        value,
        max_age=int(lifetime.total_seconds()),
        secure=base_url(connection.app.state.installation, connection).startswith("https:"),
        httponly=True,
        samesite="lax",
    )


def _cookie_name(connection: HTTPConnection, name: str) -> str:
    """Browsers share cookies between ports, so two instances on a machine need two names."""
    port = connection.headers.get("host", "").rpartition(":")[2]
    return f"{name}_{port}" if port.isascii() and port.isdigit() else name
