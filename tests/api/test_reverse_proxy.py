import json
import re
import shutil
import socket
import ssl
import subprocess
from pathlib import Path

import httpx2
import pytest
from pydantic import ValidationError
from websockets.sync.client import connect

from citewell_api.chat.protocol import NAMESPACE, SOCKET_PATH
from citewell_core.links import AddressSettings, public_url
from citewell_core.people.setup import setup_link
from support import glewlwyd
from support.certificates import self_signed
from support.issuer import CLIENT_ID, CLIENT_SECRET
from support.needs import need
from support.people import PASSWORD, assert_refused, ok, token_in
from support.servers import free_port
from support.waiting import wait_for

MANUAL = Path(__file__).parents[2] / "docs/reverse-proxy.md"
VISITOR = "127.0.0.2"  # The address that the client connects from, to tell it from the proxy.


@pytest.fixture
def public_port(monkeypatch):
    port = free_port()
    monkeypatch.setenv("CITEWELL_PUBLIC_URL", f"https://127.0.0.1:{port}/")
    monkeypatch.setenv("CITEWELL_TRUSTED_PROXIES", "10.0.0.0/8, 127.0.0.1")
    return port


@pytest.fixture
def nginx(public_port, api_url, tmp_path):
    """Runs the manual's configuration, and yields a TLS context that trusts it."""
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    need(program, "nginx")
    certificate, _ = self_signed(tmp_path)
    block = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    block = block.replace("listen 443", f"listen 127.0.0.1:{public_port}")
    block = block.replace("/etc/ssl/citewell", str(tmp_path))
    block = block.replace("http://127.0.0.1:8000", api_url)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}"
        f"http {{ access_log off; {folders} {block} }}"
    )

    def listening():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", public_port)) == 0

    with subprocess.Popen([program, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            wait_for(listening)
            yield ssl.create_default_context(cafile=certificate)
        finally:
            process.terminate()


def test_everything_works_through_nginx(echoing_dagster, nginx, installation):
    url = public_url(installation)
    with httpx2.Client(
        base_url=f"{url}/api/v1",
        headers={"Origin": url, "X-Forwarded-For": "203.0.113.9"},
        transport=httpx2.HTTPTransport(verify=nginx, local_address=VISITOR),
        timeout=60,
    ) as browser:
        chosen = {"token": token_in(setup_link(installation, url)), "password": PASSWORD}
        assert "Secure" in browser.post("/auth/setup", json=chosen).headers["set-cookie"]
        assert ok(browser.get("/logs/logins"))["items"][0]["address"] == VISITOR

        invitation = ok(browser.post("/project/default/invitations", json={}))
        assert invitation["url"].startswith(f"{url}/join#")
        foreign = {"Origin": "https://other.example"}
        assert_refused(browser.post("/project/default/invitations", json={}, headers=foreign), 403)

        # No worker runs, so this stream never ends: a buffering proxy would show none of it.
        file = {"file": ("large.txt", b"word " * 500_000)}
        path = "/project/default/knowledgeSpecifications/file"
        with browser.stream("POST", path, files=file) as progress:
            assert json.loads(next(progress.iter_lines()))["ref"]

        cookie = {"Cookie": "=".join(*browser.cookies.items())}
        address = f"{url.replace('https', 'wss')}/dagster/graphql"
        with connect(
            address, ssl=nginx, origin=url, additional_headers=cookie, subprotocols=["graphql-ws"]
        ) as live:
            live.send("hello")
            assert live.recv(60) == "hello"

        address = f"{url.replace('https', 'wss')}{SOCKET_PATH}/?EIO=4&transport=websocket"
        with connect(address, ssl=nginx, origin=url, additional_headers=cookie) as chat:
            chat.recv(60)
            chat.send(f"40{NAMESPACE},")  # Socket.IO's CONNECT; a refusal would start with 44.
            assert chat.recv(60).startswith(f"40{NAMESPACE},")


@pytest.fixture
def real_issuer(public_port, configure):
    need(glewlwyd.PROGRAM.exists(), "glewlwyd")
    with glewlwyd.Glewlwyd() as issuer:
        issuer.register(f"https://127.0.0.1:{public_port}/api/v1/auth/oidc/callback")
        configure(
            {
                "CITEWELL_OIDC_ISSUER": issuer.url,
                "CITEWELL_OIDC_CLIENT_ID": CLIENT_ID,
                "CITEWELL_OIDC_CLIENT_SECRET": CLIENT_SECRET,
                "CITEWELL_OIDC_SCOPES": "openid",
                "CITEWELL_OIDC_MAPPING": '{"writers": {"projects": {"default": "editor"}}}',
            }
        )
        yield issuer


def test_single_sign_on_works_with_a_real_issuer_through_nginx(real_issuer, nginx, installation):
    def sign_in():
        base_url = f"{public_url(installation)}/api/v1"
        with httpx2.Client(base_url=base_url, verify=nginx, trust_env=False, timeout=60) as browser:
            start = browser.get("/auth/oidc/start", params={"next": "/search"})
            back = browser.get(real_issuer.sign_in("ann", start.headers["location"]))
            assert back.headers["location"] == "/search"
            assert all("Secure" in cookie for cookie in back.headers.get_list("set-cookie"))
            return ok(browser.get("/me"))

    real_issuer.add_user("ann", name="Ann Lee", email="ann@example.org", groups=["a", "writers"])
    me = sign_in()
    assert [project["role"] for project in me["projects"]] == ["editor"]
    about = [me["user"][name] for name in ("displayName", "email", "emailVerifiedBy")]
    assert about == ["Ann Lee", "ann@example.org", None]

    real_issuer.change_user("ann", groups=[])
    later = sign_in()
    assert (later["user"]["id"], later["projects"]) == (me["user"]["id"], [])


def test_the_public_url_is_an_origin_even_if_the_proxy_hides_the_host(public_port, signed_in):
    browser, url = signed_in("admin"), f"https://127.0.0.1:{public_port}"
    headers = {"Origin": url, "Cookie": "=".join(*browser.cookies.items())}
    assert ok(browser.post("/project/default/invitations", json={}, headers=headers))["url"]


def test_forwarded_headers_are_ignored_by_default(signed_in):
    browser = signed_in("admin")
    forged = {"X-Forwarded-For": "203.0.113.9", "X-Forwarded-Proto": "https"}
    invitation = ok(browser.post("/project/default/invitations", json={}, headers=forged))
    assert invitation["url"].startswith("http://127.0.0.1")
    assert ok(browser.get("/logs/operations"))["items"][0]["address"] == "127.0.0.1"


def test_the_public_url_is_spelled_as_an_origin():
    assert (
        AddressSettings(public_url="HTTPS://Docs.Example:443/").public_url == "https://docs.example"
    )
    with pytest.raises(ValidationError, match="no path"):
        AddressSettings(public_url="https://example.com/citewell")
