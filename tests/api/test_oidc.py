import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from pydantic import ValidationError

from citewell_core.errors import NotSignedIn
from citewell_core.gateway.admission import admit
from citewell_core.people.records import User
from citewell_core.people.settings import OidcSettings
from support.issuer import CLIENT_ID, CLIENT_SECRET, REALM, FakeIssuer, new_key
from support.people import assert_refused, ok
from support.servers import loopback

MAPPING = {
    "readers": {"projects": {"default": "viewer", "deleted": "owner"}},
    "writers": {"roles": ["administrator", "Not yet made"], "projects": {"default": "editor"}},
}


@pytest.fixture(autouse=True)
def issuer(monkeypatch):
    fake = FakeIssuer()
    with loopback(fake.app) as url:
        fake.url = url + REALM
        monkeypatch.setenv("CITEWELL_OIDC_ISSUER", fake.url + "/")
        monkeypatch.setenv("CITEWELL_OIDC_CLIENT_ID", CLIENT_ID)
        monkeypatch.setenv("CITEWELL_OIDC_CLIENT_SECRET", CLIENT_SECRET)
        monkeypatch.setenv("CITEWELL_OIDC_MAPPING", json.dumps(MAPPING))
        yield fake


@pytest.fixture
def callback_for(issuer, api_url):
    """Takes a browser to the issuer, and returns where the issuer sends it back to."""
    issuer.redirect_uri = f"{api_url}/api/v1/auth/oidc/callback"

    def visit(browser, next_path="/"):
        start = browser.get("/auth/oidc/start", params={"next": next_path})
        return browser.get(start.headers["location"]).headers["location"]

    return visit


@pytest.fixture
def me_with(client_of):
    nobody = client_of(None)
    return lambda token: nobody.get("/me", headers={"Authorization": f"Bearer {token}"})


@pytest.fixture
def sign_on(callback_for, new_browser):
    """Signs in anew, and returns the browser and where it ends up."""

    def sign_in():
        browser = new_browser()
        return browser, browser.get(callback_for(browser)).headers["location"]

    return sign_in


@pytest.fixture
def only_our_domain(monkeypatch):
    monkeypatch.setenv("CITEWELL_OIDC_REQUIRED_CLAIMS", '{"hd": "example.org"}')


def projects_in(answer):
    return {each["id"]: each["role"] for each in ok(answer)["projects"]}


def test_signing_in_maps_the_access_tokens_roles(issuer, callback_for, new_browser, client):
    issuer.roles, browser = ["readers"], new_browser()
    callback = callback_for(browser, "/search?q=a")
    assert browser.get(callback).headers["location"] == "/search?q=a"
    me = ok(browser.get("/me"))
    assert me["user"]["displayName"] == "Ann Lee"
    assert [(each["id"], each["role"]) for each in me["projects"]] == [("default", "viewer")]
    assert ok(client.get("/logs/logins"))["items"][0]["method"] == "oidc"
    assert_refused(client.post(f"/users/{me['user']['id']}/password-link"), 422, "single sign-on")

    ok(client.put(f"/users/{me['user']['id']}", json={"enabled": False}))
    assert "disabled" in browser.get(callback_for(browser)).headers["location"]


def test_a_sign_in_belongs_to_the_browser_that_began_it(issuer, callback_for, new_browser):
    mine, theirs = new_browser(), new_browser()
    callback_for(theirs)
    for browser in (theirs, new_browser()):
        assert "another+browser" in browser.get(callback_for(mine)).headers["location"]
    for forged in ({"nonce": "other"}, {"aud": "other"}):
        issuer.id_token_claims = forged
        assert mine.get(callback_for(mine)).headers["location"].startswith("/sign-in?error=")
    for browser in (mine, theirs):
        assert_refused(browser.get("/me"), 401)


def test_a_sign_in_never_ends_on_another_site(callback_for, new_browser):
    browser = new_browser()
    for elsewhere in ("https://other.example", "//other.example", "/\\other.example", "/\t/x"):
        assert browser.get(callback_for(browser, elsewhere)).headers["location"] == "/"


def test_users_match_by_subject_and_start_with_no_project(issuer, me_with, admin_id):
    token = issuer.access_token(preferred_username="Admin", email="not an address")
    with ThreadPoolExecutor(4) as pool:
        first, *others = map(ok, pool.map(me_with, [token] * 4))
    renamed = ok(me_with(issuer.access_token(preferred_username="someone")))

    assert {each["user"]["id"] for each in (*others, renamed)} == {first["user"]["id"]}
    assert first["user"]["id"] != admin_id
    assert first["user"]["username"].startswith("admin-")
    assert (first["projects"], first["permissions"]) == ([], ["ai:chat:use"])


def test_what_claims_gave_goes_with_them(issuer, me_with, client, make_project):
    def holdings(**claims):
        me = ok(me_with(issuer.access_token(**claims)))
        return me["user"]["roleIds"], {each["id"]: each["role"] for each in me["projects"]}

    both = {"groups": ["readers"], "resource_access": {CLIENT_ID: {"roles": ["writers"]}}}
    assert holdings(**both) == (["administrator", "member"], {"default": "editor"})
    ok(client.post(f"/project/{make_project('other')}/members", json={"username": "ann"}))
    assert holdings(roles="readers") == (["member"], {"default": "viewer", "other": "viewer"})
    foreign = {"resource_access": {"other-client": {"roles": ["writers"]}}, "realm_access": 1}
    assert holdings(**foreign) == (["member"], {"other": "viewer"})


def test_groups_from_user_info_last_until_the_issuer_withdraws_them(issuer, sign_on, me_with):
    editor = {"default": "editor"}
    issuer.user_info = {"groups": ["writers"]}
    browser, _ = sign_on()
    assert projects_in(browser.get("/me")) == editor
    for silent in ({"realm_access": None}, {"realm_access": {"roles": ["readers"]}}):
        assert projects_in(me_with(issuer.access_token(**silent))) == editor

    issuer.user_info, issuer.user_info_status = {}, 503
    assert "could+not+be+reached" in sign_on()[1]
    issuer.user_info, issuer.user_info_status = {"sub": "2"}, 200
    assert "another+person" in sign_on()[1]
    issuer.user_info, issuer.roles = {}, ["readers"]
    issuer.id_token_claims = {"_claim_names": {"groups": "src1"}}
    assert projects_in(sign_on()[0].get("/me")) == editor

    issuer.id_token_claims, issuer.roles, issuer.user_info_status = {}, [], 401
    assert projects_in(sign_on()[0].get("/me")) == {}


def test_only_those_with_the_required_claims_get_in(
    only_our_domain, issuer, sign_on, me_with, client
):
    for claims in ({}, {"hd": "other.example"}):
        issuer.id_token_claims = claims
        assert "may+not+use" in sign_on()[1]
        assert_refused(me_with(issuer.access_token(**claims)), 401, "'hd'")
    assert ok(client.get("/users"))["total"] == 1
    issuer.id_token_claims = {"hd": "example.org"}
    ok(sign_on()[0].get("/me"))
    ok(me_with(issuer.access_token(hd="example.org")))


def test_an_issuer_that_is_open_to_all_needs_a_required_claim():
    google = "https://accounts.google.com/"
    with pytest.raises(ValidationError, match="CITEWELL_OIDC_REQUIRED_CLAIMS"):
        OidcSettings(oidc_issuer=google)
    assert OidcSettings(oidc_issuer=google, oidc_required_claims={"hd": ["a.example", "b.example"]})


def test_an_address_is_verified_only_if_the_issuer_says_so(issuer, sign_on, me_with, client):
    def address_after(**claims):
        issuer.user_info = claims
        user = ok(sign_on()[0].get("/me"))["user"]
        return user["email"], user["emailVerifiedBy"]

    ann, boss = "ann@example.org", "boss@example.org"
    assert address_after(email=boss) == (boss, None)
    assert address_after(email=boss, email_verified="false") == (boss, None)
    issuer.id_token_claims = {"email": boss}  # UserInfo vouches only for its own address.
    assert address_after(email=ann, email_verified=True) == (ann, "issuer")
    issuer.id_token_claims = {}
    assert_refused(sign_on()[0].put("/me", json={"email": boss}), 403, "single sign-on")
    user = ok(me_with(issuer.access_token(email=ann)))["user"]
    assert user["emailVerifiedBy"] == "issuer"
    assert address_after(email=boss, email_verified=False) == (boss, None)
    ok(client.put(f"/users/{user['id']}", json={"email": ann}))
    assert address_after(email=boss) == (ann, "administrator")


def test_no_token_outlasts_the_issuers_word(installation, issuer, sign_on, me_with, client):
    issuer.user_info = {"groups": ["writers"]}
    browser, _ = sign_on()
    token = ok(browser.post("/me/tokens", json={"name": "script"}))["token"]
    user_id = ok(me_with(token))["user"]["id"]
    ok(client.put(f"/users/{user_id}", json={"isStaff": True}))
    credential = ok(browser.post("/ai/mcp-clients", json={"name": "bot", "actAs": ["ann"]}))
    with installation.transaction() as db:
        db.get_one(User, user_id).last_sign_in_at -= timedelta(31)

    assert_refused(me_with(token), 401, "30 days")
    for over_mcp in (token, credential["token"]):
        with pytest.raises(NotSignedIn, match="30 days"):
            admit(installation, over_mcp, "")
    assert projects_in(me_with(issuer.access_token(realm_access=None))) == {}

    sign_on()
    assert projects_in(me_with(token)) == {"default": "editor"}
    assert admit(installation, credential["token"], "").user_id == user_id


def test_only_the_issuers_access_tokens_for_us_are_accepted(issuer, me_with):
    ok(me_with(issuer.access_token(azp="script", aud=["account", CLIENT_ID])))
    for changes, words in [
        ({"exp": 1}, "expired"),
        ({"azp": "other"}, "another application"),
        ({"azp": "other", "aud": None}, "not a valid"),
        ({"typ": "ID"}, "access token"),
        ({"typ": None, "nonce": "n"}, "access token"),
        ({"iss": "https://other.example"}, "not a valid"),
        ({"exp": None}, "not a valid"),
        ({"sub": None}, "not a valid"),
        ({"key": new_key()}, "not a valid"),
        ({"key": "k" * 32, "algorithm": "HS256"}, "not a valid"),
    ]:
        assert_refused(me_with(issuer.access_token(**changes)), 401, words)
    assert_refused(me_with("a.b.c"), 401)


def test_renaming_a_role_cannot_map_people_into_it(client_of, make_user, make_role, upload):
    board = make_role("Board")
    upload("minutes.txt", "Secret.", readers=[f"role:{board}"])
    staff = client_of(make_user("it", role_ids=["administrator"], is_staff=True))
    assert_refused(staff.put(f"/roles/{board}", json={"name": "not yet made"}), 403, "restricted")
    ok(staff.put(f"/roles/{board}", json={"name": "Directors"}))
