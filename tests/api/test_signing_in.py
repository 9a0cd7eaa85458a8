import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import update

from citewell_api.handshake import authenticate_handshake
from citewell_core.database import now
from citewell_core.errors import Denied, NotSignedIn
from citewell_core.people.records import ApiToken, BrowserSession, PasswordLink
from citewell_core.people.setup import setup_link
from support.people import PASSWORD, assert_refused, ok, token_in


def expire(installation, kind):
    with installation.transaction() as db:
        db.execute(update(kind).values(expires_at=now() - timedelta(seconds=1)))


def attempt(browser, username, password):
    return browser.post("/auth/sign-in", json={"username": username, "password": password})


def test_the_set_up_link_works_once_and_ends_all_others(installation, new_browser):
    browser = new_browser()
    first, second = (token_in(setup_link(installation, "http://x")) for _ in range(2))
    assert ok(browser.get("/auth/options")) == {"setupNeeded": True, "oidcLabel": None}
    assert_refused(attempt(browser, "admin", ""), 401)
    assert ok(browser.post("/auth/setup/inspect", json={"token": first}))["username"] == "admin"
    assert_refused(browser.post("/auth/setup", json={"token": first, "password": "a"}), 422, "8")

    answer = browser.post("/auth/setup", json={"token": first, "password": PASSWORD})

    assert "HttpOnly" in answer.headers["set-cookie"]
    assert ok(browser.get("/me"))["user"]["isSuperuser"]
    assert setup_link(installation, "http://x") is None
    for token in (first, second):
        again = new_browser().post("/auth/setup", json={"token": token, "password": "x" * 9})
        assert_refused(again, 404, "already used")


def test_a_link_expires(installation, new_browser):
    token = token_in(setup_link(installation, "http://x"))
    expire(installation, PasswordLink)
    answer = new_browser().post("/auth/setup", json={"token": token, "password": PASSWORD})
    assert_refused(answer, 404, "expired")


def test_failures_are_alike_throttled_and_logged(signed_in, new_browser, client):
    signed_in("admin")
    browser = new_browser()
    assert ok(attempt(browser, " Admin ", PASSWORD))["user"]["username"] == "admin"
    unknown = attempt(browser, "my-secret-password", "wrong")

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: attempt(browser, "admin", "wrong"), range(8)))

    assert sorted(answer.status_code for answer in answers) == [401] * 5 + [429] * 3
    assert unknown.json() in [answer.json() for answer in answers]
    assert int(attempt(browser, "admin", PASSWORD).headers["retry-after"]) <= 300
    failures = client.get("/logs/logins", params={"succeeded": False})
    assert ok(failures)["total"] == 6
    assert "my-secret" not in failures.text


def test_a_disabled_user_is_told_only_with_the_right_password(
    signed_in, make_user, client, new_browser
):
    user_id = make_user("ann")
    browser = signed_in("ann")
    ok(client.put(f"/users/{user_id}", json={"enabled": False}))

    assert_refused(browser.get("/me"), 401)
    assert_refused(attempt(new_browser(), "ann", "wrong"), 401, "wrong")
    assert_refused(attempt(new_browser(), "ann", PASSWORD), 401, "disabled")
    assert "disabled" in ok(client.get("/logs/logins"))["items"][0]["message"]


def test_sessions_end_when_revoked_signed_out_or_expired(installation, signed_in):
    here, there, elsewhere = (signed_in("admin") for _ in range(3))
    [current] = [each for each in ok(there.get("/me/sessions")) if each["current"]]
    ok(here.delete(f"/me/sessions/{current['id']}"))
    assert_refused(there.get("/me"), 401, "session has ended")

    copied = dict(here.cookies)
    ok(here.post("/auth/sign-out"))
    here.cookies = copied
    assert_refused(here.get("/me"), 401)

    ok(elsewhere.get("/me"))
    expire(installation, BrowserSession)
    assert_refused(elsewhere.get("/me"), 401)


def test_changing_the_password_ends_the_other_sessions(signed_in, new_browser):
    here, there = signed_in("admin"), signed_in("admin")
    change = {"currentPassword": "wrong", "newPassword": "caf\u00e9 au lait"}
    assert_refused(here.put("/me/password", json=change), 422, "current password")

    ok(here.put("/me/password", json=change | {"currentPassword": PASSWORD}))

    assert_refused(there.get("/me"), 401)
    assert_refused(attempt(new_browser(), "admin", PASSWORD), 401)
    ok(attempt(new_browser(), "admin", "cafe\u0301 au lait"))
    log = here.get("/logs/operations")
    assert ok(log)["items"][0]["arguments"] == dict.fromkeys(change, "[redacted]")


def test_api_tokens_are_shown_once_and_can_end(installation, signed_in, client_of, home):
    browser, script = signed_in("admin"), client_of(None)
    first, second = (
        ok(browser.post("/me/tokens", json={"name": "CI", "expiresInDays": 1})) for _ in range(2)
    )

    def status_with(issued):
        return script.get("/me", headers={"Authorization": f"bearer {issued['token']}"}).status_code

    assert first["token"] not in browser.get("/me/tokens").text
    stored = b"".join(path.read_bytes() for path in home.glob("citewell.db*"))
    for secret in (first["token"], PASSWORD, *browser.cookies.values()):
        assert secret.encode() not in stored
    assert b"$argon2id$" in stored
    ok(browser.delete(f"/me/tokens/{first['id']}"))
    assert (status_with(first), status_with(second)) == (401, 200)
    expire(installation, ApiToken)
    assert status_with(second) == 401


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1", "Sec-Fetch-Site": "same-site"},
        {"Origin": "", "Sec-Fetch-Site": "cross-site"},
    ],
)
def test_another_site_cannot_use_the_cookie(signed_in, headers):
    browser = signed_in("admin")
    browser.headers.update(headers)
    assert_refused(browser.post("/me/tokens", json={"name": "x"}), 403, "another site")
    assert_refused(browser.delete("/roles/administrator"), 403, "another site")
    assert_refused(browser.post("/auth/sign-out"), 403, "another site")
    assert_refused(attempt(browser, "admin", PASSWORD), 403, "another site")


def test_a_handshake_takes_a_token_or_our_own_pages_cookie(installation, signed_in, token_of):
    browser = signed_in("admin")
    [(name, value)] = browser.cookies.items()
    host = browser.base_url.netloc

    def shake(origin, auth=None):
        headers = [(b"host", host), (b"origin", origin), (b"cookie", f"{name}={value}".encode())]
        scope = {"type": "http", "method": "GET", "path": "/", "headers": headers}
        return authenticate_handshake(installation, scope, auth)

    credential = shake(b"http://" + host, auth=["not", "an", "object"])
    assert credential.check(installation).username == "admin"
    with pytest.raises(Denied):
        shake(b"https://other.example")
    assert shake(b"https://other.example", {"token": token_of(credential.user_id)})
    ok(browser.post("/auth/sign-out"))
    with pytest.raises(NotSignedIn):
        credential.check(installation)


@pytest.mark.parametrize("credential", ["", "Authorization: Bearer cw_wrong\r\n"])
@pytest.mark.parametrize("length", ["Content-Length: 3000000", "Transfer-Encoding: chunked"])
def test_a_stranger_is_refused_before_sending_the_body(api_url, credential, length):
    head = (
        "POST /api/v1/project/default/knowledgeSpecifications/file HTTP/1.1\r\nHost: x\r\n"
        f"Content-Type: multipart/form-data; boundary=x\r\n{credential}{length}\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", int(api_url.rpartition(":")[2])), 60) as line:
        line.sendall(head.encode())
        assert line.recv(100).startswith(b"HTTP/1.1 401")


def test_odd_input_gets_a_plain_refusal(client, new_browser):
    as_json = {"Content-Type": "application/json"}
    for body in (b"{", b"[]", b'{"username": "a", "password": "\\ud800"}', b"[" * 20_000):
        answer = new_browser().post("/auth/sign-in", content=body, headers=as_json)
        assert answer.status_code in (400, 422), answer.text
    for large in (b" " * 70_000, iter([b" " * 70_000])):  # With a length, and without.
        answer = new_browser().post("/auth/sign-in", content=large, headers=as_json)
        assert (answer.status_code, "at most 64 KB" in answer.json()["detail"]) == (413, True)
    assert_refused(new_browser().get("/me", headers={"Authorization": "Bearer a.b.c"}), 401)
    assert client.get("/users/%00").status_code in (404, 422)
    assert new_browser().post("/auth/sign-out", headers={"Host": "[odd"}).status_code < 500
    ok(client.post("/roles", content=b'{"name": "R", "id": [NaN, "\\ud800"]}', headers=as_json))
    ok(client.get("/logs/operations"))


def test_cookies_and_links_are_secure_behind_a_proxy_that_was_not_declared(signed_in):
    browser = signed_in("admin")
    through_tls = {"Origin": f"https://{browser.base_url.netloc.decode()}"}
    created = ok(browser.post("/users", json={"username": "ann"}, headers=through_tls))
    assert created["passwordLink"].startswith(through_tls["Origin"])
    attempt = {"username": "admin", "password": PASSWORD}
    for headers in ({}, through_tls):
        answer = browser.post("/auth/sign-in", json=attempt, headers=headers)
        assert ("Secure" in answer.headers["set-cookie"]) == bool(headers)
