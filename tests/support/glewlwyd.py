"""Glewlwyd, a real OIDC issuer from Debian, set up through its administration API."""

import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from cryptography.hazmat.primitives import serialization

from support.backing import Backing
from support.issuer import CLIENT_ID, CLIENT_SECRET, new_key
from support.people import PASSWORD
from support.servers import http_client

PROGRAM = Path("/usr/bin/glewlwyd")
_SCHEMA = Path("/usr/share/dbconfig-common/data/glewlwyd/install/sqlite3")
_FIRST_ADMIN = {"username": "admin", "password": "password"}  # As its manual gives them.


class Glewlwyd(Backing):
    """Its ID tokens hold no groups, and neither do its access tokens: only UserInfo does."""

    def __init__(self):
        super().__init__(PROGRAM.parent)
        self._root = f"http://127.0.0.1:{self.port}"
        self.url = f"{self._root}/api/oidc"

    def command(self):
        database, config = self.folder / "glewlwyd.db", self.folder / "glewlwyd.conf"
        with closing(sqlite3.connect(database)) as db:
            db.executescript(f"BEGIN; {_SCHEMA.read_text()}; COMMIT")
            db.execute(
                "UPDATE g_user_module_instance SET gumi_parameters = json_set(gumi_parameters,"
                """ '$."data-format".groups', json('{"multiple":true,"read":true,"write":true}'))"""
            )
            db.commit()
        config.write_text(f"""
            port={self.port}; bind_address="127.0.0.1"; external_url="{self._root}";
            api_prefix="api"; login_url="login.html"; cookie_secure=0; log_mode="console";
            user_module_path="/usr/lib/glewlwyd/user";
            client_module_path="/usr/lib/glewlwyd/client";
            user_auth_scheme_module_path="/usr/lib/glewlwyd/scheme";
            plugin_module_path="/usr/lib/glewlwyd/plugin";
            database={{type="sqlite3"; path="{database}";}};
        """)
        for path in (database, config):
            path.chmod(0o666)  # It runs as another user, who owns the folder.
        return PROGRAM.name, f"--config-file={config}"

    def register(self, redirect_uri):
        key, pem = new_key(), serialization.Encoding.PEM
        private = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        public = serialization.PublicFormat.SubjectPublicKeyInfo
        groups = {"name": "groups", "user-property": "groups", "type": "string"}
        parameters = {
            "iss": self.url,
            "jwt-type": "rsa",
            "jwt-key-size": "256",
            "key": key.private_bytes(pem, *private).decode(),
            "cert": key.public_key().public_bytes(pem, public).decode(),
            "jwks-show": True,
            "auth-type-code-enabled": True,
            "auth-type-refresh-enabled": True,
            "pkce-allowed": True,
            "pkce-required": True,
            "allowed-scope": ["openid"],
            "name-claim": "mandatory",
            "email-claim": "mandatory",
            "claims": [groups | {"mandatory": False, "on-demand": False, "scope": ["openid"]}],
        }
        plugin = {"module": "oidc", "name": "oidc", "parameters": parameters}
        client = {
            "client_id": CLIENT_ID,
            "confidential": True,
            "password": CLIENT_SECRET,
            "redirect_uri": [redirect_uri],
            "authorization_type": ["code"],
            "token_endpoint_auth_method": ["client_secret_basic"],
            "scope": [],
        }
        self._administer("POST", "/mod/plugin/", plugin)
        self._administer("POST", "/client/", client)

    def add_user(self, username, **properties):
        user = {"username": username, "password": PASSWORD, "scope": ["openid"], **properties}
        self._administer("POST", "/user/", user)

    def change_user(self, username, **properties):
        self._administer("PUT", f"/user/{username}", {"scope": ["openid"], **properties})

    def sign_in(self, username, address):
        """Does what its sign-in page does, and returns where it sends the browser back to."""
        scope = parse_qs(urlsplit(address).query)["scope"][0]
        with http_client(base_url=f"{self._root}/api") as browser:
            person = {"username": username, "password": PASSWORD}
            browser.post("/auth/", json=person).raise_for_status()
            browser.put(f"/auth/grant/{CLIENT_ID}", json={"scope": scope}).raise_for_status()
            return browser.get(f"{address}&g_continue").headers["location"]

    def _administer(self, method, path, body):
        with http_client(base_url=f"{self._root}/api") as admin:
            admin.post("/auth/", json=_FIRST_ADMIN).raise_for_status()
            answer = admin.request(method, path, json=body)
            assert answer.is_success, answer.text
