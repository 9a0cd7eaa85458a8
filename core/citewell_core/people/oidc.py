"""Single sign-on: the authorization code flow with PKCE, and access tokens as bearer tokens."""

import base64
import hashlib
import re
import secrets

import httpx2
from cryptography.fernet import InvalidToken
from pydantic import BaseModel, Field

from citewell_core.encryption import cipher
from citewell_core.errors import NotSignedIn
from citewell_core.installation import Installation
from citewell_core.people.claims import RoleClaims, Statement
from citewell_core.people.issuer import Claims, Issuer
from citewell_core.people.mapping import user_for
from citewell_core.people.records import User
from citewell_core.people.schemas import Client
from citewell_core.people.sessions import NewSession, record_failure, start_session

FLOW_SECONDS = 600


class Flow(BaseModel):
    """One sign-in under way. The browser carries it, encrypted, so any replica can finish it."""

    redirect_uri: str
    next_path: str
    state: str = Field(default_factory=secrets.token_urlsafe)
    nonce: str = Field(default_factory=secrets.token_urlsafe)
    verifier: str = Field(default_factory=secrets.token_urlsafe)


def begin_sign_in(installation: Installation, redirect_uri: str, next_path: str) -> tuple[str, str]:
    """Where to send the browser, and the sealed flow that it must bring back."""
    issuer = installation.shared(Issuer)
    is_local = re.fullmatch(r"/(?![/\\])[!-~]*", next_path)
    flow = Flow(redirect_uri=redirect_uri, next_path=next_path if is_local else "/")
    challenge = base64.urlsafe_b64encode(hashlib.sha256(flow.verifier.encode()).digest())
    address = httpx2.URL(issuer.discovery.authorization_endpoint).copy_merge_params(
        {
            "response_type": "code",
            "client_id": issuer.settings.oidc_client_id,
            "redirect_uri": redirect_uri,
            "scope": issuer.settings.oidc_scopes,
            "state": flow.state,
            "nonce": flow.nonce,
            "code_challenge": challenge.decode().rstrip("="),
            "code_challenge_method": "S256",
        }
    )
    return str(address), cipher(installation).encrypt(flow.model_dump_json().encode()).decode()


def finish_sign_in(
    installation: Installation, sealed_flow: str, state: str, code: str, client: Client
) -> tuple[NewSession, str]:
    """The session, and the path that the person was on their way to."""
    flow = _unseal(installation, sealed_flow, state)
    issuer = installation.shared(Issuer)
    try:
        statement, sign_in_roles = _redeem(issuer, flow, code)
    except NotSignedIn as refusal:
        record_failure(installation, None, "oidc", client, str(refusal))
        raise
    user_id = user_for(installation, statement, sign_in_roles)
    with installation.transaction() as db:
        session = start_session(installation, db, db.get_one(User, user_id), "oidc", client)
    return session, flow.next_path


def user_of_access_token(installation: Installation, token: str) -> str:
    issuer = installation.shared(Issuer)
    statement = Statement(issuer.settings, [_verify_access_token(issuer, token)])
    statement.require_admission()
    return user_for(installation, statement)


def _unseal(installation: Installation, sealed_flow: str, state: str) -> Flow:
    try:
        opened = cipher(installation).decrypt(sealed_flow.encode(), FLOW_SECONDS)
        flow = Flow.model_validate_json(opened)
        if secrets.compare_digest(flow.state.encode(), state.encode()):
            return flow
    except InvalidToken:
        pass
    raise NotSignedIn("This sign-in took too long, or began in another browser. Try again.")


def _redeem(issuer: Issuer, flow: Flow, code: str) -> tuple[Statement, RoleClaims]:
    """All that the issuer says, and the role claims that do not come from the access token."""
    if not code:
        raise NotSignedIn("The sign-in was cancelled, or the single sign-on service refused it.")
    tokens = issuer.redeem(code, flow.verifier, flow.redirect_uri)
    claims = issuer.verify(tokens.id_token, issuer.settings.oidc_client_id)
    if claims.get("nonce") != flow.nonce:
        raise NotSignedIn("The answer of the single sign-on service belongs to another sign-in.")
    identity = [claims, issuer.user_info(tokens.access_token, claims["sub"])]
    # Keycloak puts roles only in the access token, which other issuers keep opaque.
    try:
        access_claims = issuer.verify(tokens.access_token, audience=None)
    except NotSignedIn:
        access_claims = {}
    statement = Statement(issuer.settings, [*identity, access_claims])
    statement.require_admission()
    return statement, Statement(issuer.settings, identity).roles


def _verify_access_token(issuer: Issuer, token: str) -> Claims:
    audience, client_id = issuer.settings.oidc_audience, issuer.settings.oidc_client_id
    claims = issuer.verify(token, audience)
    # Until it has an audience mapper, Keycloak names the client only in "azp".
    if audience is None and claims.get("azp") != client_id:
        issuer.verify(token, client_id)
    only_identifies = "nonce" in claims or "at_hash" in claims
    if claims.get("typ", "ID" if only_identifies else "Bearer") != "Bearer":
        raise NotSignedIn("Send the access token, not an ID or refresh token.")
    return claims
