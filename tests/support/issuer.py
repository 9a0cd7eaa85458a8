"""An OIDC issuer that answers as Keycloak does, and refuses what it or Okta refuses."""

import base64
import hashlib
import secrets
import time
from urllib.parse import urlencode

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, RedirectResponse
from jwt.algorithms import RSAAlgorithm

CLIENT_ID, CLIENT_SECRET, REALM = "citewell", "client-secret", "/realms/team"


def new_key():
    return rsa.generate_private_key(65537, 2048)


class FakeIssuer:
    def __init__(self):
        self.url = self.redirect_uri = None
        self.person = {"sub": "1", "preferred_username": "ann", "name": "Ann Lee"}
        self.roles = []
        self.id_token_claims = {}
        self.user_info, self.user_info_status = {}, 200
        self._key, self._codes = new_key(), {}
        self.app = FastAPI()
        self.app.get(f"{REALM}/.well-known/openid-configuration")(self._discovery)
        self.app.get(f"{REALM}/protocol/openid-connect/certs")(self._certs)
        self.app.get(f"{REALM}/protocol/openid-connect/auth")(self._authorise)
        self.app.post(f"{REALM}/protocol/openid-connect/token")(self._token)
        self.app.get(f"{REALM}/protocol/openid-connect/userinfo")(self._user_info)

    def access_token(self, **changes):
        claims = {"typ": "Bearer", "aud": "account", "realm_access": {"roles": self.roles}}
        return self.sign(**claims | changes)

    def sign(self, key=None, algorithm="RS256", **claims):
        usual = {"iss": self.url, "exp": int(time.time()) + 300, "azp": CLIENT_ID, **self.person}
        payload = {name: value for name, value in (usual | claims).items() if value is not None}
        return jwt.encode(payload, key or self._key, algorithm, {"kid": "signing"})

    def _discovery(self):
        endpoints = f"{self.url}/protocol/openid-connect"
        return {
            "issuer": self.url,
            "authorization_endpoint": f"{endpoints}/auth",
            "token_endpoint": f"{endpoints}/token",
            "jwks_uri": f"{endpoints}/certs",
            "userinfo_endpoint": f"{endpoints}/userinfo",
        }

    def _user_info(self, request: Request):
        token = request.headers["authorization"].removeprefix("Bearer ")
        assert jwt.decode(token, self._key.public_key(), ["RS256"], audience="account")
        return JSONResponse(self.person | self.user_info, self.user_info_status)

    def _certs(self):
        public = RSAAlgorithm.to_jwk(self._key.public_key(), as_dict=True)
        encrypting = public | {"kid": "encrypting", "use": "enc", "alg": "RSA-OAEP"}
        return {"keys": [encrypting, public | {"kid": "signing", "use": "sig", "alg": "RS256"}]}

    def _authorise(self, request: Request):
        asked = dict(request.query_params)
        needed = {
            "client_id": CLIENT_ID,
            "response_type": "code",
            "redirect_uri": self.redirect_uri,
            "code_challenge_method": "S256",
        }
        if not needed.items() <= asked.items() or "openid" not in asked["scope"].split():
            return JSONResponse({"error": "invalid_request"}, 400)
        code = secrets.token_hex()
        self._codes[code] = asked
        answer = urlencode({"code": code, "state": asked["state"], "iss": self.url})
        return RedirectResponse(f"{self.redirect_uri}?{answer}", 302)

    async def _token(self, request: Request):
        form = await request.form()
        client = base64.b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
        if request.headers.get("authorization") != f"Basic {client}":
            return JSONResponse({"error": "unauthorized_client"}, 401)
        if "client_id" in form:  # "Cannot supply multiple client credentials."
            return JSONResponse({"error": "invalid_request"}, 400)
        asked = self._codes.pop(form["code"], None)
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        if (
            asked is None
            or form["grant_type"] != "authorization_code"
            or form["redirect_uri"] != asked["redirect_uri"]
            or proof.decode().rstrip("=") != asked["code_challenge"]
        ):
            return JSONResponse({"error": "invalid_grant"}, 400)
        identity = {"typ": "ID", "aud": CLIENT_ID, "nonce": asked["nonce"]} | self.id_token_claims
        return {"id_token": self.sign(**identity), "access_token": self.access_token()}
