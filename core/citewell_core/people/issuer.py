"""Talks to the OIDC issuer, and has PyJWT verify what it signed."""

from functools import cached_property
from typing import Any
from urllib.parse import quote_plus

import httpx2
import jwt
from pydantic import BaseModel, ValidationError

from citewell_core.errors import NotSignedIn, Unavailable
from citewell_core.installation import Installation
from citewell_core.people.settings import OidcSettings
from citewell_core.settings import reveal

Claims = dict[str, Any]

_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "EdDSA"]
_TIMEOUT_SECONDS = 10
_CLOCK_SKEW_SECONDS = 10
_UNREACHABLE = "The single sign-on service could not be reached, or its answer made no sense."


class Discovery(BaseModel):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    userinfo_endpoint: str | None = None
    token_endpoint_auth_methods_supported: list[str] = ["client_secret_basic"]


class Tokens(BaseModel):
    id_token: str
    access_token: str = ""


class Issuer:
    def __init__(self, installation: Installation) -> None:
        self.settings = installation.settings_of(OidcSettings)
        if not self.settings.oidc_issuer:
            raise NotSignedIn("This is not a Citewell token, and single sign-on is not configured.")
        self._url = self.settings.oidc_issuer.rstrip("/")

    @cached_property
    def discovery(self) -> Discovery:
        try:
            address = f"{self._url}/.well-known/openid-configuration"
            answer = httpx2.get(address, timeout=_TIMEOUT_SECONDS).raise_for_status()
            found = Discovery.model_validate_json(answer.content)
        except (httpx2.HTTPError, ValidationError) as error:
            raise Unavailable(_UNREACHABLE) from error
        if found.issuer.rstrip("/") != self._url:
            raise Unavailable(
                f"CITEWELL_OIDC_ISSUER must be the issuer's own name, {found.issuer}."
            )
        return found

    @cached_property
    def _keys(self) -> jwt.PyJWKClient:
        return jwt.PyJWKClient(self.discovery.jwks_uri, timeout=_TIMEOUT_SECONDS)

    def verify(self, token: str, audience: str | None) -> Claims:
        """With no `audience`, the caller must decide whom the token was meant for."""
        try:
            return jwt.decode(
                token,
                self._keys.get_signing_key_from_jwt(token).key,
                _ALGORITHMS,
                options={"require": ["iss", "exp", "sub"], "verify_aud": audience is not None},
                audience=audience,
                issuer=self.discovery.issuer,
                leeway=_CLOCK_SKEW_SECONDS,
            )
        except jwt.PyJWKClientConnectionError as error:
            raise Unavailable(_UNREACHABLE) from error
        except jwt.ExpiredSignatureError:
            raise NotSignedIn("This token has expired.") from None
        except jwt.InvalidAudienceError:
            raise NotSignedIn("This token was issued for another application.") from None
        except (jwt.PyJWTError, TypeError):  # TypeError: an algorithm that does not fit the key.
            raise NotSignedIn("This token is not a valid one from the configured issuer.") from None

    def redeem(self, code: str, verifier: str, redirect_uri: str) -> Tokens:
        client_id, secret = self.settings.oidc_client_id, reveal(self.settings.oidc_client_secret)
        form = {
            "grant_type": "authorization_code",
            "code": code,
            "code_verifier": verifier,
            "redirect_uri": redirect_uri,
        }
        basic = None
        if secret and "client_secret_basic" in self.discovery.token_endpoint_auth_methods_supported:
            basic = (quote_plus(client_id), quote_plus(secret))
        else:  # Never both: Okta refuses an id in the form beside the header.
            form["client_id"] = client_id
            if secret:
                form["client_secret"] = secret
        try:
            answer = httpx2.post(
                self.discovery.token_endpoint, data=form, auth=basic, timeout=_TIMEOUT_SECONDS
            )
            if answer.is_client_error:
                raise NotSignedIn(
                    "The single sign-on service refused this sign-in. If that happens again, "
                    "an administrator should check the client's id, secret and redirect address."
                )
            return Tokens.model_validate_json(answer.raise_for_status().content)
        except (httpx2.HTTPError, ValidationError) as error:
            raise Unavailable(_UNREACHABLE) from error

    def user_info(self, access_token: str, subject: str) -> Claims:
        """Okta and others keep groups and the e-mail address out of the ID token."""
        address = self.discovery.userinfo_endpoint
        if not (address and access_token):
            return {}
        try:
            headers = {"Authorization": f"Bearer {access_token}"}
            answer = httpx2.get(address, headers=headers, timeout=_TIMEOUT_SECONDS)
            if answer.status_code in (401, 403):  # The scopes asked for another API's token.
                return {}
            if "jwt" in answer.raise_for_status().headers.get("content-type", ""):
                # It comes straight from the issuer, so its signature adds nothing.
                claims = jwt.decode(answer.text, options={"verify_signature": False})
            else:
                claims = answer.json()
        except (httpx2.HTTPError, jwt.PyJWTError, ValueError) as error:
            raise Unavailable(_UNREACHABLE) from error
        if not isinstance(claims, dict) or claims.get("sub") != subject:
            raise NotSignedIn("The single sign-on service described another person.")
        return claims
