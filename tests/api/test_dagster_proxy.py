import json
import re

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from citewell_api import dagster_proxy
from support.people import assert_refused, ok
from support.waiting import wait_for


def live(url, headers):
    address = f"{url.replace('http', 'ws')}/dagster/graphql"
    return connect(
        address, additional_headers=headers, subprotocols=["graphql-ws"], open_timeout=60
    )


def cookie_of(browser):
    return {"Cookie": "; ".join(map("=".join, browser.cookies.items()))}


def test_the_real_ui_is_served_with_its_live_updates(shared_server):
    url = shared_server.url
    with shared_server.client() as admin:
        wait_for(lambda: admin.get(f"{url}/dagster/").is_success, 180)
        page = admin.get(f"{url}/dagster", follow_redirects=True)
        script = admin.get(url + re.search(r'src="(/dagster/[^"]+\.js)"', page.text)[1])
        assert "javascript" in script.headers["content-type"]
        assert ok(admin.post(f"{url}/dagster/graphql", json={"query": "{version}"}))["data"]
        with live(url, {"Authorization": admin.headers["Authorization"]}) as socket:
            socket.send(json.dumps({"type": "connection_init"}))
            assert json.loads(socket.recv(60)) == {"type": "connection_ack"}


def test_only_superusers_get_in(echoing_dagster, api_url, signed_in, make_user, client_of):
    make_user("it", "owner", role_ids=["administrator"], is_staff=True)
    staff, admin = signed_in("it"), signed_in("admin")
    assert_refused(staff.get(f"{api_url}/dagster/"), 403, "superuser")
    visit = client_of(None).get(f"{api_url}/dagster/runs", headers={"Accept": "text/html"})
    assert visit.headers["location"] == "/sign-in?next=%2Fdagster%2Fruns"
    for headers in ({}, cookie_of(staff), cookie_of(admin) | {"Origin": "https://other.example"}):
        with pytest.raises(InvalidStatus, match="403"), live(api_url, headers):
            pass


def test_no_credential_or_linked_mutation_reaches_dagster(echoing_dagster, api_url, signed_in):
    admin = signed_in("admin")
    seen = ok(admin.post(f"{api_url}/dagster/graphql", json={"query": "{version}"}))
    assert seen["body"] == {"query": "{version}"}
    assert not {"cookie", "authorization"} & seen["headers"].keys()
    for path in ("graphql", "graph%71l", "graphql/"):
        assert_refused(admin.get(f"{api_url}/dagster/{path}?query=mutation"), 403, "POST")


def test_live_updates_end_with_the_session(echoing_dagster, api_url, signed_in, monkeypatch):
    monkeypatch.setattr(dagster_proxy, "RECHECK_SECONDS", 0.05)
    admin = signed_in("admin")
    with live(api_url, cookie_of(admin) | {"Origin": api_url}) as socket:
        socket.send("hello")
        assert socket.recv(60) == "hello"
        ok(admin.post("/auth/sign-out"))
        with pytest.raises(ConnectionClosed):
            socket.recv(60)


def test_an_absent_ui_is_named(client, api_url):
    assert_refused(client.get(f"{api_url}/dagster/"), 503, "not running")
