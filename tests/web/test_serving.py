import re

import httpx2
import pytest

PAGE = {"Accept": "text/html"}


@pytest.fixture
def site(web_app, api_url):
    with httpx2.Client(base_url=api_url) as client:
        yield client


def test_every_page_address_gets_the_app_under_a_strict_policy(site):
    pages = [site.get(path, headers=PAGE) for path in ("/", "/knowledge/abc", "/api-docs")]
    nonces = set()
    for page in pages:
        policy = page.headers["Content-Security-Policy"]
        nonce = re.search(r"'nonce-(.+?)'", policy)[1]
        nonces.add(nonce)
        assert f'nonce="{nonce}"' in page.text
        assert "default-src 'none'" in policy
        assert not re.search(r"unsafe|https?:|\*", policy)
        assert not re.search(r"https?://", page.text)
        assert page.headers["Cache-Control"] == "no-store"
    assert len(nonces) == len(pages)


def test_assets_are_compressed_and_cached(site):
    script = site.get(re.search(r'src="(/assets/.+?\.js)"', site.get("/").text)[1])
    assert script.headers["Content-Encoding"] == "gzip"
    assert "immutable" in script.headers["Cache-Control"]
    assert "javascript" in script.headers["Content-Type"]


@pytest.mark.parametrize(
    "path", ["/api/v1/nothing", "/assets/gone.js", "/assets/%2e%2e/index.html"]
)
def test_the_app_never_stands_in_for_a_missing_route_or_asset(site, path):
    missing = site.get(path, headers=PAGE)
    assert missing.status_code == 404
    assert "immutable" not in missing.headers.get("Cache-Control", "")


def test_other_clients_and_methods_are_not_given_a_page(site):
    assert site.get("/.well-known/oauth-authorization-server").status_code == 404
    assert site.post("/knowledge", headers=PAGE).status_code == 404
    assert site.delete("/api/v1/health").status_code == 405


def test_the_api_works_without_a_built_app(monkeypatch, tmp_path, request):
    monkeypatch.setenv("CITEWELL_WEB_APP_FOLDER", str(tmp_path / "missing"))
    with httpx2.Client(base_url=request.getfixturevalue("api_url")) as client:
        assert client.get("/openapi.json").status_code == 200
        assert client.get("/assets/any.js").status_code == 404
        assert "not built" in client.get("/").text
